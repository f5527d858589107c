test_that("a model prints its size", {
  expect_identical(
    capture.output(recommender(small_library$items, small_library$seen)),
    c("Recommender (centroid method)", "  6 items with 21 keywords", "  Histories of 3 users, with 6 seen items in all")
  )
  expect_output(print(recommender(five_items, method = "lex")), "lexicographic.*No histories")
})

test_that("a model survives saveRDS()", {
  file <- withr::local_tempfile()
  saveRDS(recommender(small_library$items, small_library$seen), file)
  expect_identical(recommend(readRDS(file), small_library$users), recommend_small())
})

test_that("a model saved in format 1 opens whole", {
  # The file holds recommender(small_library$items, small_library$seen) as version 0.1.0 made it. Never remake it.
  model <- readRDS(test_path("fixtures", "recommender-v1.rds"))
  expect_identical(model$format_version, 1L)
  expect_identical(recommend(model, small_library$users), recommend_small())
  expect_identical(recommend(model, "new", 1, seen = data.frame(user = "new", item = 20))$title, "A web server")
  parts <- c("format_version", "items", "keywords", "histories", "index")
  expect_identical(update(model)[parts], recommender(small_library$items, small_library$seen)[parts])
  expect_output(print(model), "6 items with 21 keywords")
})

test_that("a model saved in format 2 opens whole", {
  # The file holds the model that is built here, as the first release with format 2 made it. Never remake it.
  model <- readRDS(test_path("fixtures", "recommender-v2.rds"))
  fresh <- recommender(small_library$items, cbind(small_library$seen, rating = c(5, 3, 1, 4, NA, 5)))
  expect_identical(model$format_version, 2L)
  expect_equal(recommend(model, small_library$users), recommend(fresh, small_library$users))
  more <- data.frame(user = 2, item = 20, rating = 2)
  expect_equal(update(model, seen = more), update(fresh, seen = more))
})

test_that("a model of a later format, or a damaged one, is an error", {
  model <- recommender(small_library$items, small_library$seen)
  expect_error(recommend(replace(model, "format_version", 3L), 1), "format 3", class = "rkmeans_error_format")
  model$keywords$lists$entries[[1L]] <- 999L
  expect_error(recommend(model, 1), class = "rkmeans_error")
})

test_that("titles can be for display alone", {
  items <- data.frame(item = 1:3, title = c("Before Sunrise", "Tequila Sunrise", "Amelie"))
  items$tags <- c("love", "", "love")
  seen <- data.frame(user = 1, item = 1)
  expect_contains(recommend(recommender(items, seen), 1)$title, "Tequila Sunrise")
  model <- recommender(items, seen, title_words = FALSE)
  expect_identical(recommend(model, 1)$title, "Amelie")
  model <- update(model, data.frame(item = 4, title = "Sunrise", tags = "silent"))
  expect_identical(model$keywords$words, c("love", "silent"))
})

test_that("rows of one item pool their tags, unless their titles differ", {
  long <- small_library$items[rep(1:6, c(2, 1, 1, 1, 1, 1)), ]
  long$tags[1:2] <- c("posix", "kernel")
  long$title[[1L]] <- NA
  expect_message(picks <- recommend_small(items = long), "1 duplicate id.*`7`", class = "rkmeans_message_duplicate_ids")
  expect_identical(picks, recommend_small())
  long$title[[1L]] <- "Another title"
  expect_error(recommender(long), "different titles: `7`", class = "rkmeans_error_duplicate_ids")
})

test_that("items need keywords or histories", {
  expect_error(recommender(five_items[0, ]), "no items", class = "rkmeans_error_data")
  expect_error(recommender(five_items["item"]), "No item has a keyword", class = "rkmeans_error_data")
  model <- recommender(small_library$items["item"], small_library$seen)
  expect_setequal(recommend(model, 1)$item, c(20, 100000))
})

test_that("bad arguments are named", {
  expect_error(recommender(as.matrix(five_items)), "`items` must be a data frame", class = "rkmeans_error_argument")
  expect_error(recommender(five_items, "lexicographic"), "`seen` must be a data", class = "rkmeans_error_argument")
  expect_error(recommender(five_items, item_col = 1), "`item_col`", class = "rkmeans_error_argument")
  expect_error(recommender(five_items, tags = "x"), "Unknown argument: `tags`", class = "rkmeans_error_argument")
})
