test_that("heavy rows that pass through a cluster leave its centre as it should be", {
  # Both heavy rows start in the middle cluster, and leave it in the second iteration.
  x <- c(-1.5, -1, 0.1, 0.3, 1, 1.5)
  for (heavy in 10^c(9, 15, 18, 30)) {
    fit <- rkmeans(x, c(-2.6, 0, 2.6), algorithm = "Lloyd", weights = c(1, heavy, 1, 1, heavy, 1))
    expect_identical(fit$cluster, rep(1:3, each = 2L))
    expect_identical(fit$iter, 3L)
  }
})
