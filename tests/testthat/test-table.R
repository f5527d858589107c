test_that("missing and infinite values are located", {
  for (bad in c(NA, NaN, Inf, -Inf)) {
    data <- six_rows
    data$b[c(3L, 5L)] <- bad
    for (x in list(data, as.matrix(data))) {
      expect_error(rkmeans(x, 2), "`b`: 2 values, the first in row 3.*na.rm", class = "rkmeans_error_missing")
      expect_error(rkmeans(x, 2, scale = TRUE), "`b`: 2 values", class = "rkmeans_error_missing")
    }
  }
  expect_error(rkmeans(c(1L, NA, 3L), 2), "Column 1: 1 value, the first in row 2", class = "rkmeans_error_missing")
  expect_error(rkmeans(c(six, NA), 2, weights = c(rep(1, 6L), 0)), "row 7", class = "rkmeans_error_missing")
})

test_that("na.rm labels every row, and incomplete ones with NA", {
  data <- rbind(six_rows[1:2, ], c(NA, 1), six_rows[3:6, ], c(1, Inf))
  fit <- rkmeans(data, 2, na.rm = TRUE)
  expect_identical(which(is.na(unname(fit$cluster))), c(3L, 8L))
  expect_identical(split_of(fit$cluster[-c(3L, 8L)]), "111222")
  expect_equal(fit$tot.withinss, 8)
  expect_identical(nobs(fit), 6L)
  expect_error(rkmeans(cbind(c(NA, 1), c(1, NA)), 1, na.rm = TRUE), "No row is complete")
})

test_that("a constant column is explained after scale(), and harmless with scale = TRUE", {
  data <- cbind(six_rows, constant = 7.1)
  expect_error(rkmeans(scale(data), 2), "`constant`.*all NaN.*constant column", class = "rkmeans_error_missing")
  fit <- rkmeans(data, 2, scale = TRUE)
  expect_equal(fit$tot.withinss, rkmeans(scale(six_rows), 2)$tot.withinss)
  expect_equal(unname(fit$centers[, "constant"]), c(7.1, 7.1))
})

test_that("every column that is not numeric is named with its type", {
  data <- cbind(six_rows, text = "1.5", kind = factor("u"), day = as.Date("2020-01-01"))
  data$nested <- as.list(six)
  data$wait <- as.difftime(six, units = "mins")
  expect_error(
    rkmeans(data, 2), "`text` <character>, `kind` <factor>, `day` <Date>, `nested` <list>, `wait` <difftime>",
    class = "rkmeans_error_data"
  )
})

test_that("what is no table of coordinates is refused", {
  expect_error(rkmeans(dist(six), 2), "distances", class = "rkmeans_error_data")
  others <- list(list(1, 2), letters, matrix("1", 3L, 2L), array(1, c(2L, 2L, 2L)), NULL, mean, 1i, factor(six), y ~ x)
  for (x in others) expect_error(rkmeans(x, 2), "must be a numeric data frame", class = "rkmeans_error_data")
  expect_error(rkmeans(six_rows[0L, ], 2), "no rows", class = "rkmeans_error_data")
  expect_error(rkmeans(numeric(), 2), "no rows", class = "rkmeans_error_data")
  expect_error(rkmeans(six_rows[0L], 2), "no columns", class = "rkmeans_error_data")
  expect_error(rkmeans(seq_len(2^31), 2), "2,147,483,647", class = "rkmeans_error_limit")
})

test_that("numbers under a class are read by value", {
  skip_if_not_installed("bit64")
  fit <- rkmeans(data.frame(a = bit64::as.integer64(c(six, NA))), c(2, 12), na.rm = TRUE)
  expect_identical(fit$cluster, c(1L, 1L, 1L, 2L, 2L, 2L, NA))
  expect_equal(c(fit$centers), c(2, 12))
  expect_equal(rkmeans(bit64::as.integer64(six), 2)$tot.withinss, 4)

  skip_if_not_installed("haven")
  answers <- haven::labelled_spss(c(six, 99), c(refused = 99), na_values = 99)
  expect_equal(rkmeans(data.frame(answers), 2, na.rm = TRUE)$tot.withinss, 4)
})

test_that("grouping columns are not clustered on unawares", {
  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(cbind(six_rows, team = 1:2), team)
  selected <- suppressMessages(dplyr::select(grouped, a, b))
  expect_error(rkmeans(selected, 2), "`team`.*ungroup", class = "rkmeans_error_data")
  expect_identical(predict(rkmeans(six_rows, six_rows[c(1L, 6L), ]), grouped), rep(1:2, each = 3L))
})

test_that("tables of every kind get the names and labels of kmeans()", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  nested <- six_rows
  nested$both <- cbind(u = six, w = -six)
  nested$plain <- unname(nested$both)
  nested$inner <- data.frame(p = six, q = six^2)
  inputs <- list(
    six, 1:6, setNames(six, letters[1:6]), tapply(six, letters[1:6], sum), ts(six), ts(six_rows),
    data.frame(a = as.integer(six), b = six > 5), cbind(six > 5, six > 3, six > 1), six_rows[6:1, ], USArrests, nested,
    dplyr::mutate(dplyr::as_tibble(six_rows), a = scale(a)), dplyr::rowwise(six_rows),
    data.table::as.data.table(six_rows)
  )
  for (x in inputs) expect_parity(1:2, function(seed) list(x, 2L, algorithm = "Hartigan-Wong"), at_least = 2L)
  # kmeans() fails on these.
  for (x in list(I(as.matrix(six_rows)), table(mtcars$carb, mtcars$gear))) {
    expect_identical(withr::with_seed(1L, rkmeans(x, 2L)), withr::with_seed(1L, rkmeans(unclass(x), 2L)))
  }
})

test_that("users' text stays text", {
  data <- setNames(data.frame(c(six, NA), "a"), c("%s %n {x}", "{stop()}"))
  expect_error(rkmeans(data, 2), "`{stop()}` <character>", fixed = TRUE)
  expect_error(rkmeans(data[1L], 2), "`%s %n {x}`", fixed = TRUE)
  expect_output(print(rkmeans(data[1L], 2, na.rm = TRUE)), "%s %n {x}", fixed = TRUE)
})

test_that("errors name the user's call", {
  wrapper <- function() rkmeans(letters, 2)
  expect_identical(conditionCall(expect_error(wrapper())), quote(rkmeans(letters, 2)))
  expect_identical(conditionCall(expect_error(predict(rkmeans(six, 0), six))), quote(rkmeans(six, 0)))
  fit <- rkmeans(six, 2)
  expect_identical(conditionCall(expect_error(predict(fit, "a"))), quote(predict(fit, "a")))
})
