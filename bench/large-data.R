# Sparse input, mini-batches, shards, Parquet and DuckDB. Arguments pick parts, and memory is that of a fresh R only if
# one part is run. It takes 4 GB under tempdir(), and Linux.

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

# All that has crossed the loopback interface, headers included.
loopback_bytes <- function() as.numeric(readLines("/sys/class/net/lo/statistics/tx_bytes"))

write_shards <- function(count, rows, centers, folder) {
  vapply(seq_len(count), function(i) {
    path <- file.path(folder, paste0(i, ".rds"))
    x <- centers[sample.int(nrow(centers), rows, replace = TRUE), ] + stats::runif(rows * ncol(centers), -2, 2)
    saveRDS(x, path, compress = FALSE)
    path
  }, "")
}

# The value of some code, with how often it called a function of the package.
counting <- function(name, code) {
  calls <- 0L
  count <- function() calls <<- calls + 1L
  suppressMessages(trace(name, bquote(.(count)()), print = FALSE, where = asNamespace("rkmeans")))
  on.exit(suppressMessages(untrace(name, where = asNamespace("rkmeans"))))
  list(value = code, calls = calls)
}

# A fit of shards, with its time and the most memory that the process had.
measured_fit <- function(...) {
  gc()
  peak <- resident_megabytes() + peak_megabytes(time <- system.time(fit <- rkmeans_shards(...))[["elapsed"]])
  data.frame(rows = nobs(fit), iter = fit$iter, total = fit$tot.withinss, time, peak_megabytes = peak)
}

# Flights drawn with replacement and jittered, in the order of their dates, so that the files differ.
many_flights <- function(n) {
  x <- makers$flights()[[1L]]
  x <- x[sort(sample.int(nrow(x), n, replace = TRUE)), ] + stats::rnorm(n * ncol(x), sd = 0.01)
  stats::setNames(as.data.frame(x), flight_columns)
}

# A table of blobs, made inside DuckDB, whose cache counts as R's memory unless it is limited.
duckdb_blobs <- function(n, d, k, frame = parent.frame()) {
  path <- withr::local_tempfile(.local_envir = frame)
  connection <- DBI::dbConnect(duckdb::duckdb(path, config = list(memory_limit = "250MB", threads = paste(threads))))
  withr::defer(DBI::dbDisconnect(connection), frame)
  centers <- apply(matrix(sprintf("%e", stats::rnorm(k * d, sd = 4)), k), 2L, toString)
  noise <- "SQRT(-2 * LN(1 - RANDOM())) * COS(2 * PI() * RANDOM())"
  columns <- sprintf("[%s][range %% %d + 1] + %s AS x%d", centers, k, noise, seq_len(d))
  DBI::dbExecute(connection, sprintf("CREATE TABLE blobs AS SELECT %s FROM RANGE(%.0f)", toString(columns), n))
  dplyr::tbl(connection, "blobs")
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
    run <- counting("shard_data", measured_fit(paths, 20L, readRDS, labels = FALSE))
    cbind(gigabytes = sum(file.size(paths)) / 1e9, reads = run$calls / length(paths), run$value)
  },
  # It comes before Arrow is used, whose memory would count in its peak.
  duckdb = function() {
    table <- duckdb_blobs(5e7, 4L, 8L)
    run <- counting("sql_result", measured_fit(table, 8L))
    # Each column's noise has variance 1, so the true groups give 1.
    cbind(queries = run$calls, run$value, over_true_groups = run$value$total / 2e8)
  },
  parquet = function() {
    x <- many_flights(3e6)
    paths <- file.path(withr::local_tempdir(), sprintf("%02d.parquet", 1:30))
    Map(arrow::write_parquet, split(x, rep(seq_along(paths), each = 1e5)), paths)
    memory <- 8 * prod(dim(x)) / 5
    do.call(rbind, lapply(1:5, function(seed) {
      reads <- stats::setNames(integer(length(paths)), paths)
      read <- function(path) {
        reads[[path]] <<- reads[[path]] + 1L
        arrow::read_parquet(path)
      }
      fit <- function(fitter, ...) withr::with_seed(seed, timed(fitter(..., centers = 20L), budget = 0))
      whole <- fit(rkmeans, x)
      files <- fit(rkmeans_shards, paths, read = read, memory = memory)
      dataset <- fit(rkmeans_shards, arrow::open_dataset(paths), memory = memory)
      excess <- function(run) 100 * (run$value$tot.withinss / whole$value$tot.withinss - 1)
      data.frame(
        seed, in_memory = whole$seconds, files = files$seconds, most_reads = max(reads), percent_over = excess(files),
        dataset = dataset$seconds, dataset_percent_over = excess(dataset)
      )
    }))
  },
  workers = function() {
    workers <- parallel::makeCluster(2L)
    on.exit(parallel::stopCluster(workers))
    rkmeans_shards(list(1:2), 1L, cluster = workers)
    # The smaller budget keeps the share of these rows that the default keeps of a billion.
    cases <- expand.grid(memory = c(250e6, 1e6), spread = c(4, 1))
    do.call(rbind, Map(cases$spread, cases$memory, f = function(spread, memory) {
      path <- withr::local_tempfile(fileext = c(".1", ".2"))
      Map(saveRDS, split.data.frame(blobs(4e6, 10L, 20L, spread), rep(1:2, each = 2e6)), path, compress = FALSE)
      bytes <- loopback_bytes()
      run <- counting("broadcast", measured_fit(path, 20L, readRDS, workers, memory = memory, labels = FALSE))
      # The first broadcast only prepares the workers.
      data.frame(
        spread, memory, iter = run$value$iter, passes = run$calls - 1L, time = run$value$time,
        megabytes_sent = (loopback_bytes() - bytes) / 1e6
      )
    }))
  }
))
