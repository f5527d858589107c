read_text <- function(...) utils::read.csv(text = c(...))

test_that("an empty column is named at once", {
  x <- read_text("a,b,", "1,2,", "3,4,", "5,6,")
  expect_error(rkmeans(x, 2L), "Column `X` of `x` is empty", class = "rkmeans_error_missing")
  expect_error(rkmeans(x, 2L, na.rm = TRUE, scale = TRUE), "Column `X` of `x` is empty")
  expect_error(rkcca(as.matrix(x), 2L), "Column `X` of `x` is empty")
  expect_error(rkmeans_shards(list(x, x), 2L, na.rm = TRUE), "Column `X` of `shard` is empty")
  expect_error(rkmeans(cbind(six_rows, note = ""), 2L), "Column `note` is empty")
})

test_that("text among numbers is quoted, wherever it is held", {
  x <- read_text("a,b", "1,2", "3,", "5,n/a", "7,8")
  for (held in list(x, as.matrix(x), transform(x, b = factor(b)))) {
    expect_error(rkmeans(held, 2L), '`b` has "n/a" in row 3', class = "rkmeans_error_data")
  }
  expect_error(predict(rkmeans(six_rows, 2L), x), '`b` has "n/a" in row 3')
  expect_error(rkmeans(read_text("Report,", "a,b", "1,2", "3,4"), 2L), "`skip`")
  expect_error(rkmeans(c("1", "2", "3\xff"), 2L), "in row 3", class = "rkmeans_error_data")
})

test_that("a column of row numbers is clustered, with a message", {
  saved <- function(x) utils::read.csv(text = utils::capture.output(utils::write.csv(x)))
  x <- saved(faithful)
  expect_message(fit <- rkmeans(x, x[1:2, ]), "`X`.*row numbers", class = "rkmeans_message_row_numbers")
  expect_identical(fit$cluster, kmeans(x, x[1:2, ])$cluster)
  others <- list(saved(faithful[faithful$waiting > 60, ]), cbind(six, id = 0:5), unname(as.matrix(x)))
  for (other in others) expect_message(rkmeans(other, 2L), class = "rkmeans_message_row_numbers")
  expect_message(choose_k(x, 2L), class = "rkmeans_message_row_numbers")
  expect_message(rkcca(x, 2L), class = "rkmeans_message_row_numbers")
  expect_length(capture_messages(rkmeans_shards(list(x, x), 2L)), 1L)
  for (other in list(1:6, cbind(six, c(2, 1, 3:6)), data.frame(X = six, Y = -six))) expect_silent(rkmeans(other, 2L))
})

test_that("the errors that users meet most keep their wording", {
  fit <- rkmeans(six_rows, 2L)
  expect_snapshot(error = TRUE, {
    rkmeans(iris, 3)
    rkmeans(airquality, 3)
    rkmeans(data.frame(a = c(1, NA, Inf, NA), b = c(-Inf, 2, 5, 7)), 2)
    rkmeans(c(1, 2, Inf), 2)
    rkmeans(read_text("a,b,", "1,2,", "3,4,", "5,6,"), 2)
    rkmeans(read_text("a,b", "1,2", "3,n/a", "5,6"), 2)
    rkmeans(read.csv(text = c("a;b", "1;2", "3;4,5"), sep = ";"), 2)
    rkmeans(read_text("a;b", "1;2", "3;4"), 2)
    rkmeans(data.frame(a = c("1", "2", "3")), 2)
    rkmeans(dist(six), 2)
    rkmeans(six_rows, k = 3)
    rkmeans(six_rows, 2:5)
    rkmeans(six_rows, 2.5)
    rkmeans(six_rows, 7)
    rkmeans(six_rows, 2, nstarts = 5)
    rkmeans(six_rows, 2, seed = 5)
    rkcca(six_rows, centers = 3)
    rkcca(six_rows, 2:5)
    choose_k(six_rows, centers = 2:5)
    predict(fit, new_data = six_rows)
    predict(fit, six_rows["a"])
    augment(fit, six_rows[-1, ])
  })
})

test_that("row numbers are found in a table with very many columns that end like them", {
  decoys <- rep(list(c(1, 9, 3, 4), c(7, 2, 3, 4)), c(5L, 50000L))
  x <- list2DF(stats::setNames(c(decoys, list(1:4)), c(paste0("v", seq_along(decoys)), "id")))
  expect_message(rkmeans(x, 2), "`id`", class = "rkmeans_message_row_numbers")
})
