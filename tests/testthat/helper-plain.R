# Plain R versions of what the engine does, to hold it to.

all_distances <- c("euclidean", "manhattan", "cosine", "mahalanobis", "hellinger", "kl", "wasserstein")

# Positive rows in `k` groups, which differ in direction as well as in place.
positive_groups <- function(k, each, width = 6L, noise = 0.3) {
  modes <- matrix(stats::runif(k * width)^3, k)
  x <- modes[rep(seq_len(k), each), ] + noise * stats::runif(k * each * width)
  `colnames<-`(x, paste0("v", seq_len(width)))
}

is_same_partition <- function(a, b) {
  identical(match(a, unique(a)), match(b, unique(b)))
}

plain_family <- function(distance, x) {
  shares <- function(rows) rows / rowSums(rows)
  unit <- function(rows) rows / sqrt(rowSums(rows^2))
  sums <- function(rows) t(apply(shares(rows), 1L, cumsum))
  medians <- function(rows) apply(rows, 2L, stats::median)
  means <- function(rows) colMeans(rows, na.rm = TRUE)
  switch(distance,
    euclidean = list(loss = function(x, c) colSums((t(x) - c)^2, na.rm = TRUE), centre = means),
    manhattan = list(loss = function(x, c) colSums(abs(t(x) - c)), centre = medians),
    cosine = list(
      loss = function(x, c) 1 - drop(unit(x) %*% c) / sqrt(sum(c^2)), centre = function(x) unit(t(means(unit(x))))[1L, ]
    ),
    mahalanobis = list(loss = function(rows, c) stats::mahalanobis(rows, c, stats::cov(x)), centre = means),
    hellinger = list(
      loss = function(x, c) 1 - drop(sqrt(shares(x)) %*% sqrt(c / sum(c))),
      centre = function(x) unit(t(means(sqrt(shares(x)))))[1L, ]^2
    ),
    kl = list(
      loss = function(x, c) colSums(t(shares(x)) * log(t(shares(x)) / (c / sum(c)))),
      centre = function(x) means(shares(x))
    ),
    wasserstein = list(
      loss = function(x, c) colSums(abs(t(sums(x)) - cumsum(c) / sum(c))),
      centre = function(x) diff(c(0, medians(sums(x))))
    )
  )
}

plain_losses <- function(x, centers, family) {
  unname(apply(centers, 1L, function(center) family$loss(x, center)))
}

plain_kmeans <- function(x, centers, distance = "euclidean", trim = 0) {
  family <- plain_family(distance, x)
  labels <- NULL
  repeat {
    losses <- plain_losses(x, centers, family)
    nearest <- apply(losses, 1L, which.min)
    loss <- losses[cbind(seq_along(nearest), nearest)]
    nearest[utils::tail(order(loss), floor(trim * nrow(x)))] <- NA
    if (identical(nearest, labels)) break
    labels <- nearest
    centers <-
      t(vapply(seq_len(nrow(centers)), function(j) family$centre(x[which(labels == j), , drop = FALSE]), x[1L, ]))
  }
  kept <- x[!is.na(labels), ]
  list(
    cluster = labels, centers = unname(centers), withinss = as.vector(tapply(loss, labels, sum)),
    totss = sum(family$loss(kept, family$centre(kept)))
  )
}

expect_plain <- function(fit, expected) {
  expect_identical(unname(fit$cluster), expected$cluster)
  expect_equal(unname(fit$centers), expected$centers, tolerance = 1e-10)
  expect_equal(fit[c("withinss", "totss")], expected[c("withinss", "totss")], tolerance = 1e-10)
}
