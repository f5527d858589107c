expect_lazy_fit <- function(table, x, centers, ..., weights = NULL, memory = 250e6) {
  lazy <- suppressMessages(rkmeans_shards(table, centers, ..., weights = weights, memory = memory))
  if (!is.null(weights)) {
    weights <- x[[weights]]
    x$w <- NULL
  }
  whole <- suppressMessages(rkmeans(x, centers, algorithm = "Lloyd", ..., weights = weights))
  expect_identical(parity_breaks(lazy, replace(whole, "cluster", list(NULL))), character())
}

for (engine in lazy_engines) {
  test_that(paste("from given centres, a fit in", engine, "is that of Lloyd in memory"), {
    set.seed(1)
    x <- as.data.frame(abs(blobs(12000L, 3L, 4L, spread = 3)))
    x$V3 <- x$V3 + 1e3
    table <- local_lazy(x, engine)
    expect_lazy_fit(table, x, x[1:4, ], scale = TRUE)
    expect_lazy_fit(table, x, x[1L, ])
    suppressWarnings(expect_lazy_fit(table, x, x[1:4, ], iter.max = 2L, memory = 0))
    suppressWarnings(expect_lazy_fit(table, x, rbind(x[1:2, ], 5e3, 6e3), iter.max = 3L))
  })

  test_that(paste("distances, weights and missing values act in", engine, "as in memory"), {
    set.seed(1)
    x <- as.data.frame(abs(blobs(6000L, 3L, 3L, spread = 4)))
    x[1L, ] <- 0
    x[2:3, 1L] <- c(NA, -Inf)
    x$w <- c(1, 1, 1, NA, 0, NaN, stats::rpois(5994L, 2))
    table <- local_lazy(x, engine)
    for (distance in c("euclidean", "cosine", "mahalanobis", "hellinger", "kl")) {
      scale <- distance %in% c("euclidean", "mahalanobis")
      expect_lazy_fit(table, x, x[11:13, 1:3], distance = distance, weights = "w", na.rm = TRUE, scale = scale)
    }
    expect_error(rkmeans_shards(table, 2, columns = c("V1", "V2")), "`V1`", class = "rkmeans_error_missing")
    expect_error(rkmeans_shards(table, 2, columns = ~ V2 + V3, distance = "kl"), "cannot measure 1 row")
    expect_error(rkmeans_shards(dplyr::mutate(table, w = -w), 2, weights = "w", na.rm = TRUE), "not negative")
  })

  test_that(paste("formulas and factors act in", engine, "as in memory"), {
    x <- awkward_table()
    table <- local_lazy(x, engine)
    for (columns in list(~ . - id - month, ~ log(a) + I(select / month) + factor(month) + factor(select > 9))) {
      start <- suppressMessages(rkmeans(x, 3, columns = columns, na.rm = TRUE))$centers + 0.1
      expect_lazy_fit(table, x, start, columns = columns, na.rm = TRUE)
    }
    expect_error(rkmeans_shards(table, 2), "`kind`", class = "rkmeans_error_data")
    expect_error(rkmeans_shards(table, 2, columns = ~ a + factor(id)), class = "rkmeans_error_identifier")
    expect_error(rkmeans_shards(table, 2, columns = "month", weights = "kind"), "column of numbers")
    expect_error(rkmeans_shards(table, 2, columns = "month", labels = TRUE), class = "rkmeans_error_combination")
    expect_error(rkmeans_shards(dplyr::filter(table, id < 0), 2, columns = "a"), "no rows")
    expect_error(rkmeans_shards(dplyr::group_by(table, month), 2, columns = ~ . - kind), "ungroup")
  })

  test_that(paste("levels are found in", engine, "as in memory, whatever their type"), {
    x <- awkward_table()
    x[c("shop", "rate", "late")] <- list(100000L * (x$id %% 3L), 0.1 * (x$id %% 4L), replace(x$flag, x$id > 4L, NA))
    if (engine == "SQLite") x$late <- as.integer(x$late)
    table <- local_lazy(x, engine)
    formulas <- list(
      ~ a + factor(shop) + factor(rate), ~ a + factor(late), ~ a + factor(month, levels = 1:4),
      ~ a + ordered(month, levels = 12:1)
    )
    for (columns in formulas) {
      start <- suppressMessages(rkmeans(x, 2, columns = columns, na.rm = TRUE))$centers + 0.1
      expect_lazy_fit(table, x, start, columns = columns, na.rm = TRUE)
    }
    expect_error(rkmeans_shards(table, 2, columns = ~ ordered(month)), "would have to learn")
  })

  test_that(paste("a fit in", engine, "finds small groups, and follows the seed"), {
    set.seed(1)
    groups <- c(sample.int(7L, 59997L, TRUE), 8L, 8L, 8L)
    x <- as.data.frame(cbind(c(1:7, 60) * 30, c(0, 50))[groups, ] + stats::rnorm(120000L))
    table <- local_lazy(x, engine)
    fits <- replicate(2L, withr::with_seed(1L, rkmeans_shards(table, 8)), simplify = FALSE)
    expect_null(fits[[1L]]$cluster)
    expect_identical(split_of(predict(fits[[1L]], x)), split_of(groups))
    expect_equal(fits[[2L]], fits[[1L]])
    few <- local_lazy(data.frame(v = c(rep(0.1, 20000L), 0.2, 0.7)), engine)
    expect_error(rkmeans_shards(few, 4), "3 distinct rows")
  })

  test_that(paste("fits in memory collect from", engine, "only the columns that they need"), {
    x <- awkward_table()
    table <- local_lazy(x, engine)
    rows <- collect_lazy(table)
    collected <- character()
    collect <- dplyr::collect
    local_mocked_bindings(.package = "dplyr", collect = function(x, ...) {
      collected <<- union(collected, lazy_names(x))
      collect(x, ...)
    })
    fits <- lapply(list(table, rows), function(data) {
      withr::with_seed(1L, rkmeans(data, 3, columns = ~ log(select) + month, na.rm = TRUE))
    })
    expect_identical(fits[[1L]], fits[[2L]])
    expect_identical(predict(fits[[1L]], table), predict(fits[[1L]], rows))
    expect_identical(choose_k(table, 1:3, columns = c("month", "select"), na.rm = TRUE)$k, 1:3)
    expect_length(predict(rkmeans(rows["month"], 2), table), 300L)
    expect_setequal(collected, c("select", "month"))
    expect_identical(cluster_profile(fits[[1L]], table), cluster_profile(fits[[1L]], rows))
    expect_error(rkmeans(table, 2), "`kind`", class = "rkmeans_error_data")
    expect_error(rkmeans(table, 2, columns = ~ . - nothing), "`nothing`")
  })
}

for (engine in setdiff(lazy_engines, "Arrow")) {
  test_that(paste(engine, "sends back only sums and a tenth of the rows, in a few queries"), {
    set.seed(1)
    table <- local_lazy(as.data.frame(blobs(1e5L, 2L, 6L, spread = 3)), engine)
    heights <- integer()
    result <- sql_result
    local_mocked_bindings(sql_result = function(...) {
      found <- result(...)
      heights <<- c(heights, nrow(found))
      found
    })
    expect_identical(sum(rkmeans_shards(table, 6)$size), 100000L)
    expect_lte(max(heights), 10001L)
    expect_lte(length(heights), 12L)
    expect_error(rkmeans_shards(table, 2, columns = ~ V1 + cos(V2)), "`cos(V2)` cannot be computed", fixed = TRUE)
    expect_error(rkmeans_shards(table, 601), class = "rkmeans_error_limit")
  })

  test_that(paste("one value, level or weight that changes in", engine, "after the survey is an error"), {
    x <- data.frame(a = rep(c(1, 50), 300L), kind = rep(c("p", "q", "r"), 200L), w = 2)
    table <- local_lazy(x, engine)
    survey <- survey_query
    for (change in list(list(a = 2), list(kind = "q"), list(w = 1))) {
      before <- x
      before[1L, names(change)] <- change
      before <- local_lazy(before, engine)
      local_mocked_bindings(survey_query = function(database, job) {
        survey(c(as_database(before), database["first"]), job)
      })
      fit <- function(table) rkmeans_shards(table, 2, columns = c("a", "kind"), weights = "w", scale = FALSE)
      expect_error(fit(table), class = "rkmeans_error_changed")
      expect_identical(fit(before)$size, c(300L, 300L))
    }
  })

  test_that(paste("no rounding or overflow in", engine, "is taken for a change"), {
    counts <- rep(c(1, 2), 15000L)
    extremes <- list(1e15 + counts, 8e307 * counts, 1e-300 * counts, 0.1 * counts - 0.15, ifelse(counts > 1, 1e16, 0.1))
    for (values in extremes) {
      table <- local_lazy(data.frame(values, zero = 0), engine)
      fit <- suppressWarnings(suppressMessages(rkmeans_shards(table, 2)), classes = "rkmeans_warning_overflow")
      expect_identical(fit$size, c(15000L, 15000L))
    }
  })
}

test_that("text in a column of SQLite is missing, and a computed column gets its type from any row", {
  skip_if_not("SQLite" %in% lazy_engines)
  table <- local_lazy(data.frame(id = 1:300, a = 1:300 / 7), "SQLite")
  DBI::dbExecute(dbplyr::remote_con(table), "UPDATE `the rows` SET a = 'NA' WHERE rowid = 200")
  expect_error(rkmeans_shards(table, 2), "`a`: 1 value", class = "rkmeans_error_missing")
  late <- dplyr::mutate(dplyr::arrange(table, id), kind = ifelse(id > 250L, ifelse(id > 270L, "b", "a"), NA))
  expect_identical(sort(rkmeans_shards(late, 2, columns = "kind", na.rm = TRUE)$size), c(20L, 30L))
})

test_that("a query with a random column is an error, and a failing one keeps its cause", {
  skip_if_not("DuckDB" %in% lazy_engines)
  table <- local_lazy(data.frame(a = 1:20000 / 2e4), "DuckDB")
  DBI::dbGetQuery(dbplyr::remote_con(table), "SELECT SETSEED(0.5)")
  random <- dplyr::mutate(table, b = dplyr::sql("RANDOM()"))
  # Groups that lie apart, and a table that the first sample takes whole, are done in one pass.
  for (query in list(random, dplyr::mutate(random, a = 50 * round(2 * a)), dplyr::filter(random, a < 0.1))) {
    expect_error(rkmeans_shards(query, 3), "rows changed", class = "rkmeans_error_changed")
  }
  failing <- dplyr::mutate(table, b = dplyr::sql("LN(a - 0.5)"))
  error <- expect_error(rkmeans_shards(failing, 3), class = "rkmeans_error_engine")
  expect_s3_class(error$parent, "error")
})
