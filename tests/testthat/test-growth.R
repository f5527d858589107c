test_that("empty sparse columns change nothing, and keep their place in the centres", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  stored <- sparse_topics(200L, 30L, 3L)
  x <- Matrix::sparseMatrix(integer(), integer(), x = numeric(), dims = c(200L, 90L))
  x[, 3L * (1:30)] <- stored
  starts <- as.matrix(x[1:3, ])
  # A starting centre may lie outside the stored columns.
  starts[1L, 1L] <- 0.5
  options <- list(list(3L), list(3L, scale = TRUE), list(3L, distance = "cosine"), list(starts, history = TRUE))
  for (more in options) {
    fit <- \(x) withr::with_seed(1L, suppressMessages(do.call(rkmeans, c(list(x), more))))
    fits <- list(fit(x), fit(as.matrix(x)))
    expect_identical(parity_breaks(fits[[1L]], fits[[2L]]), character())
    expect_equal(fits[[1L]]$history, fits[[2L]]$history)
    expect_identical(predict(fits[[1L]], x), predict(fits[[2L]], as.matrix(x)))
  }
})

test_that("the gap of long data is estimated from a sample, and says so", {
  skip_on_cran()
  set.seed(1)
  x <- blobs(26000L, 2L, 2L)
  halves <- function(points, k) list(cluster = 1L + (points[, 1L] > stats::median(points[, 1L])))
  whole <- log_dispersions(as_table(x), list(rep(1L, 26000L), halves(x)$cluster), 1)
  expect_message(own <- rclusGap(x, halves, 2L, B = 2L), "20,000 of the 26,000", class = "rkmeans_message_gap_sample")
  expect_lt(max(abs(own$Tab[, "logW"] - whole)), 0.02)
  for (power in 1:2) {
    engine <- suppressMessages(rclusGap(x, K.max = 2L, B = 2L, d.power = power))
    box <- bounding_box(x, "scaledPCA")
    reference <- log_dispersions(as_table(draw_from_box(box, 26000L)), list(rep(1L, 26000L)), power)
    expect_lt(abs(engine$Tab[[1L, "E.logW"]] - reference), 0.04)
    if (power == 1L) expect_lt(abs(own$Tab[[1L, "E.logW"]] - reference), 0.04)
  }
})

test_that("a long column's optimum is that of the textbook recurrence", {
  set.seed(1)
  for (x in list(stats::rgamma(4000L, 2), c(stats::rnorm(3000L), stats::rnorm(1000L, 9, 0.1)))) {
    sorted <- sort(x)
    sums <- c(0, cumsum(sorted))
    best <- c(0, sums[-1L]^2 / seq_along(x))
    for (k in 2:4) {
      best <- c(0, vapply(seq_along(x), \(end) max(best[1:end] + (sums[[end + 1L]] - sums[1:end])^2 / (end:1)), 0))
      expect_equal(rkmeans(x, k)$tot.withinss, sum(x^2) - best[[length(best)]], tolerance = 1e-10)
    }
  }
})

test_that("the silhouette of wide rows keeps its digits, far out and among near copies", {
  skip_if_not_installed("cluster")
  set.seed(1)
  x <- blobs(150L, 70L, 3L) + 1e5
  x <- rbind(x, x + stats::rnorm(length(x), sd = 1e-7), x[1:20, ])
  for (labels in list(rep(1:3, length.out = 320L), c(1:150, 1:150, 1:20))) {
    widths <- rsilhouette(labels, x)[, "sil_width"]
    expect_equal(unname(widths), cluster::silhouette(labels, dist(x))[, "sil_width"], tolerance = 1e-12)
    for (simd in c("avx2", "portable")) {
      expect_identical(withr::with_options(list(rkmeans.simd = simd), rsilhouette(labels, x)[, "sil_width"]), widths)
    }
  }
})
