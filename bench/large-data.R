# Sparse input, mini-batches and shards. Arguments pick parts. The shards take 4 GB under tempdir(), and Linux.

source("bench/common.R")
source("bench/inputs.R")

# Documents on one of `k` topics, each of which favours its own columns.
documents <- function(n, d, k, entries) {
  topic <- rep(sample.int(k, n, replace = TRUE), each = entries)
  own <- (topic - 1L) * (d %/% k) + ceiling((d %/% k) * stats::runif(n * entries)^2)
  columns <- ifelse(stats::runif(n * entries) < 0.5, own, ceiling(d * stats::runif(n * entries)^2))
  Matrix::sparseMatrix(rep(seq_len(n), each = entries), columns, x = stats::runif(n * entries), dims = c(n, d))
}

resident_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
}

# All that has crossed the loopback interface, headers included. Local mirai workers do not use it.
loopback_bytes <- function() as.numeric(readLines("/sys/class/net/lo/statistics/tx_bytes"))

write_shards <- function(count, rows, centers, folder) {
  vapply(seq_len(count), function(i) {
    path <- file.path(folder, paste0(i, ".rds"))
    x <- centers[sample.int(nrow(centers), rows, replace = TRUE), ] + stats::runif(rows * ncol(centers), -2, 2)
    saveRDS(x, path, compress = FALSE)
    path
  }, "")
}

# The time and the traffic of one iteration, from two runs of different lengths.
per_iteration <- function(shards, centers, workers, iterations = c(2L, 82L)) {
  runs <- vapply(iterations, function(limit) {
    bytes <- loopback_bytes()
    time <- system.time(fit <- suppressMessages(suppressWarnings(
      rkmeans_shards(shards, centers, identity, workers, iter.max = limit, labels = FALSE)
    )))
    c(iterations = min(fit$iter, limit), seconds = time[["elapsed"]], bytes = loopback_bytes() - bytes)
  }, numeric(3L))
  as.list((runs[-1L, 2L] - runs[-1L, 1L]) / diff(runs[1L, ]))
}

run_parts(list(
  sparse = function() {
    x <- documents(1e5L, 5e4L, 20L, 50L)
    # A single row is a poor start among 50,000 columns, so each centre is the mean of a few.
    centers <- t(vapply(split(seq_len(1000L), 1:20), \(rows) Matrix::colMeans(x[rows, ]), numeric(ncol(x))))
    peak <- resident_megabytes() + peak_megabytes(rkmeans(x, centers, algorithm = "Lloyd"))
    ours <- timed(rkmeans(x, centers, algorithm = "Lloyd"))
    theirs <- run_peers("sparse", starts = x@p, rows = x@i, values = x@x, height = nrow(x), centers = centers)
    default_peak <- resident_megabytes() + peak_megabytes(default <- system.time(rkmeans(x, 20L))[["elapsed"]])
    data.frame(
      peer = theirs$peer, theirs = theirs$seconds, ours = ours$seconds, ratio = theirs$seconds / ours$seconds,
      iterations = ours$value$iter, total = theirs$total / ours$value$tot.withinss, peak_megabytes = peak, default,
      default_peak
    )
  },
  mini_batch = function() {
    do.call(rbind, lapply(c(separated = 4, overlapping = 1), function(spread) {
      x <- blobs(5e6, 10L, 100L, spread)
      fit <- function(seed, ...) withr::with_seed(seed, timed(rkmeans(x, 100L, ...), budget = 0))
      ours <- lapply(1:3, fit, algorithm = "mini-batch")
      totals <- vapply(ours, \(run) run$value$tot.withinss, 0)
      lloyd <- fit(1L, algorithm = "Lloyd", init = "kmeans++")
      theirs <- run_peers("mini_batch", x = x, k = 100L, seeds = 3L)
      data.frame(
        spread, ours = mean(vapply(ours, `[[`, 0, "seconds")), scikit_learn = mean(theirs$seconds),
        lloyd = lloyd$seconds, worst_over_lloyd = max(totals) / lloyd$value$tot.withinss,
        worst_over_their_best = max(totals) / min(theirs$total)
      )
    }))
  },
  shards = function() {
    paths <- write_shards(100L, 5e5L, matrix(stats::rnorm(200L, sd = 4), 20L), withr::local_tempdir())
    gc()
    peak <- resident_megabytes() +
      peak_megabytes(time <- system.time(fit <- rkmeans_shards(paths, 20L, readRDS, labels = FALSE))[["elapsed"]])
    data.frame(gigabytes = sum(file.size(paths)) / 1e9, rows = nobs(fit), iter = fit$iter, time, peak_megabytes = peak)
  },
  workers = function() {
    x <- blobs(4e6, 10L, 100L, spread = 1)
    sizes <- list(large = split.data.frame(x, rep(1:2, each = 2e6)), tiny = list(x[1:2e4, ], x[20001:4e4, ]))
    no_delay <- function() {
      withr::local_options(socketOptions = "no-delay")
      parallel::makeCluster(2L, rscript_args = c("-e", shQuote("options(socketOptions = 'no-delay')")))
    }
    makers <- list(PSOCK = \() parallel::makeCluster(2L), `no delay` = no_delay, mirai = \() mirai::make_cluster(2L))
    do.call(rbind, lapply(names(makers), function(kind) {
      workers <- makers[[kind]]()
      on.exit(parallel::stopCluster(workers))
      rkmeans_shards(list(1:2), 1L, cluster = workers)
      costs <- lapply(sizes, per_iteration, centers = x[1:100, ], workers = workers)
      data.frame(
        kind, seconds_for_2e6_rows_each = costs$large$seconds, seconds_for_2e4_rows_each = costs$tiny$seconds,
        bytes_per_iteration = if (kind == "mirai") NA else costs$tiny$bytes
      )
    }))
  }
))
