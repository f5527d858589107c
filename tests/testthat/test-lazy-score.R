expect_scores <- function(fit, table, x) {
  scored <- augment(fit, newdata = table)
  expect_true(is_lazy(scored))
  scored <- dplyr::collect(scored)
  expect_named(scored, c(names(x), ".cluster", ".distance"))
  scored <- scored[order(scored$id), ]
  expected <- suppressWarnings(suppressMessages(augment(fit, newdata = x)))
  expect_identical(scored$.cluster, as.integer(expected$.cluster))
  expect_equal(scored$.distance, expected$.distance, tolerance = 1e-9)
}

for (engine in lazy_engines) {
  test_that(paste(engine, "scores as predict() does, under every distance"), {
    x <- awkward_table()
    x[40L, 2:4] <- 0
    x$a[41L] <- -1
    table <- local_lazy(x, engine)
    for (distance in distances) {
      scale <- !distance %in% distribution_distances
      expect_scores(rkmeans(x[2:4], 4, distance = distance, scale = scale, na.rm = TRUE), table, x)
    }
    expect_scores(rkmeans(x[2:4], 2, distance = "cosine", na.rm = TRUE), table, x)
    expect_scores(rkmeans(x[c("month", "flag")], 1), table, x)
  })

  test_that(paste(engine, "scores formulas and factors, and gives a level never seen no label"), {
    x <- awkward_table()
    seen <- x[x$kind != "50% ?" & x$month != 3, ]
    cutoff <- 1 / 3
    formulas <- list(
      ~ . - id, ~ factor(month) + factor(flag) + scale(select), ~ ordered(month, levels = 12:1) + I(kind == "O'Brien"),
      ~ log(a - 1) + sqrt(a - cutoff) + I(select / (month - 1)) + I(-select^2 / 99) + I((a - 2)^-0.5) + exp(-a),
      ~ pmin(select, 20) + ifelse(is.na(select) | !flag & month >= 6, 0, log10(month)) + log1p(abs(a)),
      ~ pmin(select / (month - 1), 30) + pmax(log(month - 1), -1) + I(1 / (1 + exp(99 * month))),
      ~ pmin((month - 2)^-2, 5) + a,
      ~ month + is.na(a) + is.na((month - 1) / (month - 1)), ~ month + pmin(a, 2) + I(a > 1)
    )
    table <- local_lazy(x, engine)
    for (columns in formulas) {
      fit <- suppressWarnings(suppressMessages(rkmeans(seen, 3, columns = columns, na.rm = TRUE)))
      expect_scores(fit, table, x)
    }
  })

  test_that(paste(engine, "keeps all digits, and gives a tie to the lowest label"), {
    steps <- 1 + (0:8) * .Machine$double.eps
    for (v in list(steps, 0:8, 1.7e12 + 0:8 / 4, 0:8 * 2^520, 0:8 * 2^-570)) {
      x <- data.frame(id = 1:9, v = as.double(v))
      expect_scores(suppressWarnings(rkmeans(x[c(7L, 3L), "v", drop = FALSE], 2)), local_lazy(x, engine), x)
    }
  })

  test_that(paste("what", engine, "has scored can be queried further, and scored again"), {
    x <- awkward_table()
    table <- local_lazy(x, engine)
    fit <- rkmeans(x[3:4], 3, na.rm = TRUE, scale = TRUE)
    scored <- augment(fit, dplyr::group_by(dplyr::filter(table, id > 100), month))
    expect_identical(dplyr::group_vars(scored), "month")
    second <- dplyr::filter(dplyr::ungroup(augment(fit, newdata = scored)), .cluster == 2L)
    expect_setequal(dplyr::collect(second)$id, 100L + which(fit$cluster[-(1:100)] == 2L))
    sorted <- dplyr::collect(augment(fit, newdata = dplyr::arrange(table, dplyr::desc(id))))
    expect_identical(sorted$id, 300:1)
    expect_identical(nrow(dplyr::collect(augment(fit, newdata = dplyr::filter(table, id < 0)))), 0L)
    named <- name_clusters(fit, c("it's", "b", "c"))
    found <- dplyr::collect(augment(named, newdata = table))
    expect_identical(found$.cluster[order(found$id)], c("it's", "b", "c")[fit$cluster])
  })

  test_that(paste("what", engine, "cannot compute is refused by name"), {
    x <- awkward_table()
    table <- local_lazy(x, engine)
    halve <- function(x) x / 2
    refused <- list(halve = ~ halve(month), cut = ~ cut(month, c(0, 6, 12)), poly = ~ poly(month, 2))
    for (name in names(refused)) {
      fit <- rkmeans(x, 2, columns = refused[[name]])
      expect_error(augment(fit, newdata = table), paste0("no translation for `", name, "()`"), fixed = TRUE)
    }
    expect_error(augment(rkmeans(x[3:4], 2, na.rm = "cells"), newdata = table), "no translation.*cells")
    expect_error(augment(rkmeans(x["month"], 2, trim = 0.1), table), "`size` or `trim`")
    expect_scores(rkmeans(x["month"], 2, size = "equal"), table, x)
    expect_error(augment(rkmeans(six_rows, 2), newdata = table), "`b`", class = "rkmeans_error_columns")
  })
}

for (engine in lazy_engines) {
  test_that(paste(engine, "says when it converts the units of the rows"), {
    x <- cbind(id = 1:50, USArrests)
    fit <- rkmeans(scale(USArrests), 3)
    expect_message(expect_scores(fit, local_lazy(x, engine), `row.names<-`(x, NULL)), class = "rkmeans_message_units")
  })

  test_that(paste(engine, "scores dates, times and its own factors"), {
    x <- data.frame(id = 1:60, day = as.Date("1969-12-01") + 1:60, time = .POSIXct(1.7e9 + (60:1)^2 / 4, "UTC"))
    x$kind <- factor(x$id %% 3L, 2:0, c("z", "y", "x"))
    expect_scores(rkmeans(x, 4, columns = ~ . - id, scale = TRUE), local_lazy(x, engine), x)
  })
}
