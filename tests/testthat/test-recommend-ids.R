test_that("ids match across types, and come back as given", {
  skip_if_not_installed("bit64")
  types <- list(
    as.double, as.character, factor, bit64::as.integer64, function(id) factor(as.double(id)),
    function(id) sprintf("%07d", id), function(id) format(id, big.mark = ","), I,
    function(id) chartr("0-9", "\uff10-\uff19", id)
  )
  retype <- function(table, type) {
    for (column in intersect(names(table), c("user", "item"))) table[[column]] <- type(table[[column]])
    table
  }
  expected <- recommend_small()
  for (type in types) {
    items <- retype(small_library$items, type)
    users <- retype(small_library$users, type)
    picks <- recommend_small(items = items, users = users)
    expect_identical(picks$item, items$item[match(expected$item, small_library$items$item)])
    expect_identical(picks$user, users$user[match(expected$user, small_library$users$user)])
    expect_identical(picks$score, expected$score)
    expect_identical(recommend_small(seen = retype(small_library$seen, type)), expected)
  }
})

test_that("64-bit ids keep every digit, and match however other tables hold them", {
  skip_if_not_installed("bit64")
  ids <- c("9007199254740992", "9007199254740993", "9007199254740994")
  items <- data.frame(item = bit64::as.integer64(ids), title = c("a", "b", "b c"))
  picks <- recommend(recommender(items, data.frame(user = 1, item = ids[[2L]])), 1)
  expect_identical(picks$item, items$item[3L])
  expect_warning(recommender(data.frame(item = 2^60, title = "a")), "as text", class = "rkmeans_warning_long_ids")
})

test_that("dates and fractions serve as ids", {
  items <- data.frame(item = as.Date("2024-03-01") + 0:1, title = "news")
  picks <- recommend(recommender(items, data.frame(user = "0.1", item = "2024-03-01")), 0.1)
  expect_identical(picks[c("user", "item")], data.frame(user = 0.1, item = items$item[[2L]]))
})

test_that("text ids that spell one number stay apart, or are refused where that is ambiguous", {
  items <- data.frame(item = c("07", "007"), title = "spy")
  expect_identical(recommend(recommender(items, data.frame(user = 1, item = "07")), 1)$item, "007")
  expect_error(recommender(items, data.frame(user = 1, item = 7)), "`07`, `007`", class = "rkmeans_error_ambiguous_ids")
})

test_that("rows without an id are skipped and named", {
  expected <- recommend_small()
  expect_skipped <- function(picks, pattern) {
    expect_warning(found <- picks, pattern, class = "rkmeans_warning_missing_ids")
    expect_identical(found, expected)
  }
  expect_skipped(recommend_small(items = rbind(small_library$items, list(NA, "Rust", "web"))), "row 7, where `items")
  expect_skipped(recommend_small(seen = rbind(small_library$seen, list("", 7L))), "row 7, where `seen\\$user`")
  expect_skipped(recommend_small(seen = rbind(small_library$seen, list(4L, NA))), "row 7, where `seen\\$item`")
  expect_skipped(recommend_small(users = rbind(list(NA, "roses"), small_library$users)), "row 1, where `users")
})

test_that("a list of ids is refused", {
  seen <- list2DF(list(user = 1, item = list(c(7, 20))))
  expect_error(recommend_small(seen = seen), "`seen\\$item` must hold one id a row", class = "rkmeans_error_column")
})

test_that("a saved model returns its 64-bit ids in a process that has not loaded bit64", {
  skip_on_cran()
  skip_if_not_installed("bit64")
  file <- withr::local_tempfile()
  saveRDS(recommender(data.frame(item = bit64::as.integer64("9007199254740993"), title = "a")), file)
  code <- c(
    paste0("model <- readRDS(", deparse(file), ")"),
    "writeLines(as.character(rkmeans::recommend(model, data.frame(user = 1, keywords = 'a'))$item))"
  )
  expect_identical(system2(file.path(R.home("bin"), "Rscript"), "-", input = code, stdout = TRUE), "9007199254740993")
})

test_that("a saved model finds text ids in any encoding, whether few or many are asked for", {
  ids <- paste0("Zo\u00eb ", 1:30)
  model <- recommender(data.frame(item = 1:30, tags = "any"), data.frame(user = ids, item = 1:30))
  model <- unserialize(serialize(model, NULL))
  for (spelt in list(ids, iconv(ids, "UTF-8", "latin1"), `Encoding<-`(ids, "unknown"), paste0(" ", ids))) {
    for (asked in list(7L, c(30L, 1L), 30:1)) expect_identical(recommend(model, spelt[asked], 1)$because, asked)
  }
})
