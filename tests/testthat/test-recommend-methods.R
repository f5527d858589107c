a_and_b <- data.frame(user = c("A", "B"), keywords = c("posix linux", "web lists"))

test_that("the lexicographic queue gives the worked lists and distances", {
  model <- recommender(five_items, method = "lexicographic")
  expect_lists <- function(picks, item, distance) {
    expect_identical(picks$item, as.integer(item))
    expect_lt(max(abs(picks$distance - distance)), 1e-6)
    expect_identical(picks$score, -picks$distance)
  }
  expect_lists(recommend(model, a_and_b, 2), c(1, 2, 4, 3), c(0.111111, 0.351364, 0.527046, 3.333333))
  of_a <- c(0.118576, 0.503758, 3.706665)
  expect_lists(recommend(model, a_and_b, 3), c(1, 2, 4, 4, 2, 3), c(of_a, 0.604056, 2.963889, 2.966664))
  expect_lists(recommend(model, a_and_b, 3, exclusive = TRUE), c(1, 2, 4, 3, 5), c(of_a, 0.388889, 388.888889))
  expect_identical(recommend(model, a_and_b[1L, ], 3)$keywords, c("posix, linux", "posix", "linux"))
})

test_that("without histories, the centroid method gives the worked keyword scores", {
  picks <- recommend(recommender(five_items), a_and_b[1L, ])
  expect_identical(picks$item, c(1L, 2L, 4L, 5L))
  expect_lt(max(abs(picks$score - c(1.414465, 0.875469, 0.538997, 0.538997))), 1e-6)
  expect_identical(picks$keywords, c("posix, linux", "posix", "linux", "linux"))
})

test_that("the lexicographic method agrees with a plain loop", {
  withr::local_seed(1)
  for (trial in 1:60) {
    library <- random_library(longest = if (trial %% 20L == 0L) 90L else 6L)
    n <- sample(c(1L, 3L, 8L, 50L), 1L)
    exclusive <- trial %% 3L == 0L
    max_distance <- sample(c(Inf, Inf, 0.7013, 4.013, 90.13), 1L)
    model <- recommender(library$item_table, library$seen_table, "lexicographic")
    picks <- suppressMessages(
      recommend(model, library$user_table, n, exclusive = exclusive, max_distance = max_distance)
    )
    expect_equal(picks[c("user", "item", "distance")], reference_lexicographic(library, n, exclusive, max_distance))
  }
})

test_that("the centroid method agrees with a plain loop", {
  withr::local_seed(2)
  for (trial in 1:60) {
    library <- random_library()
    n <- sample(c(1L, 3L, 8L, 50L), 1L)
    picks <- suppressMessages(recommend(recommender(library$item_table, library$seen_table), library$user_table, n))
    scores <- vapply(seq_along(library$users), reference_centroid, numeric(length(library$items)), library = library)
    best <- apply(scores, 2L, function(score) head(sort(score[score > 0], decreasing = TRUE), n), simplify = FALSE)
    expect_identical(picks$user, rep(seq_along(best), lengths(best)))
    expect_equal(picks$score, as.double(unlist(best)))
    expect_equal(picks$score, scores[cbind(picks$item, picks$user)])
    expect_identical(anyDuplicated(picks[c("user", "item")]), 0L)
  }
})

test_that("histories recommend held-out films better than popularity does", {
  read_table <- function(name) read.csv(data_path("movielens", paste0(name, ".csv.gz")), encoding = "UTF-8")
  heldout <- read_table("heldout")
  model <- recommender(read_table("items"), read_table("seen"))
  users <- unique(heldout$user)
  by_audience <- recommend(model, "a stranger", Inf)$item
  popular <- do.call(rbind, lapply(split(read_table("seen"), ~user), function(library) {
    data.frame(user = library$user[[1L]], item = head(setdiff(by_audience, library$item), 10L))
  }))
  expect_gt(nrow(merge(recommend(model, users), heldout)), 1.3 * nrow(merge(popular, heldout)))
})
