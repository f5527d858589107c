their_gap <- function(...) cluster::clusGap(..., verbose = FALSE)

test_that("logW is clusGap()'s, and E.logW agrees within simulation error", {
  x <- as.matrix(faithful[1:90, ]) %*% diag(c(8, 1))
  for (space in c("scaledPCA", "original")) {
    for (power in c(1, 2, 1.5)) {
      set.seed(1)
      theirs <- their_gap(x, FUN = kmeans, K.max = 4, B = 40, d.power = power, spaceH0 = space, nstart = 3, iter = 50)
      set.seed(1)
      ours <- rclusGap(x, FUN = kmeans, K.max = 4, B = 400, d.power = power, spaceH0 = space, nstart = 3, iter = 50)
      expect_equal(ours$Tab[, "logW"], theirs$Tab[, "logW"], tolerance = 1e-12)
      expect_lt(max(abs(ours$Tab[, "E.logW"] - theirs$Tab[, "E.logW"]) / ours$Tab[, "SE.sim"]), 4 / sqrt(40))
      expect_equal(ours$Tab[, "SE.sim"], theirs$Tab[, "SE.sim"], tolerance = 0.3)
      expect_identical(attributes(ours), attributes(theirs))
      expect_identical(attributes(ours$Tab), attributes(theirs$Tab))
    }
  }
})

test_that("another function is called from R, with its arguments", {
  cut_tree <- function(x, k, method) list(cluster = cutree(hclust(dist(x), method), k))
  set.seed(1)
  theirs <- their_gap(faithful[1:60, ], cut_tree, 4, B = 5, spaceH0 = "original", method = "average")
  set.seed(1)
  ours <- rclusGap(faithful[1:60, ], cut_tree, 4, B = 5, spaceH0 = "original", method = "average")
  expect_equal(ours$Tab, theirs$Tab, tolerance = 1e-10)
  set.seed(1)
  turned <- rclusGap(faithful[1:60, ], cluster::pam, 3, B = 60)$Tab
  expect_equal(turned[, 1:2], their_gap(faithful[1:60, ], cluster::pam, 3, B = 60)$Tab[, 1:2], tolerance = 0.02)
  expect_error(rclusGap(faithful, function(x, k) 1, 3), "FUNcluster", class = "rkmeans_error_argument")
})

test_that("cluster and factoextra accept the result", {
  set.seed(1)
  gap <- rclusGap(faithful, K.max = 5, B = 20, scale = TRUE)
  expect_identical(cluster::maxSE(gap$Tab[, "gap"], gap$Tab[, "SE.sim"]), 2L)
  expect_output(print(gap), "Number of clusters .*: 2")
  skip_if_not_installed("factoextra")
  expect_identical(factoextra::fviz_gap_stat(gap)$data$gap, gap$Tab[, "gap"])
})

test_that("threads, instruction sets and magnitudes change nothing", {
  gap <- function(x, ...) withr::with_seed(1L, rclusGap(x, K.max = 5, B = 8, ...))$Tab
  x <- as.matrix(faithful)
  expect_identical(withr::with_options(list(rkmeans.simd = "portable"), gap(x, threads = 1L)), gap(x, threads = 2L))
  for (power in 1:3) expect_equal(gap(x * 2^-600, d.power = power)[, "gap"], gap(x, d.power = power)[, "gap"])
})

test_that("degenerate input gets a clear result or error", {
  set.seed(1)
  for (clusterer in list(rkmeans, cluster::pam)) {
    expect_message(gap <- rclusGap(rep(six, 2L), clusterer, K.max = 6, B = 3), class = "rkmeans_message_no_gap")
    expect_identical(dim(gap$Tab), c(5L, 4L))
    expect_true(all(is.finite(gap$Tab)))
    expect_error(suppressMessages(rclusGap(rep(1, 5L), clusterer, K.max = 3)), class = "rkmeans_error_too_few_rows")
  }
  expect_error(rclusGap(six, K.max = 3, B = 1), "`B`", class = "rkmeans_error_argument")
  expect_error(rclusGap(six), "`K.max`", class = "rkmeans_error_argument")
  expect_error(rclusGap(six, K.max = 3, nstarts = 2), "nstarts", class = "rkmeans_error_argument")
  expect_error(rclusGap(six, K.max = 3, weights = 1:6), class = "rkmeans_error_weights")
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
