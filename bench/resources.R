# Memory, growth with the rows, threads, and the time to load. Arguments pick parts. Memory is measured on Linux.

source("bench/common.R")
source("bench/inputs.R")

quiet_fit <- function(...) suppressMessages(suppressWarnings(rkmeans(...)))

run_parts(list(
  # The allowance is a copy of the data and 48 bytes a row.
  memory = function() {
    calls <- list(
      Lloyd = list(algorithm = "Lloyd"), `Hartigan-Wong` = list(algorithm = "Hartigan-Wong"), default = list(),
      `k-means++` = list(algorithm = "Lloyd", init = "kmeans++"), scaled = list(algorithm = "Lloyd", scale = TRUE),
      `mini-batch` = list(algorithm = "mini-batch")
    )
    do.call(rbind, lapply(list(c(5e6, 2), c(2e6, 10), c(1e5, 200)), function(shape) {
      x <- blobs(shape[[1L]], shape[[2L]], 16L, spread = 10)
      extra <- vapply(calls, \(call) peak_megabytes(do.call(quiet_fit, c(list(x, 16L), call))), 0)
      data <- 8 * length(x) / 2^20
      data.frame(rows = nrow(x), columns = ncol(x), data, allowance = data + 48 * nrow(x) / 2^20, t(extra))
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
  loading = function() {
    code <- shQuote("cat(system.time(library(rkmeans))[['elapsed']])")
    data.frame(seconds = stats::median(replicate(5L, as.numeric(system2("Rscript", c("-e", code), stdout = TRUE)))))
  }
))
