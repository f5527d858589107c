# Each distance's default call beside the Euclidean one, and how often it finds separate groups.

source("bench/common.R")

distances <- c("euclidean", "manhattan", "cosine", "mahalanobis", "hellinger", "kl", "wasserstein")

# Positive rows in `k` groups.
groups <- function(n, width, k, noise) {
  matrix(stats::runif(k * width)^3, k)[rep_len(seq_len(k), n), ] + noise * stats::runif(n * width)
}

# Documents of 40 words, half of them from one of `k` topics.
documents <- function(n, words, k) {
  draw <- function(count) sample(words, count, TRUE, 1 / seq_len(words))
  topical <- (draw(20L * n) + rep_len(seq_len(k), n) * 997L) %% words + 1L
  Matrix::sparseMatrix(rep(seq_len(n), 40L), c(topical, draw(20L * n)), x = 1, dims = c(n, words))
}

# The mean over seeds, as the number of iterations varies much with the start.
race <- function(input, x, k, distances, seeds = 1:3) {
  times <- vapply(seeds, function(seed) {
    vapply(distances, function(distance) {
      set.seed(seed)
      system.time(suppressMessages(rkmeans(x, k, distance = distance)))[["elapsed"]]
    }, 0)
  }, numeric(length(distances)))
  data.frame(input, distance = distances, seconds = rowMeans(times), ratio = rowMeans(times) / mean(times[1L, ]))
}

run_parts(list(
  dense = function() {
    rbind(
      race("100,000 x 20, apart", groups(100000L, 20L, 10L, 0.5), 10L, distances),
      race("100,000 x 20, overlapping", groups(100000L, 20L, 10L, 2.5), 10L, distances)
    )
  },
  text = function() {
    rbind(
      race("titles", read_points("large", "titles"), 50L, c("euclidean", "cosine")),
      race("50,000 documents", documents(50000L, 20000L, 20L), 20L, c("euclidean", "cosine", "hellinger", "kl"))
    )
  },
  # With more groups than columns, since whitening blows up a direction that has only noise.
  groups = function() {
    found <- vapply(1:50, function(seed) {
      set.seed(seed)
      x <- groups(2000L, 10L, 20L, 0.02)
      vapply(distances, function(distance) {
        labels <- suppressMessages(rkmeans(x, 20L, distance = distance))$cluster
        all(labels == labels[1:20]) && !anyDuplicated(labels[1:20])
      }, NA)
    }, logical(length(distances)))
    data.frame(distance = distances, found_of_50 = rowSums(found))
  }
))
