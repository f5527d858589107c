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

# Six films in pairs that share a genre and no word of their titles.
six_films <- data.frame(
  item = 1:6, title = c("Dusk", "Giggles", "Fangs", "Pratfall", "Saddle", "Outlaw"),
  tags = c("horror", "comedy", "horror", "comedy", "western", "western")
)

# Users who each keep to one of four shelves of 30 items. `is_telling` says whether the tags name the shelf.
shelves <- function(is_telling = TRUE, users = 120L) {
  shelf <- rep(1:4, each = 30L)
  pick <- function(user) sample(which(shelf == user %% 4L + 1L), 10L)
  list(
    items = data.frame(item = 1:120, tags = paste0("s", if (is_telling) shelf else sample(shelf))),
    seen = data.frame(user = rep(seq_len(users), each = 10L), item = c(vapply(seq_len(users), pick, integer(10L))))
  )
}

# dslabs::movielens, and a model of it. They are made once.
movies <- local({
  made <- NULL
  function() {
    skip_if_not_installed("dslabs")
    skip_on_cran()
    if (is.null(made)) {
      rows <- dslabs::movielens
      films <- unique(data.frame(item = rows$movieId, title = rows$title, tags = rows$genres))
      seen <- data.frame(user = rows$userId, item = rows$movieId, rating = rows$rating)
      made <<- list(films = films, seen = seen, model = recommender(films, seen))
    }
    made
  }
})
