test_that("the result says what each pick is and what it rests on", {
  picks <- recommend_small(n = 1)
  expect_identical(
    picks[c(1L, 4L), names(picks) != "score"],
    data.frame(
      user = c(1L, 4L), rank = 1L, item = c(20L, 52L), title = c("Lists in Rust", "Caf\u00e9 culture"),
      keywords = c("memory, rust", "caf\u00e9, paris"), basis = c("history", "keywords"),
      because = c(41L, NA), row.names = c(1L, 4L)
    )
  )
  expect_named(picks, c("user", "rank", "item", "score", "title", "keywords", "basis", "because"))
})

test_that("`because` is the seen item that leads to the pick, by words or by readers", {
  picks <- recommend(recommender(six_films, data.frame(user = 1, item = 1:2)), 1)
  expect_identical(picks$because[match(3:4, picks$item)], 1:2)
  seen <- data.frame(user = rep(1:3, each = 2L), item = c("a", "b", "a", "c", "b", "d"))
  picks <- recommend(recommender(data.frame(item = factor(letters[1:4])), seen), 1)
  expect_identical(picks$because[match(c("c", "d"), picks$item)], factor(c("a", "b"), letters[1:4]))
})

test_that("`exclude` leaves out pairs, and changes nothing else", {
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(small_library$items, small_library$seen, method)
    users <- data.frame(user = c(1, 4), keywords = "rust")
    picks <- recommend(model, users, exclude = data.frame(user = c("001", "4", "9"), item = c(20, 41, 7), rating = "?"))
    all <- recommend(model, users)
    is_kept <- !paste(all$user, all$item) %in% c("1 20", "4 41")
    expect_identical(sum(!is_kept), 2L)
    expect_setequal(paste(picks$user, picks$item), paste(all$user, all$item)[is_kept])
    if (method == "centroid") expect_identical(picks$score, all$score[is_kept])
  }
})

test_that("`among` and `having` apply before the best are chosen, for every kind of user", {
  users <- data.frame(user = c(2, 8, 9), keywords = c("java", "java web", NA))
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(small_library$items, small_library$seen, method)
    items <- function(...) suppressMessages(recommend(model, users, 1, ...))$item
    only_41 <- rep(41L, if (method == "centroid") 3L else 2L)
    expect_identical(items(among = "41"), only_41)
    expect_identical(items(among = small_library$items[4L, ]), only_41)
    expect_identical(items(having = c("RUST", "web")), only_41)
    expect_identical(items(having = "rust", among = c(7, 41)), only_41)
    expect_identical(items(among = integer()), integer())
    expect_identical(items(having = ""), items())
  }
  expect_warning(recommend_small(among = c(7, 20, 41, 5)), "`among`.*`5`", class = "rkmeans_warning_unknown_items")
  expect_message(
    expect_message(none <- recommend_small(having = "rust ada"), "`ada`", class = "rkmeans_message_unknown_keywords"),
    "`among` and `having`"
  )
  expect_identical(nrow(none), 0L)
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
    message <- gettext("reached elapsed time limit", domain = "R")
    expect_error(within_seconds(0.3, recommend(model, data$users, threads = 2)), message)
    expect_identical(nrow(recommend(model, data$users[1L, ])), 10L)
  }
})
