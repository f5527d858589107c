test_that("the result says what each pick is and what it rests on", {
  picks <- recommend_small(n = 1)
  expect_identical(
    picks[c(1L, 4L), names(picks) != "score"],
    data.frame(
      user = c(1L, 4L), rank = 1L, item = c(20L, 52L), title = c("Lists in Rust", "Caf\u00e9 culture"),
      keywords = c("memory, rust", "caf\u00e9, paris, culture, coffee"), basis = c("history", "keywords"),
      row.names = c(1L, 4L)
    )
  )
  expect_named(picks, c("user", "rank", "item", "score", "title", "keywords", "basis"))
})

test_that("an item that nobody has seen beats a worse match of a newcomer's keywords", {
  picks <- recommend_small(users = data.frame(user = 9, keywords = "gardening roses web"))
  expect_identical(picks$title[[1L]], "Gardening")
})

test_that("seen items are never recommended", {
  for (method in c("centroid", "lexicographic")) {
    picks <- recommend(recommender(small_library$items, small_library$seen, method), small_library$users[-2L, ], Inf)
    expect_gt(nrow(picks), 0L)
    expect_identical(nrow(merge(picks, small_library$seen)), 0L)
  }
})

test_that("a user about whom nothing is known gets popular items, or none and a message", {
  strangers <- data.frame(user = c("x", "y"), keywords = c(NA, "unheard-of"))
  picks <- recommend_small(users = strangers)
  expect_identical(picks$item, rep(c(7L, 41L, 20L, 100000L), 2L))
  expect_identical(unique(picks$basis), "popularity")
  expect_message(
    none <- recommend_small(seen = NULL, users = strangers), "2 users: `x`, `y`",
    class = "rkmeans_message_no_recommendations"
  )
  expect_identical(none, picks[0L, ])
  expect_message(recommend(recommender(five_items, method = "lexicographic"), "x"), "needs their keywords")
})

test_that("users may be a vector of ids, repeated, or none", {
  expected <- recommend_small(users = data.frame(user = 2:1))
  expect_identical(unique(expected$user), 2:1)
  expect_identical(recommend_small(users = c(a = 2L, b = 1L, c = 2L)), expected)
  expect_identical(recommend_small(users = integer()), expected[0L, ])
  expect_identical(recommend_small(users = small_library$users[0L, ]), expected[0L, ])
  long <- data.frame(user = 1L, keywords = c("rust", "memory"))
  expect_identical(recommend_small(users = long), recommend_small(users = small_library$users[1L, ]))
})

test_that("exclusive lists share no item, and serve earlier users first", {
  picks <- suppressMessages(recommend_small(n = 2, exclusive = TRUE))
  expect_identical(anyDuplicated(picks$item), 0L)
  expect_identical(picks[1:2, ], recommend_small(n = 2)[1:2, ])
  expect_gt(anyDuplicated(recommend_small(n = 2)$item), 0L)
})

test_that("a huge n gives every linked item, up to a stated limit", {
  for (n in c(1e9, 1e15, Inf)) expect_identical(recommend_small(n = n), recommend_small(n = 6))
  model <- recommender(data.frame(item = 1:20000, title = "a"))
  expect_error(recommend(model, 1:20000, Inf), "100,000,000 rows", class = "rkmeans_error_too_large")
})

test_that("bad arguments are named", {
  expect_argument_error <- function(code, pattern) expect_error(code, pattern, class = "rkmeans_error_argument")
  for (n in list(0, 2.5, NA, "3", 1:2)) expect_argument_error(recommend_small(n = n), "`n` must be")
  expect_argument_error(recommend(five_items, 1), "`model` must be")
  expect_argument_error(recommend_small(users = NULL), "`users` must be")
  expect_argument_error(recommend_small(max_distance = 1), "lexicographic method only")
  expect_argument_error(recommend_small(exclusiv = TRUE), "Unknown argument")
})

crowd <- function(items, users) {
  words <- function(count) paste(sample(50L, count, TRUE), sample(200L, count, TRUE), sample(900L, count, TRUE))
  list(
    items = data.frame(item = seq_len(items), tags = words(items)),
    seen = data.frame(user = sample(users, 3L * users, TRUE), item = sample(items, 3L * users, TRUE)),
    users = data.frame(user = seq_len(users), keywords = words(users))
  )
}

test_that("results do not depend on threads, nor on who else is asked for", {
  data <- withr::with_seed(3, crowd(2000L, 300L))
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(data$items, data$seen, method)
    picks <- recommend(model, data$users, threads = 1)
    expect_identical(recommend(model, data$users, threads = 2), picks)
    expect_identical(as.list(recommend(model, data$users[300L, ])), as.list(picks[picks$user == 300L, ]))
  }
})

test_that("a time limit stops a long call, and the next call works", {
  skip_on_cran()
  data <- withr::with_seed(4, crowd(100000L, 50000L))
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(data$items, data$seen, method)
    limited <- function() {
      setTimeLimit(elapsed = 0.3, transient = TRUE)
      on.exit(setTimeLimit())
      recommend(model, data$users, threads = 2)
    }
    expect_error(limited(), gettext("reached elapsed time limit", domain = "R"))
    expect_identical(nrow(recommend(model, data$users[1L, ])), 10L)
  }
})
