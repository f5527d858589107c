five_items <- data.frame(
  item = 1:5,
  title = c("Linux threads posix", "Rust lists posix", "Java streams web", "web linux", "linux")
)

small_library <- list(
  items = data.frame(
    item = c(7L, 20L, 100000L, 41L, 52L, 63L),
    title = c("Threads in Linux", "Lists in Rust", "Java streams", "A web server", "Caf\u00e9 culture", "Gardening"),
    tags = c("posix kernel", "memory safety", "web functional", "linux rust", "paris coffee", "roses")
  ),
  seen = data.frame(user = c(1L, 1L, 2L, 2L, 300000L, 300000L), item = c(7L, 41L, 7L, 100000L, 20L, 41L)),
  users = data.frame(user = c(1L, 2L, 300000L, 4L), keywords = c("rust memory", "", "web", "caf\u00e9 paris"))
)

# Recommends from `small_library`, with any of its tables replaced.
recommend_small <- function(items = small_library$items, seen = small_library$seen, users = small_library$users, ...) {
  recommend(recommender(items, seen), users, ...)
}

keywords_of <- function(title = NA, tags = NA) {
  recommender(list2DF(list(item = 1L, title = title, tags = tags)))$keywords$words
}

# Random keyword lists and histories, as lists and as tables. Words are short, so that many are spelt alike.
random_library <- function(longest = 6L) {
  words <- unique(replicate(3L * longest, paste(sample(c("a", "b", "\u00e9"), sample(5L, 1L), TRUE), collapse = "")))
  draw <- function(count, from, most) {
    replicate(count, from[sample.int(length(from), sample(0:min(most, length(from)), 1L))], simplify = FALSE)
  }
  items <- c(list(words[[1L]]), draw(sample(40L, 1L), words, longest))
  users <- draw(6L, c(words, "abc", "zz"), longest)
  seen <- draw(6L, seq_along(items), sample(c(0L, 2L, 8L), 1L))
  list(
    items = items, users = users, seen = seen,
    item_table = list2DF(list(item = seq_along(items), tags = items)),
    user_table = list2DF(list(user = seq_along(users), keywords = users)),
    seen_table = data.frame(user = rep(seq_along(seen), lengths(seen)), item = unlist(seen))
  )
}

# The lexicographic method as its help page states it, with a literal queue and nothing skipped.
reference_lexicographic <- function(library, n, exclusive, max_distance) {
  vocabulary <- unique(unlist(library$items))
  size <- length(vocabulary) + 1
  number <- function(words) match(words, vocabulary, nomatch = size)
  relevance <- function(a, b) {
    shared <- seq_len(min(nchar(a), nchar(b)))
    sum(utf8ToInt(a)[shared] == utf8ToInt(b)[shared]) / length(shared)
  }
  compare <- function(item, words, centre) {
    own <- library$items[[item]]
    compared <- seq_len(min(length(own), length(words)))
    for (p in compared[words[compared] %in% own]) own[c(p, match(words[p], own))] <- c(words[p], own[p])
    total <- 0
    for (p in compared) total <- total + (number(own[p]) / size - centre[p])^2 / max(relevance(words[p], own[p]), 0.01)
    equal <- max(sum(own[compared] == words[compared]), 0.01)
    list(item = item, numbers = number(own[compared]), equal = equal, distance = sqrt(total) / equal)
  }

  queue <- lapply(seq_along(library$users), function(user) {
    items <- setdiff(seq_along(library$items), library$seen[[user]])
    list(user = user, items = items, centre = number(library$users[[user]]) / size, is_first = TRUE)
  })
  taken <- integer()
  lists <- list()
  while (length(queue) > 0L) {
    cluster <- queue[[1L]]
    queue <- queue[-1L]
    open <- setdiff(cluster$items, taken[exclusive && cluster$is_first])
    picks <- lapply(open, compare, library$users[[cluster$user]], cluster$centre)
    picks <- Filter(function(pick) length(pick$numbers) > 0L && pick$distance <= max_distance, picks)
    part <- function(name) vapply(picks, `[[`, 0, name)
    picks <- head(picks[order(part("distance"), -part("equal"), part("item"))], n)
    taken <- c(taken, part("item"))
    centre <- vapply(seq_along(cluster$centre), function(p) {
      numbers <- stats::na.omit(vapply(picks, function(pick) pick$numbers[p], 0))
      if (length(numbers) == 0L) cluster$centre[[p]] else sum(numbers) / (length(numbers) * size)
    }, 0)
    if (identical(centre, cluster$centre)) {
      user <- rep(cluster$user, length(picks))
      lists[[cluster$user]] <- data.frame(user, item = part("item"), distance = part("distance"))
    } else {
      queue <- c(queue, list(list(user = cluster$user, items = part("item"), centre = centre, is_first = FALSE)))
    }
  }
  do.call(rbind, lists)
}

# Every item's score for one user under the centroid method, as its help page states it, on dense matrices.
reference_centroid <- function(library, user) {
  size <- length(library$items)
  vocabulary <- unique(unlist(library$items))
  has_word <- do.call(rbind, lapply(library$items, function(words) vocabulary %in% words))
  uses <- colSums(has_word)
  worth <- log(1 + (size - uses + 0.5) / (uses + 0.5)) * (vocabulary %in% library$users[[user]])
  shared <- drop(has_word %*% worth)
  if (all(lengths(library$seen) == 0L)) {
    return(shared)
  }

  has_reader <- vapply(Filter(length, library$seen), function(items) seq_len(size) %in% items, logical(size))
  history <- library$seen[[user]]
  blend <- centroid_settings[[if (length(history) > 0L) "with_history" else "without_history"]]
  prior <- (1 + rowSums(has_reader))^blend$popularity
  membership <- if (length(history) > 0L) {
    seq_len(size) %in% history
  } else {
    shared * prior * (rank(-signif(shared * prior, 12L), ties.method = "first") <= centroid_settings$matches)
  }
  unit <- function(x) if (any(x != 0)) x / sqrt(sum(x^2)) else x
  cosines <- function(has, weights) {
    vectors <- do.call(rbind, lapply(seq_len(size), function(item) unit(has[item, ] * weights)))
    centre <- (colSums(vectors * membership) / weights)^blend$sharpness * weights^blend$contrast
    centre[colSums(has[history, , drop = FALSE]) == colSums(has)] <- 0
    drop(vectors %*% unit(centre))
  }
  by_word <- cosines(has_word, (1 + log((1 + size) / (1 + uses)))^centroid_settings$rarity)
  by_reader <- cosines(has_reader, colSums(has_reader)^-centroid_settings$selectivity)
  by_keyword <- if (sum(worth) > 0) shared / sum(worth) / sqrt(max(1, length(history))) else 0
  if (any(membership > 0)) by_reader <- by_reader * stats::weighted.mean(rowSums(has_reader) > 0, membership)
  if (length(history) == 0L) by_reader <- ifelse(rowSums(has_reader) == 0, by_keyword, by_reader)
  scores <- (by_reader + blend$words * by_word + blend$keywords * by_keyword) * prior
  scores[history] <- 0
  if (any(scores > 0)) scores else replace(rowSums(has_reader), history, 0)
}
