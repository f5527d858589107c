test_that("an update gives the model of both tables together", {
  data <- withr::with_seed(7, shelves())
  data$items$title <- paste("volume", data$items$item %% 7L)
  data$seen$rating <- rep_len(1:5, 1200L)
  is_early <- data$seen$item <= 100L & data$seen$user <= 90L
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(data$items[1:100, ], data$seen[is_early, ], method)
    updated <- update(model, items = data$items[101:120, ], seen = data$seen[!is_early, ])
    whole <- recommender(data$items, rbind(data$seen[is_early, ], data$seen[!is_early, ]), method)
    expect_identical(updated$items$founding, 100L)
    whole$items$founding <- 100L
    expect_equal(updated, whole)
  }
})

test_that("a known item takes its new title and tags, and keeps its readers", {
  model <- recommender(small_library$items, small_library$seen)
  items <- small_library$items
  items[2L, c("title", "tags")] <- list("Roses", "thorns")
  expect_identical(update(model, items[2L, ]), recommender(items, small_library$seen))
  expect_error(update(model, items[2L, 1:2]), "no column `tags`.*`20`", class = "rkmeans_error_column")
})

test_that("added ids keep the model's type where it can hold them", {
  ids_after <- function(old, new) {
    update(recommender(data.frame(item = old, title = "x")), data.frame(item = new, title = "y"))$items$id
  }
  expect_identical(ids_after(1L, 2), 1:2)
  expect_identical(ids_after(1L, factor("20")), c(1L, 20L))
  expect_identical(ids_after(1e5, "007"), c("100000", "007"))
  expect_identical(ids_after(factor("b"), "a"), factor(c("b", "a"), c("b", "a")))
  expect_identical(ids_after("a", 1e5), c("a", "100000"))
})

test_that("an update finds columns under the model's names, the usual ones or given ones", {
  films <- setNames(six_films, c("id", "name", "genre"))
  model <- recommender(films[1:4, ], item_col = "id", title_col = "name", tags_col = "genre")
  expected <- update(model, films[5:6, ])
  expect_identical(expected$items$title, six_films$title)
  expect_identical(update(model, six_films[5:6, ]), expected)
  other <- setNames(films[5:6, ], c("a", "b", "c"))
  expect_identical(update(model, other, item_col = "a", title_col = "b", tags_col = "c"), expected)
  expect_error(update(model, sen = films), "Unknown argument: `sen`", class = "rkmeans_error_argument")
})

test_that("a sequel with no readers reaches the fans of the earlier films", {
  data <- movies()
  earlier <- data$films[which(data$films$title %in% c("Toy Story", "Toy Story 2", "Toy Story 3")), ]
  model <- update(data$model, data.frame(item = 0L, title = "Toy Story 4", tags = earlier$tags[[1L]]))
  rows <- data$seen[data$seen$item %in% earlier$item, ]
  fans <- unique(rows$user[rows$rating >= 4][duplicated(rows$user[rows$rating >= 4])])
  reach <- function(users) sum(recommend(model, users)$item == 0L) / length(users)
  expect_gt(reach(fans), 0.5)
  expect_lt(reach(setdiff(data$seen$user, rows$user)), 0.05)
})
