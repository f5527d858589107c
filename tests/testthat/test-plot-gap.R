test_that("the gap is tidied and drawn with the k that its rule picks", {
  set.seed(1)
  gap <- rclusGap(scale(faithful), K.max = 4L, B = 10L)
  gap$Tab[, c("gap", "SE.sim")] <- c(0.1, 0.5, 0.55, 0.3, rep(0.1, 4L))
  table <- tidy(gap)
  expect_identical(as.matrix(table[2:5]), gap$Tab)
  expect_identical(table$k[table$suggested], 2L)
  points <- autoplot(gap, method = "firstmax")$data
  expect_identical(points$value, table$gap)
  expect_identical(points$k[points$suggested], 3L)
  expect_error(tidy(gap, method = "best"), "firstSEmax", class = "rkmeans_error_argument")
})
