# The picks of a user who gave these ratings to the first films: a horror film, a comedy and a western.
picks_for <- function(rating, ...) {
  seen <- data.frame(user = "u", item = c(1L, 2L, 5L)[seq_along(rating)], rating = rating)
  recommend(recommender(six_films, seen, ...), "u")$item
}

weights_of <- function(ratings) weigh_ratings(ratings, fit_rating_scale(ratings))

test_that("the lowest rating pulls nothing, on any scale and in any type", {
  scales <- list(
    c(1, 5), c(0.5, 5), c(20, 100), c(-1, 1), c(-5, -1), 0:1, 1:2, c(FALSE, TRUE), c(1, 5000), c(-1e308, 1e308),
    c(".5", " 10"), factor(c("2", "10")), ordered(c("poor", "good"), c("poor", "good"))
  )
  for (rating in scales) expect_identical(picks_for(rating), 4L)
  expect_identical(picks_for(c(1, 5), rating_col = NULL), 3:4)
})

test_that("a higher rating counts for more", {
  for (rating in list(c(3, 5, 1), c(40, 9000, 1), c(2, 3, 0))) expect_identical(picks_for(rating), c(4L, 3L))
})

test_that("ratings that are all high, or all equal, all pull", {
  expect_identical(picks_for(c(4, 5)), c(4L, 3L))
  for (rating in list(c(1, 1), c(0, 0), c(NA, NA))) expect_identical(picks_for(rating), 3:4)
})

test_that("weights follow the table in the help", {
  expect_equal(weights_of(c(1:5, NA)), c(0, 1, 4, 9, 16, 6) / 16)
  expect_equal(weights_of(4:5), c(0.36, 1))
  expect_equal(unique(weights_of(rep(c(4, 4.5, 5), c(60L, 10L, 30L)))), c(0.36, 0.64, 1))
  expect_equal(weights_of(c(0, 9, 99, 9999)), sqrt(c(0, 1, 2, 4) / 4))
  purchases <- rep(c(1, 3, 15), c(80L, 15L, 5L))
  expect_equal(unique(weights_of(purchases)), sqrt(c(1, 2, 4) / 4))
})

test_that("a user who liked nothing gets popular items, and none that they rated", {
  seen <- data.frame(user = c(1, 2, 2, 2), item = c(1, 1, 2, 3), rating = c(1, 5, 4, 1))
  picks <- recommend(recommender(six_films, seen), 1)
  expect_identical(as.list(picks[c("item", "basis")]), list(item = 2L, basis = "popularity"))
})

test_that("no rated film is recommended", {
  data <- movies()
  expect_identical(nrow(merge(recommend(data$model, unique(data$seen$user)), data$seen)), 0L)
})

test_that("ratings that come with a call are read on the model's scale, under its column name", {
  model <- recommender(six_films, data.frame(user = 1, item = 5:6, stars = c(1, 5)), rating_col = "stars")
  expect_output(print(model), "Ratings from 1 to 5, with weight above 1")
  ask <- function(model, ...) recommend(model, 2, seen = data.frame(user = 2, item = 1:2, ...))$item
  expect_identical(ask(model, stars = 2:3), c(4L, 3L))
  expect_identical(ask(model, rating = c(1, 2)), 4L)
  expect_identical(ask(model), 3:4)
  expect_identical(ask(recommender(six_films), rating = c(1, 5)), 4L)
})

test_that("the last rating of an item holds, and a row without one does not undo it", {
  seen <- data.frame(user = 1, item = c(1, 2, 1, 1), rating = c(5, 5, 1, NA))
  expect_message(model <- recommender(six_films, seen), "1 earlier one", class = "rkmeans_message_repeated_ratings")
  expect_identical(recommend(model, 1)$item, 4L)
  expect_identical(recommend(model, 1, seen = seen[1L, 1:2])$item, 4L)
  expect_identical(recommend(model, 1, seen = seen[1L, ])$item, 3:4)
  expect_identical(recommend(expect_silent(update(model, seen = seen[1L, ])), 1)$item, 3:4)
})

test_that("ratings that are not numbers are named", {
  expect_error(picks_for(c("4", "good")), "`seen\\$rating`.*`good` in row 2", class = "rkmeans_error_ratings")
  expect_error(picks_for(c(Inf, 1)), "`Inf` in row 1", class = "rkmeans_error_ratings")
  expect_error(picks_for(Sys.Date() + 0:1), "Date", class = "rkmeans_error_ratings")
  expect_error(picks_for(1:2, rating_col = "stars"), "no column `stars`", class = "rkmeans_error_column")
})
