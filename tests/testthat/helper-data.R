# The path of a file under RKMEANS_DATA. Skips the test where that data is absent.
data_path <- function(...) {
  path <- file.path(Sys.getenv("RKMEANS_DATA"), ...)
  testthat::skip_if_not(nzchar(Sys.getenv("RKMEANS_DATA")) && file.exists(path), "RKMEANS_DATA is not set")
  path
}

# Two clusters of three: centres 2 and 12, and a sum of squares of 4.
six <- c(1, 2, 3, 11, 12, 13)
six_rows <- data.frame(a = six, b = c(100, 101, 102, 0, 1, 2))

# Labels renumbered in order of appearance, and pasted together.
split_of <- function(labels) {
  paste(match(labels, unique(labels[!is.na(labels)])), collapse = "")
}

blobs <- function(n, d, k, spread = 4) {
  centers <- matrix(stats::rnorm(k * d, sd = spread), k)
  centers[sample.int(k, n, replace = TRUE), , drop = FALSE] + stats::rnorm(n * d)
}

volleyball <- function() {
  utils::read.csv(data_path("volleyball.csv"))
}

volleyball_x2 <- function() {
  scale(volleyball()[c("blocks_per_set", "kills_per_set")])
}

volleyball_x4 <- function() {
  scale(volleyball()[c("blocks_per_set", "digs_per_set", "kills_per_set", "aces_per_set")])
}

# The rows of a table, in pieces of the given heights.
cut_into <- function(x, heights) {
  lapply(seq_along(heights), \(i) x[sum(heights[seq_len(i - 1L)]) + seq_len(heights[[i]]), , drop = FALSE])
}

# Rows with a few entries each, which favour the columns of one of `k` topics.
sparse_topics <- function(n, d, k, entries = 8L) {
  topic <- rep(sample.int(k, n, replace = TRUE), each = entries)
  own <- (topic - 1L) * (d %/% k) + sample.int(d %/% k, n * entries, replace = TRUE)
  columns <- ifelse(stats::runif(n * entries) < 0.6, own, sample.int(d, n * entries, replace = TRUE))
  Matrix::sparseMatrix(rep(seq_len(n), each = entries), columns, x = stats::rexp(n * entries), dims = c(n, d))
}
