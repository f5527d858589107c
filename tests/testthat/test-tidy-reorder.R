test_that("every field is renumbered together", {
  set.seed(1)
  original <- rkmeans(mtcars, 5L, history = TRUE)
  for (by in list("size", "wt", c(3, 1, 2, 5, 4))) {
    fit <- reorder(original, by)
    expect_identical(fit$size, tabulate(fit$cluster))
    expect_equal(fit$centers, rowsum(as.matrix(mtcars), fit$cluster) / fit$size)
    expect_equal(fit$withinss, as.vector(rowsum(rowSums(residuals(fit, mtcars)^2), fit$cluster)))
    expect_identical(tail(fit$history$labels$cluster, 32L), unname(fit$cluster))
    last <- tail(fit$history$centers, 5L)
    expect_equal(last$wt[order(last$cluster)], unname(fit$centers[, "wt"]))
  }
  expect_false(is.unsorted(-reorder(original)$size))
  expect_false(is.unsorted(reorder(original, "wt")$centers[, "wt"]))
  expect_false(is.unsorted(-reorder(original, "wt", decreasing = TRUE)$centers[, "wt"]))
  expect_error(reorder(original, "weight"), "`by`", class = "rkmeans_error_argument")
})

test_that("ties do not depend on the old labels", {
  expect_identical(reorder(rkmeans(six, c(12, 2)))$cluster, reorder(rkmeans(six, c(2, 12)))$cluster)
})

test_that("a fit is matched by its rows, or else by its centres", {
  set.seed(1)
  fit <- rkmeans(iris[1:4], 3L, nstart = 10L)
  shuffled <- reorder(fit, c(2, 3, 1))
  expect_identical(reorder(shuffled, fit), fit)
  renamed <- rkmeans(data.frame(petals = iris$Petal.Length), 3L, nstart = 10L)
  expect_gt(mean(reorder(renamed, shuffled)$cluster == shuffled$cluster), 0.85)
  for (rows in list(sample(150L), 11:140)) {
    matched <- reorder(rkmeans(iris[rows, 4:1], 3L, nstart = 10L), shuffled)
    expect_gt(mean(matched$cluster == shuffled$cluster[rows]), 0.95)
  }
  expect_identical(reorder(rkmeans(c(six, 99), c(99, 12, 2)), rkmeans(six, c(2, 12)))$size, c(3L, 3L, 1L))
  expect_error(reorder(fit, rkmeans(faithful, 3L)), class = "rkmeans_error_argument")
})

test_that("the assignment is the cheapest", {
  skip_if_not_installed("clue")
  set.seed(1)
  for (n in c(1:12, 40L)) {
    costs <- matrix(sample(20L, n^2, replace = TRUE), n)
    columns <- call_rust("cheapest_matching", t(costs) + 0)
    expect_setequal(columns, seq_len(n))
    expect_identical(sum(costs[cbind(1:n, columns)]), sum(costs[cbind(1:n, clue::solve_LSAP(costs))]))
  }
})

test_that("few rows are matched as the same by their names", {
  skip_if_not_installed("clue")
  for (seed in 1:20) {
    set.seed(seed)
    fits <- list(rkmeans(mtcars, 5, scale = TRUE), rkmeans(mtcars, 5))
    counts <- table(fits[[1L]]$cluster, fits[[2L]]$cluster)
    most <- sum(counts[cbind(1:5, clue::solve_LSAP(counts, maximum = TRUE))])
    expect_identical(sum(reorder(fits[[1L]], by = fits[[2L]])$cluster == fits[[2L]]$cluster), most)
  }
})
