mixed_table <- function(n = 120L) {
  set.seed(1)
  data.frame(
    id = paste0("p", seq_len(n)), income = stats::rlnorm(n), region = sample(c("north", "south", "east"), n, TRUE),
    plan = factor(sample(c("b", "a"), n, TRUE, c(0.7, 0.3)), c("unused", "b", "a")),
    grade = ordered(sample(c("low", "high"), n, TRUE), c("low", "middle", "high")),
    joined = as.Date("2020-01-01") + sample(900L, n), wait = as.difftime(stats::runif(n), units = "hours")
  )
}

indicators <- function(values, levels) {
  ones <- outer(as.character(values), levels, `==`)
  ones / sqrt(1 - sum(colMeans(ones)^2))
}

test_that("a mixed table equals its encoding by hand", {
  d <- mixed_table()
  by_hand <- cbind(
    indicators(d$region, c("east", "north", "south")), sqrt(3) * indicators(d$plan, c("b", "a")),
    scale(cbind(as.integer(d$grade), d$joined, d$wait, log(d$income)))
  )
  expect_message(
    fit <- rkmeans(d, d[1:3, ], columns = ~ . - id - income + log(income), column_weights = c(plan = 3)),
    class = "rkmeans_message_scaled"
  )
  expected <- stats::kmeans(by_hand, by_hand[1:3, ])
  expect_identical(fit$cluster, unname(expected$cluster))
  expect_equal(fit[c("withinss", "totss")], expected[c("withinss", "totss")])
  expect_equal(unname(fit$centers[, "plan_a"]), as.vector(tapply(d$plan == "a", fit$cluster, mean)))
  expect_identical(expect_silent(predict(fit, d[-1L])), fit$cluster)
  expect_identical(predict(fit, fit$centers), stats::setNames(1:3, 1:3))

  shown <- tidy(fit)
  counts <- table(fit$cluster, d$region)
  expect_identical(as.character(shown$region), colnames(counts)[max.col(counts, "first")])
  expect_equal(shown$region_share, unname(apply(counts, 1L, max) / rowSums(counts)))
  expect_s3_class(shown$joined, "Date")
  expect_output(print(fit), "[ab] \\([0-9]+%\\)")
  expect_equal(sum(expect_silent(augment(fit, d))$.distance^2), fit$tot.withinss)
  expect_equal(rsilhouette(fit, d)[, 3L], rsilhouette(fit$cluster, by_hand)[, 3L])
})

test_that("plain numbers are selected without any encoding or scaling", {
  same <- function(x, columns) expect_identical(rkmeans(x, iris[c(1L, 150L), ], columns = columns)$size, expected)
  expected <- rkmeans(iris[3:4], iris[c(1L, 150L), ])$size
  same(iris, c("Petal.Length", "Petal.Width"))
  same(iris, ~ . - Species - Sepal.Length - Sepal.Width)
  same(as.matrix(iris[1:4]), ~ Petal.Length + Petal.Width)
  same(as.matrix(iris[1:4]), c("Petal.Length", "Petal.Width"))
})

test_that("new rows are read by their text and units, and an unseen level is a missing cell", {
  d <- mixed_table()
  fit <- rkmeans(d, 3L, columns = ~ . - id, scale = TRUE)
  other <-
    transform(d, region = factor(paste0(" ", region)), plan = as.character(plan), grade = factor(as.character(grade)))
  units(other$wait) <- "mins"
  expect_equal(predict(fit, other, type = "distance"), predict(fit, d, type = "distance"))

  strange <- transform(d[1:2, ], region = c("west", region[[2L]]))
  expect_message(labels <- predict(fit, strange), '"west"', class = "rkmeans_message_new_level")
  expect_identical(unname(labels), c(NA, fit$cluster[[2L]]))
  tolerant <- rkmeans(d, 3L, columns = ~ . - id, scale = TRUE, na.rm = "cells")
  expect_identical(
    suppressMessages(predict(tolerant, strange[1L, ], type = "distance")),
    predict(tolerant, transform(d[1L, ], region = NA), type = "distance")
  )
  expect_error(predict(fit, d[-3L]), "lacks 1 column: `region`")
  expect_error(predict(fit, transform(d, joined = "2020-01-01")), "`joined` in `newdata` must hold dates")
})

test_that("many levels are stored sparsely, with the result of dense indicators", {
  skip_if_not_installed("Matrix")
  set.seed(2)
  d <- data.frame(a = stats::rnorm(900L, 50), b = rep(0:1, 450L), shop = sprintf("s%03d", sample(rep(1:150, 6L))))
  start <- d[1:4, ]
  d$shop[5:40] <- NA
  d$a[30:90] <- NA
  ones <- `colnames<-`(outer(d$shop, sort(unique(d$shop)), `==`), paste0("shop_", sort(unique(d$shop))))
  dense <- cbind(a = d$a, b = d$b, ones)
  for (na.rm in list(TRUE, "cells")) {
    fit <- rkmeans(d, start, algorithm = "Lloyd", columns = ~., scale = FALSE, na.rm = na.rm)
    expect_true(fit$details$encoding$sparse)
    expect_equal(fit[1:9], rkmeans(dense, dense[1:4, ], algorithm = "Lloyd", na.rm = na.rm)[1:9], tolerance = 1e-10)
    expect_identical(predict(fit, d), fit$cluster)
  }
  expect_equal(rkmeans(stats::na.omit(d), 1L, columns = ~., scale = TRUE)$totss / 814, 3, tolerance = 0.01)
})

test_that("a saved fit holds no environment, and labels one row in a fresh R", {
  d <- mixed_table()
  fit <- local({
    ballast <- stats::runif(1e5)
    cutoff <- 2
    clip <- function(values) pmin(values, cutoff)
    rkmeans(d, 3L, columns = ~ region + plan + clip(income) + poly(as.numeric(wait), 2), scale = TRUE)
  })
  expect_lt(length(serialize(fit, NULL)), 1e5)
  row <- transform(d[7L, ], region = factor(region, c("south", "north", "east")), plan = factor(plan, c("a", "b")))
  path <- withr::local_tempfile()
  saveRDS(list(fit, row), path)
  output <- run_fresh_r(cat(do.call(predict, readRDS(Sys.getenv("SAVED")))), c(SAVED = path))
  expect_identical(output, format(fit$cluster[[7L]]))
})

test_that("awkward column names stay text", {
  d <- stats::setNames(mixed_table()[2:4], c("my {income}", "re`gion %s", "a + b"))
  fit <- rkmeans(d, d[1:3, ], columns = names(d), scale = TRUE, column_weights = c(`a + b` = 2))
  expect_identical(rkmeans(d, d[1:3, ], columns = ~., scale = TRUE, column_weights = c(`a + b` = 2)), fit)
  expect_true(all(names(d) %in% names(tidy(fit))))
  expect_identical(predict(fit, rev(d)), fit$cluster)
  expect_named(tidy(rkmeans(d, 2L, columns = ~ log(`my {income}`)))[1L], "log(`my {income}`)")
})

test_that("what cannot be encoded is refused by name", {
  d <- mixed_table()
  refuses <- function(pattern, ...) expect_error(rkmeans(d, 2L, scale = TRUE, ...), pattern, class = "rkmeans_error")
  refuses("select them with `columns`")
  refuses("`id` has 120 levels in 120 rows", columns = ~.)
  refuses("`idd`, which `x` lacks", columns = ~ . - idd)
  refuses("`wage`, which `x` lacks", columns = ~ log(wage))
  refuses("`wage`, which `x` lacks", columns = c("income", "wage"))
  refuses("`rank\\(income\\)` depends on the other rows", columns = ~ rank(income))
  refuses("no interactions", columns = ~ income:plan)
  refuses("one-sided formula", columns = income ~ plan)
  refuses("could not be computed", columns = ~ log(region))
  refuses("`regoin`, which is not clustered on", columns = ~ income + region, column_weights = c(regoin = 2))
  refuses("positive numbers", columns = ~ income + region, column_weights = c(region = 0))
  d$region[[5L]] <- ""
  refuses("Column `region`: 1 value, the first in row 5", columns = ~ income + region)
})

test_that("a column of weight 2 counts as two copies", {
  for (distance in c("euclidean", "manhattan", "cosine")) {
    fit <- rkmeans(iris[1:4], iris[c(1L, 60L, 120L), 1:4], column_weights = c(Sepal.Width = 2), distance = distance)
    twice <- as.matrix(iris[c(1:4, 2L)])
    expect_equal(
      fit[c("cluster", "withinss")],
      rkmeans(twice, twice[c(1L, 60L, 120L), ], distance = distance)[c("cluster", "withinss")]
    )
  }
})

test_that("a call reads a factor's codes as the fit saw them, whatever levels the new rows have", {
  set.seed(1)
  fit <- rkmeans(iris, 3, columns = ~ as.integer(Species) + Sepal.Width)
  expected <- predict(fit, iris[150L, ], type = "distance")
  expect_identical(predict(fit, droplevels(iris[150L, ]), type = "distance"), expected)
  expect_identical(predict(fit, transform(iris[150L, ], Species = "virginica"), type = "distance"), expected)
})

test_that("filling in, capping and a bare power are refused in a formula", {
  x <- data.frame(v = replace(sin(1:100), c(5L, 9L), c(NA, 50)), u = cos(1:100))
  expect_error(rkmeans(x, 2, columns = ~ ifelse(is.na(v), median(v, na.rm = TRUE), v) + u), "other rows")
  expect_error(rkmeans(x, 2, columns = ~ pmin(v, quantile(v, 0.99, na.rm = TRUE)), na.rm = TRUE), "other rows")
  expect_error(rkmeans(x, 2, columns = ~ u^2), "I(a^2)", fixed = TRUE)
  expect_no_error(rkmeans(x, 2, columns = ~ I(u^2)))
})

test_that("a fit of dates and ranks takes its own centres", {
  set.seed(1)
  x <- data.frame(day = as.Date("2020-01-01") + 1:60, grade = ordered(rep(c("a", "b", "c"), 20L)), v = rnorm(60L))
  fit <- rkmeans(x, 3, columns = ~., scale = TRUE)
  expect_identical(rkmeans(x, fit$centers, columns = ~., scale = TRUE)$cluster, fit$cluster)
  expect_identical(expect_silent(reorder(reorder(fit), by = fit))$cluster, fit$cluster)
  expect_identical(unname(predict(fit, fit$centers)), 1:3)
})

test_that("numbers that were read as text are remarked on, however few their values", {
  x <- data.frame(a = rep(c("1,5", "2,5", "3,25", "4,75"), 25L), b = sin(1:100))
  expect_message(rkmeans(x, 2, columns = ~., scale = TRUE), class = "rkmeans_message_text_levels")
})
