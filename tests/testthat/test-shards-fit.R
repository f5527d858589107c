expect_fit_in_memory <- function(x, heights, centers, ...) {
  sharded <- rkmeans_shards(cut_into(x, heights), centers, ...)
  expect_identical(parity_breaks(sharded, rkmeans(x, centers, algorithm = "Lloyd", ...)), character())
}

test_that("from the same centres, the fit is that of Lloyd in memory", {
  for (seed in 1:10) {
    set.seed(seed)
    x <- blobs(3000L, seed, 6L, spread = 2) %*% diag(seq_len(seed), seed)
    centers <- x[seq_len(seed + 1L), , drop = FALSE]
    expect_fit_in_memory(x, c(1L, 1200L, 0L, 1799L), centers, scale = seed %% 2L == 0L)
    suppressWarnings(expect_fit_in_memory(x, c(1500L, 1500L), centers, iter.max = 2L))
  }
  expect_fit_in_memory(USArrests, c(20L, 30L), USArrests[1:3, 4:1])
  expect_fit_in_memory(USArrests, c(20L, 30L), USArrests[1L, ])
})

test_that("empty clusters are refilled as in memory", {
  set.seed(1)
  x <- blobs(900L, 3L, 4L)
  centers <- rbind(x[1:3, ], 100, 200, 300)
  expect_message(rkmeans_shards(cut_into(x, c(400L, 500L)), centers), class = "rkmeans_message_empty_cluster")
  suppressMessages(expect_fit_in_memory(x, c(400L, 500L), centers))
  suppressMessages(suppressWarnings(expect_fit_in_memory(x, c(400L, 500L), centers, iter.max = 1L)))
})

test_that("huge offsets and extreme sizes keep their digits", {
  fit <- rkmeans_shards(rep(list(1.7e12 + rep(six, 5000L) + 0.25), 2L), 1.7e12 + c(0, 10))
  expect_equal(c(fit$centers - 1.7e12, fit$tot.withinss), c(2.25, 12.25, 40000))
  for (size in c(1e155, 1e-170)) {
    for (scale in c(FALSE, TRUE)) {
      fit <- suppressWarnings(rkmeans_shards(list(six[1:2] * size, six[3:6] * size), 2, scale = scale))
      expect_identical(split_of(fit$cluster), "111222")
    }
  }
})

test_that("na.rm labels incomplete rows NA, even a whole shard of them", {
  x <- as.matrix(airquality[1:4])
  rownames(x) <- NULL
  centers <- x[c(1L, 30L, 62L), ]
  expect_fit_in_memory(x, c(4L, 2L, 147L), centers, na.rm = TRUE, scale = TRUE)
  expect_error(rkmeans_shards(cut_into(x, c(4L, 149L)), 3), "shard 2.*Ozone", class = "rkmeans_error_missing")
  expect_error(rkmeans_shards(list(x[5:6, ]), 1, na.rm = TRUE), "No shard has any complete rows")
})

test_that("columns are matched by name, and empty shards are passed over", {
  plain <- rkmeans_shards(cut_into(six_rows, c(3L, 3L)), six_rows[c(1L, 6L), ], scale = TRUE)
  header_only <- data.frame(a = character(), b = character())
  shards <- list(NULL, six_rows[1:3, ], header_only, as.matrix(six_rows[2:1])[4:6, ])
  expect_identical(rkmeans_shards(shards, six_rows[c(1L, 6L), ], scale = TRUE), plain)
  mixed <- list(unname(as.matrix(six_rows)), six_rows, six_rows[2:1])
  expect_identical(rkmeans_shards(mixed, six_rows[c(1L, 6L), ])$tot.withinss, 24)
})

test_that("sparse shards give the fit of dense ones", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- sparse_topics(600L, 40L, 4L)
  for (scale in c(FALSE, TRUE)) {
    shards <- list(x[1:200, ], as.matrix(x[201:300, ]), x[301:600, ])
    dense <- rkmeans(as.matrix(x), as.matrix(x[1:4, ]), algorithm = "Lloyd", scale = scale)
    sharded <- rkmeans_shards(shards, x[1:4, ], scale = scale)
    expect_identical(parity_breaks(sharded, dense), character())
    expect_identical(predict(sharded, x), dense$cluster)
  }
})

test_that("seeding finds well-separated groups, however they are spread over the shards", {
  for (seed in 1:20) {
    set.seed(seed)
    groups <- sort(sample.int(30L, 2000L, replace = TRUE, prob = 1:30 + 10))
    x <- matrix(stats::rnorm(300L, sd = 20), 30L)[groups, ] + stats::rnorm(20000L)
    fit <- rkmeans_shards(cut_into(x, c(100L, 900L, 1000L)), 30)
    expect_identical(split_of(fit$cluster), split_of(groups))
  }
})

test_that("seeding copes with equal rows, and says when there are too few", {
  shards <- list(rep(c(0, 1000), 500L), c(1, 2, 2, 1000), 3)
  expect_identical(rkmeans_shards(shards, 5)$tot.withinss, 0)
  expect_identical(rkmeans_shards(shards, 1)$betweenss, 0)
  expect_error(rkmeans_shards(shards, 6), "6 clusters.*5 distinct rows", class = "rkmeans_error_too_few_rows")
})

test_that("a fit without labels is otherwise whole", {
  shards <- cut_into(iris[1:4], c(70L, 80L))
  whole <- rkmeans_shards(shards, iris[c(1L, 51L, 101L), 1:4])
  fit <- rkmeans_shards(shards, iris[c(1L, 51L, 101L), 1:4], labels = FALSE)
  expect_null(fit$cluster)
  expect_identical(fit[-1L], whole[-1L])
  expect_identical(predict(fit, iris), whole$cluster)
  expect_output(print(fit), "3 clusters")
  expect_identical(tidy(fit)$size, whole$size)
  expect_error(fitted(fit), class = "rkmeans_error_no_labels")
})

test_that("a bad shard is named, before later ones are read", {
  path <- withr::local_tempfile()
  saveRDS(six_rows, path)
  read <- function(path) if (path == "later") stop("Too late.") else suppressWarnings(readRDS(path))
  expect_error(rkmeans_shards(c(path, "no %s", "later"), 2, read), 'shard 2 ("no %s"): `read` failed', fixed = TRUE)
  misfits <- list(lacks = six_rows[1L], extra = cbind(six_rows, c = 1), text = data.frame(a = "x", b = 1), bare = six)
  for (name in names(misfits)) {
    error <- expect_error(rkmeans_shards(c(list(six_rows), misfits[name]), 2), class = "rkmeans_error_shard")
    expect_match(conditionMessage(error), paste0('shard 2 ("', name, '")'), fixed = TRUE)
  }
  calls <- 0L
  shrinking <- function(x) utils::head(x, 7L - (calls <<- calls + 1L))
  expect_error(rkmeans_shards(list(six), 2, shrinking), "6 rows at first, and then 5")
  expect_error(rkmeans_shards(path, 2), "read = readRDS")
  expect_error(rkmeans_shards(six_rows, 2), "one table")
  expect_error(rkmeans_shards(list(six), 2, cluster = 2), "`cluster` must be")
})

test_that("only one shard is held at a time", {
  alive <- 0L
  most <- 0L
  read <- function(seed) {
    gc()
    most <<- max(most, alive <<- alive + 1L)
    tracker <- new.env()
    reg.finalizer(tracker, function(tracker) alive <<- alive - 1L)
    structure(matrix(six + seed), tracker = tracker)
  }
  rkmeans_shards(1:3, c(2, 12), read)
  expect_identical(most, 1L)
})

test_that("every distance that has means gives the fit of Lloyd in memory, and the others are refused", {
  set.seed(1)
  x <- abs(blobs(9000L, 4L, 5L, spread = 2))
  x[c(5L, 7000L), ] <- 0
  for (distance in c("cosine", "mahalanobis", "hellinger", "kl")) {
    expect_fit_in_memory(x, c(1L, 5000L, 3999L), x[11:15, ], distance = distance, na.rm = TRUE)
    fit <- rkmeans_shards(cut_into(x, c(4000L, 5000L)), 5, distance = distance, na.rm = TRUE)
    expect_identical(predict(fit, x), fit$cluster)
  }
  expect_fit_in_memory(x, c(4000L, 5000L), x[11:15, ], distance = "mahalanobis", scale = TRUE)
  expect_fit_in_memory(x, c(4000L, 5000L), x[11:15, ], distance = "cosine", scale = TRUE)
  expect_error(rkmeans_shards(list(x[8:20, ], x), 2, distance = "kl"), "shard 2.*cannot measure 2 rows")
  expect_error(rkmeans_shards(list(x), 2, distance = "manhattan"), "manhattan", class = "rkmeans_error_combination")
  expect_error(rkmeans_shards(list(x), 2, distance = "kl", scale = TRUE), class = "rkmeans_error_combination")
})

test_that("a column of weights acts as weights do in memory, even where a whole shard has none", {
  set.seed(1)
  x <- as.data.frame(blobs(6000L, 3L, 4L, spread = 2))
  w <- c(rep(0, 10L), stats::rpois(2990L, 2), 1e6 * stats::runif(2999L), NA)
  for (distance in c("euclidean", "mahalanobis")) {
    for (data in list(cbind(w, x), as.matrix(cbind(x, w)))) {
      shards <- cut_into(data, c(10L, 2990L, 3000L))
      sharded <- rkmeans_shards(shards, x[1:4, ], weights = "w", scale = TRUE, na.rm = TRUE, distance = distance)
      whole <- rkmeans(x, x[1:4, ], algorithm = "Lloyd", weights = w, scale = TRUE, na.rm = TRUE, distance = distance)
      expect_identical(parity_breaks(sharded, whole), character())
      expect_equal(sharded$details[c("weighted", "mean_weight")], whole$details[c("weighted", "mean_weight")])
    }
  }
  expect_error(rkmeans_shards(shards, 2, weights = "w"), "shard 3.*row 3000 has NA")
  expect_error(rkmeans_shards(shards, 2, weights = "v"), "`v`", class = "rkmeans_error_columns")
  expect_error(rkmeans_shards(shards, 2, weights = w), "the name of a column")
  expect_error(rkmeans_shards(shards[1L], 2, weights = "w"), "must be positive")
})

test_that("columns are prepared as in memory, though each shard has only some levels", {
  set.seed(1)
  n <- 900L
  x <- data.frame(
    id = paste0("r", seq_len(n)), a = stats::rexp(n), day = as.Date("2020-01-01") + sample(99L, n, TRUE),
    kind = rep(c("z", "y ", "x"), each = 300L), month = rep(12:1, each = 75L),
    many = sample(paste0("m", 1:90), n, TRUE), grade = ordered(sample(c("low", "high"), n, TRUE), c("low", "high"))
  )
  x$kind[5L] <- NA
  formulas <- list(~ . - id - many - a + log(a), ~ a + factor(month), ~ a + many, c("month", "a"), ~ kind + grade)
  for (columns in formulas) {
    start <- suppressMessages(rkmeans(x, 3, columns = columns, na.rm = TRUE, effort = 0))$centers + 0.01
    suppressMessages(expect_fit_in_memory(x, c(200L, 0L, 700L), start, columns = columns, na.rm = TRUE))
  }
  shards <- cut_into(x, c(200L, 700L))
  expect_message(fit <- rkmeans_shards(shards, 3, columns = ~ a + many), class = "rkmeans_message_scaled")
  expect_identical(predict(fit, x), fit$cluster)
  weighted <- rkmeans_shards(shards, 2, columns = ~ . - id - kind - many - day - grade, weights = "month")
  expect_identical(colnames(weighted$centers), "a")
  expect_error(rkmeans_shards(shards, 2, columns = ~ a + id), "`id` has 900 levels", class = "rkmeans_error_identifier")
  expect_error(rkmeans_shards(shards, 2, columns = ~ scale(a)), "`scale(a)` would have to learn", fixed = TRUE)
  expect_error(rkmeans_shards(shards, 2, columns = ~ rank(a)), "depends on the other rows")
  expect_error(rkmeans_shards(list(x, x[-2L]), 2, columns = "a"), "shard 2.*`a`")
})

test_that("shards are read a few times, and only twice where memory allows", {
  set.seed(1)
  x <- matrix(stats::runif(3e5), ncol = 3L)
  shards <- cut_into(x, rep(25000L, 4L))
  reads <- function(...) {
    counts <- integer(4L)
    set.seed(2)
    fit <- rkmeans_shards(1:4, read = function(i) {
      counts[[i]] <<- counts[[i]] + 1L
      shards[[i]]
    }, ...)
    list(fit = fit, counts = counts)
  }
  ample <- reads(centers = 12)
  expect_identical(ample$counts, rep(2L, 4L))
  partial <- reads(centers = 12, memory = 2.5e6)
  expect_identical(partial$counts > 2L, c(FALSE, TRUE, TRUE, TRUE))
  expect_identical(partial$fit, ample$fit)
  tight <- reads(centers = 12, memory = 8 * length(x) / 5)
  expect_lte(max(tight$counts), 12L)
  expect_identical(predict(tight$fit, x), tight$fit$cluster)

  given <- reads(centers = x[1:12, ], memory = 1e6)
  expect_identical(parity_breaks(given$fit, rkmeans(x, x[1:12, ], algorithm = "Lloyd")), character())
  expect_lt(reads(centers = x[1:12, ], memory = 1e6, tol = 0.02)$fit$iter, given$fit$iter / 2)
})

test_that("without labels, the sums of squares take no read of their own, and keep their digits", {
  set.seed(1)
  near <- blobs(40000L, 3L, 4L)
  tight <- matrix(stats::rnorm(120000L, sd = 1e-3), ncol = 3L) + rep(1:4, 10000L)
  w <- stats::runif(40000L)
  scatter <- function(x, w) sum(stats::cov.wt(x, w, method = "ML")$cov * diag(3L)) * sum(w)
  for (case in list(list(near, near[1:4, ]), list(near, 4L), list(tight, tight[1:4, ] + 0.01))) {
    x <- case[[1L]]
    shards <- lapply(cut_into(cbind(x, w), rep(10000L, 4L)), `colnames<-`, c("a", "b", "c", "w"))
    reads <- c(0L, 0L)
    fits <- lapply(1:2, function(side) {
      read <- function(i) {
        reads[[side]] <<- reads[[side]] + (i == 4L)
        shards[[i]]
      }
      fit <- \() rkmeans_shards(1:4, unname(case[[2L]]), read, weights = "w", memory = 3e5, labels = side == 1L)
      withr::with_seed(1L, fit())
    })
    expect_identical(reads[[2L]], reads[[1L]] - 1L)
    groups <- c(unname(split(seq_along(w), fits[[1L]]$cluster)), list(seq_along(w)))
    expected <- vapply(groups, \(rows) scatter(x[rows, ], w[rows]), 0)
    expect_equal(c(fits[[2L]]$withinss, fits[[2L]]$totss) / expected, rep(1, 5L), tolerance = 1e-11)
  }
})

test_that("centres that creep a long way come to rest within iter.max", {
  set.seed(1)
  x <- matrix(stats::rnorm(8e5), ncol = 8L)
  fit <- expect_silent(rkmeans_shards(cut_into(x, rep(25000L, 4L)), 10, memory = 8 * length(x) / 5))
  expect_identical(predict(fit, x), fit$cluster)
})

test_that("a shard that changes is named at its second read", {
  changes <- list(rev, function(x) x + 1e-9)
  for (change in changes) {
    calls <- 0L
    read <- function(name) if (name == "b" && (calls <<- calls + 1L) > 1L) change(six) else six
    error <- expect_error(rkmeans_shards(c("a", "b"), 2, read), class = "rkmeans_error_changed")
    expect_match(conditionMessage(error), '^In shard 2 \\("b"\\): `read` gave other values')
    expect_identical(calls, 2L)
  }
})

test_that("an error from a later read names only its own shard, and keeps its cause and the user's call", {
  calls <- 0L
  gone <- errorCondition("Gone.", class = "gone")
  read <- function(i) if (i == 2L && (calls <<- calls + 1L) == 3L) stop(gone) else six
  error <- expect_error(rkmeans_shards(1:2, 2, read, memory = 0), class = "rkmeans_error_read")
  expect_identical(conditionMessage(error), "In shard 2: `read` failed: Gone.")
  expect_s3_class(error$parent, "gone")
  expect_identical(conditionCall(error)[[1L]], quote(rkmeans_shards))
  expect_identical(conditionCall(expect_error(rkmeans_shards(1L, 2, \(i) stop("No."))))[[1L]], quote(rkmeans_shards))
})

test_that("Ctrl-C in a later read ends the call, and the next one works", {
  skip_on_os("windows")
  calls <- 0L
  read <- function(i) {
    if ((calls <<- calls + 1L) == 3L) tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(0.05)
    six
  }
  expect_identical(tryCatch(rkmeans_shards(1:2, 2, read), interrupt = \(condition) "stopped"), "stopped")
  expect_identical(rkmeans_shards(1:2, 2, read)$tot.withinss, 8)
})
