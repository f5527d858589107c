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

# The readers term and the cosine of the tags for a cluster, as the help page states them, on dense matrices.
reference_terms <- function(has_word, has_reader, user, cluster, ridge) {
  unit <- function(x) if (any(x != 0)) x / sqrt(sum(x^2)) else x
  is_seen <- has_reader[, user]
  weights <- (1 + log((1 + nrow(has_word)) / (1 + colSums(has_word)))) * (colnames(has_word) != "a")
  vectors <- do.call(rbind, lapply(seq_along(cluster), function(item) unit(has_word[item, ] * weights)))
  centre <- colSums(vectors * cluster) * weights^2.3 * (colSums(has_word & !is_seen) > 0)
  evidence <- sum(rowSums(has_reader)[cluster > 0]) / sum(cluster > 0)^2

  damping <- (1 + rowSums(has_reader))^-0.2
  others <- has_reader[, seq_len(ncol(has_reader)) != user & colSums(has_reader * cluster) > 0, drop = FALSE]
  squares <- colSums(others * damping)
  gram <- crossprod(others, others * damping) + diag(ridge * mean(squares^0.65) * squares^0.35, length(squares))
  overlap <- colSums(others * damping * cluster)
  shares <- 0 * overlap
  for (at in rep(seq_along(shares), 50L)) {
    shares[at] <- max(0, shares[at] + (overlap[at] - sum(gram[at, ] * shares)) / gram[at, at])
  }
  readers <- drop(others %*% shares) * damping * !is_seen
  list(readers = readers / max(readers, 1e-300), tags = drop(vectors %*% unit(centre)) / sqrt(1 + 0.2 * evidence))
}

# Every item's score for one user under the centroid method, before new items borrow and short lists are filled.
reference_centroid <- function(library, user) {
  size <- length(library$items)
  vocabulary <- unique(unlist(library$items))
  has_word <- do.call(rbind, lapply(library$items, function(words) setNames(vocabulary %in% words, vocabulary)))
  worth <- log(1 + (size - colSums(has_word) + 0.5) / (colSums(has_word) + 0.5))
  worth <- worth * (vocabulary %in% library$users[[user]])
  shared <- drop(has_word %*% worth)
  has_reader <- vapply(library$seen, function(items) seq_len(size) %in% items, logical(size))
  if (!any(has_reader)) {
    return(shared)
  }
  p <- 1 + rowSums(has_reader)
  s <- shared / max(sum(worth), 1e-300)
  is_seen <- has_reader[, user]
  if (any(is_seen)) {
    terms <- reference_terms(has_word, has_reader, user, as.double(is_seen), ridge = 6)
    scores <- (terms$readers + terms$tags * p^0.15) * !is_seen
  } else if (any(s > 0)) {
    cluster <- s * p^(0.15 - 0.5) * (rank(-signif(s * p^0.15, 12L), ties.method = "first") <= 25)
    terms <- reference_terms(has_word, has_reader, user, cluster, ridge = 10)
    readers <- ifelse(p == 1, s, terms$readers * stats::weighted.mean(p > 1, cluster))
    scores <- (readers + 0.1 * terms$tags + 0.3 * s) * p^(0.4 - 0.08 * mean(worth[worth > 0]))
  } else {
    scores <- 0
  }
  push <- if (any(scores > 0)) max(scores) / 24 else 0.5
  scores <- (scores + 12 * s^2 / max(1, sum(worth > 0))^1.5 * (scores + push)) * !is_seen
  if (any(scores > 0)) scores else (p - 1) * !is_seen
}
