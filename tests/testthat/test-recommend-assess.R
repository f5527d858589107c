# User 1 is offered 3 and then 4, and user 2 is offered 1. Popularity offers them 5 and 6, and 5 and 1.
rated_model <- function() {
  seen <- data.frame(user = c(1, 1, 2, 3, 3, 4), item = c(1, 2, 3, 5, 6, 5), rating = c(5, 4, 4, 5, 5, 5))
  recommender(six_films, seen)
}
held <- data.frame(user = c(1, 1, 1, 2), item = c(4, 5, 6, 2))

test_that("the measures are those worked by hand", {
  second <- 1 / log2(3)
  expect_equal(
    assess_recommender(rated_model(), held, n = 2),
    data.frame(
      method = c("centroid", "popularity"), ndcg = c(second / (1 + second) / 2, 1 / 2), precision = c(1, 2) / 4,
      recall = c(1, 2) / 6, coverage = c(3, 3) / 6, users = 2L
    )
  )
})

test_that("`users` says who is judged, and can bring keywords", {
  found <- assess_recommender(rated_model(), held, users = data.frame(user = c("02", "9"), keywords = "comedy"))
  expect_identical(found$users, c(1L, 1L))
  expect_identical(found$recall[[1L]], 1)
  expect_identical(assess_recommender(rated_model(), held, users = 2)$recall[[1L]], 0)
})

test_that("repeated, disliked, unknown and seen rows are not there to be found", {
  model <- rated_model()
  expected <- assess_recommender(model, held)
  expect_identical(assess_recommender(model, held[c(4:1, 1L), ]), expected)
  rated <- cbind(rbind(held, c(1, 3)), rating = c(5, 4, NA, 4, 2))
  expect_identical(assess_recommender(model, rated), expected)
  expect_gt(assess_recommender(model, rated, rating_col = NULL)$ndcg[[1L]], expected$ndcg[[1L]])
  for (case in list(list(c(1, 99), "rkmeans_warning_unknown_items"), list(c(1, 1), "rkmeans_warning_seen_heldout"))) {
    expect_warning(found <- assess_recommender(model, rbind(held, case[[1L]])), class = case[[2L]])
    expect_identical(found, expected)
  }
  expect_error(assess_recommender(model, held[0L, ]), "no liked item", class = "rkmeans_error_data")
  expect_error(assess_recommender(model, 1:3), "`heldout` must be a data frame", class = "rkmeans_error_argument")
})
