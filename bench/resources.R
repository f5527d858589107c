# Memory, growth, threads, a busy machine, and the time to load. Arguments pick parts. Memory is measured on Linux.

source("bench/common.R")
source("bench/inputs.R")

quiet_fit <- function(...) suppressMessages(suppressWarnings(rkmeans(...)))

run_parts(list(
  # In copies of the data.
  memory = function() {
    calls <- list(
      Lloyd = list(algorithm = "Lloyd"), `Hartigan-Wong` = list(algorithm = "Hartigan-Wong"), default = list(),
      `k-means++` = list(algorithm = "Lloyd", init = "kmeans++"), scaled = list(algorithm = "Lloyd", scale = TRUE),
      `mini-batch` = list(algorithm = "mini-batch")
    )
    do.call(rbind, lapply(list(c(5e6, 2, 16), c(2e6, 10, 16), c(1e5, 200, 16), c(5e4, 200, 512)), function(shape) {
      x <- blobs(shape[[1L]], shape[[2L]], 16L, spread = 10)
      extra <- vapply(calls, \(call) peak_megabytes(do.call(quiet_fit, c(list(x, shape[[3L]], 20L), call))), 0)
      data <- 8 * length(x) / 2^20
      data.frame(rows = nrow(x), columns = ncol(x), k = shape[[3L]], megabytes = data, t(extra / data))
    }))
  },
  growth = function() {
    all <- blobs(1e7, 8L, 20L, spread = 1)
    do.call(rbind, lapply(c(1e6, 2e6, 5e6, 1e7), function(n) {
      x <- all[seq_len(n), ]
      fit <- function() quiet_fit(x, all[1:20, ], 20L, algorithm = "Lloyd")
      bytes <- peak_megabytes(fit()) * 2^20
      data.frame(rows = n, nanoseconds_a_row_and_iteration = 1e9 * seconds(fit()) / n / 20, bytes_a_row = bytes / n)
    }))
  },
  threads = function() {
    long <- blobs(2e6, 16L, 50L, spread = 1)
    some <- diamonds(5000L)
    flowers <- iris[1:4]
    calls <- list(
      `Lloyd, 2,000,000 x 16` = \(threads) quiet_fit(long, long[1:50, ], 30L, algorithm = "Lloyd", threads = threads),
      `100 starts, 5,000 x 7` = \(threads) rkmeans(some, 8L, nstart = 100L, threads = threads),
      `one start, 5,000 x 7` = \(threads) rkmeans(some, some[1:8, ], threads = threads),
      iris = \(threads) rkmeans(flowers, 3L, threads = threads)
    )
    times <- vapply(calls, \(call) c(seconds(call(1L), 1), seconds(call(2L), 1)), numeric(2L))
    data.frame(call = names(calls), one = times[1L, ], two = times[2L, ], gain = times[1L, ] / times[2L, ])
  },
  # The time with two threads over that with one, beside processes that only spin.
  busy = function() {
    some <- diamonds(50000L)
    few <- some[1:350, ]
    calls <- list(
      `effort = 10, 350 x 7` = \(threads) rkmeans(few, 10L, effort = 10, threads = threads),
      `default, 50,000 x 7` = \(threads) rkmeans(some, 8L, threads = threads),
      `Lloyd, 50,000 x 7` = \(threads) quiet_fit(some, 8L, algorithm = "Lloyd", threads = threads)
    )
    once <- function(threads, call) as.numeric(bench::system_time(withr::with_seed(1L, call(threads)))[["real"]])
    do.call(rbind, lapply(c(0L, 2L, 4L, 8L), function(others) {
      spinners <- replicate(others, processx::process$new("sh", c("-c", "while :; do :; done")))
      on.exit(for (spinner in spinners) spinner$kill())
      totals <- sapply(calls, \(call) rowSums(replicate(12L, vapply(1:2, once, 0, call))))
      data.frame(others, t(totals[2L, ] / totals[1L, ]), check.names = FALSE)
    }))
  },
  # Inputs on which a plain method's time grows much faster than the job.
  corners = function() {
    hashed <- Matrix::sparseMatrix(sample(5000L, 5e4, TRUE), sample(1e6, 5e4, TRUE), x = 1, dims = c(5000L, 1e6))
    pruned <- hashed[, diff(hashed@p) > 0L]
    x <- blobs(3e4, 4L, 50L)
    fits <- lapply(list(x, x, x[1:2e4, ]), quiet_fit, 3000L, algorithm = "Lloyd")
    long <- blobs(1e6, 2L, 3L)
    calls <- alist(
      quiet_fit(hashed, 10L), quiet_fit(pruned, 10L), reorder(fits[[1L]], fits[[2L]]), reorder(fits[[1L]], fits[[3L]]),
      suppressMessages(rclusGap(long, K.max = 5L, B = 20L))
    )
    frame <- environment()
    do.call(rbind, lapply(calls, function(call) {
      megabytes <- peak_megabytes(seconds <- system.time(eval(call, frame))[["elapsed"]])
      data.frame(call = deparse1(call), seconds, megabytes)
    }))
  },
  loading = function() {
    code <- shQuote("cat(system.time(library(rkmeans))[['elapsed']])")
    data.frame(seconds = stats::median(replicate(5L, as.numeric(system2("Rscript", c("-e", code), stdout = TRUE)))))
  }
))
