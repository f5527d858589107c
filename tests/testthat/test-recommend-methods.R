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
  local_mocked_bindings(centroid_settings = replace(centroid_settings, c("loan", "debut"), 0))
  for (trial in 1:60) {
    library <- random_library()
    n <- sample(c(1L, 3L, 8L, 50L), 1L)
    picks <- suppressMessages(recommend(recommender(library$item_table, library$seen_table), library$user_table, n))
    scores <- vapply(seq_along(library$users), reference_centroid, numeric(length(library$items)), library = library)
    best <- apply(scores, 2L, function(score) head(sort(score[score > 0], decreasing = TRUE), n), simplify = FALSE)
    expect_identical(anyDuplicated(picks[c("user", "item")]), 0L)
    picks <- picks[picks$rank <= lengths(best)[picks$user], ]
    expect_identical(picks$user, rep(seq_along(best), lengths(best)))
    # The engine stops its regression after a few sweeps.
    expect_equal(picks$score, as.double(unlist(best)), tolerance = 1e-3)
    expect_equal(picks$score, scores[cbind(picks$item, picks$user)], tolerance = 1e-3)
  }
})

test_that("a short list is filled with the items of distant readers", {
  seen <- data.frame(user = c(1, 2, 2, 3, 3, 3, 4), item = c(1, 1, 2, 1, 3, 4, 5))
  local_mocked_bindings(centroid_settings = replace(centroid_settings, "neighbours", 1))
  picks <- recommend(recommender(six_films["item"], seen), 1)
  expect_identical(picks$item, 2:4)
  expect_gt(picks$score[[1L]], picks$score[[2L]])
  expect_identical(picks$because, rep(1L, 3L))
})

test_that("the blend trusts tags as far as they predict, whatever the threads and the order of the rows", {
  withr::local_seed(5)
  trust <- function(data) {
    blend <- recommender(data$items, data$seen)$index$blend
    factors <- blend$weights * 11^blend$popularity
    factors[[3L]] / factors[[1L]]
  }
  data <- shelves()
  expect_gt(trust(data), 3 * trust(shelves(is_telling = FALSE)))

  seed <- .Random.seed
  model <- recommender(data$items, data$seen, threads = 1)
  expect_identical(.Random.seed, seed)
  expect_identical(recommender(data$items, data$seen, threads = 2), model)
  expect_identical(recommend(recommender(data$items, data$seen[sample(1200L), ]), 1:120), recommend(model, 1:120))
})

test_that("one keyword steers nearly every user, with a history or without", {
  data <- movies()
  users <- unique(data$seen$user)
  picks <- recommend(data$model, data.frame(user = users, keywords = "western"))
  is_western <- picks$item %in% data$films$item[grepl("Western", data$films$tags)]
  expect_gt(mean(tapply(is_western, picks$user, sum) >= 5L), 0.95)
  expect_gt(length(unique(picks$item[picks$rank == 1L])), 10L)
  expect_match(recommend(data$model, data.frame(user = "new", keywords = "western"))$keywords, "^western")
})

test_that("a word that two titles happen to share does not decide", {
  data <- movies()
  sunrise <- data$films$item[which(data$films$title == "Before Sunrise")]
  picks <- recommend(data$model, "new", seen = data.frame(user = "new", item = sunrise))
  for (titles in list(picks$title, similar_items(data$model, sunrise)$title)) {
    expect_contains(titles, "Before Sunset")
    expect_false("Tequila Sunrise" %in% titles)
  }
})

test_that("histories recommend held-out items at least as well as EASE", {
  # EASE at the best of four settings, from bench/recommend-quality.R.
  ease <- c(citeulike = 0.2675, movielens = 0.2737)
  for (name in names(ease)) {
    read_table <- function(table) read.csv(data_path(name, paste0(table, ".csv.gz")), encoding = "UTF-8")
    model <- recommender(read_table("items"), read_table("seen"))
    expect_gt(assess_recommender(model, read_table("heldout"))$ndcg[[1L]], ease[[name]])
  }
})
