test_that("tibbles and data.tables give the same result, and are left unchanged", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  for (convert in list(dplyr::as_tibble, dplyr::rowwise, data.table::as.data.table)) {
    tables <- lapply(small_library, convert)
    expect_identical(do.call(recommend_small, tables), recommend_small())
    expect_equal(tables, lapply(small_library, convert))
  }
})

test_that("columns may have other names, which the model remembers", {
  items <- setNames(small_library$items, c("id", "name", "labels"))
  seen <- setNames(small_library$seen, c("reader", "article"))
  model <- recommender(
    items, seen[1:3, ],
    item_col = c("id", "article"), title_col = "name", tags_col = "labels", user_col = "reader"
  )
  expected <- recommend_small()
  users <- setNames(small_library$users, c("reader", "likes"))
  expect_identical(recommend(model, users, seen = seen, keywords_col = "likes"), expected)
  expect_identical(recommend(model, small_library$users, seen = small_library$seen), expected)
  names(users) <- c("id", "keywords")
  names(seen) <- c("who", "what")
  expect_identical(recommend(model, users, seen = seen, user_col = c("id", "who"), item_col = "what"), expected)
})

test_that("names are found in any case", {
  items <- setNames(small_library$items, c("ITEM", "Title", " tags"))
  expect_identical(recommend_small(items = items), recommend_small())
})

test_that("several columns of tags are pooled", {
  items <- data.frame(item = 1, genre = "Drama", mood = "dark")
  model <- recommender(items, title_col = NULL, tags_col = c("mood", "genre"))
  expect_identical(model$keywords$words, c("dark", "drama"))
})

test_that("a default column of text may be absent, with a message if another could serve", {
  expect_silent(recommender(five_items))
  expect_silent(recommender(small_library$items[c("item", "tags")]))
  films <- cbind(five_items, genres = "Drama")
  expect_message(recommender(films), "`tags_col` to use `genres`", class = "rkmeans_message_unused_columns")
  expect_silent(recommender(films, tags_col = NULL))
  expect_message(recommend_small(users = data.frame(user = 1, likes = "web")), "`keywords_col` to use `likes`")
})

test_that("a column that is absent, doubled or a table is named", {
  expect_column_error <- function(code, pattern) expect_error(code, pattern, class = "rkmeans_error_column")
  expect_column_error(recommender(five_items, tags_col = "%s"), "no column `%s`. It has `item`, `title`")
  expect_column_error(recommend_small(seen = data.frame(id = 1, item = 7)), "`seen` has no column `user`.*`user_col`")
  expect_column_error(recommender(cbind(five_items, title = "x")), "2 columns named `title`")
  expect_column_error(recommender(cbind(five_items, tags = I(matrix("x", 5, 2)))), "`items\\$tags` must be a single")
})
