test_that("boxes keep off each other, what is taken, and the edges", {
  set.seed(1)
  taken <- cbind(50, 50, 10, 10)
  points <- matrix(runif(400L, 0, 100), 200L)
  boxes <- place_boxes(points, cbind(runif(200L, 1, 6), 1), rep(1, 200L), 1, c(100, 100), taken)
  boxes <- rbind(taken, na.omit(boxes))
  expect_gt(nrow(boxes), 100L)
  apart <- function(j) abs(outer(boxes[, j], boxes[, j], `-`)) >= outer(boxes[, j + 2L], boxes[, j + 2L], `+`)
  expect_identical(sum(!apart(1L) & !apart(2L)), nrow(boxes))
  expect_true(all(boxes[, 1:2] >= boxes[, 3:4], boxes[, 1:2] <= 100 - boxes[, 3:4]))
})

test_that("a row's label makes way for a centre's, and a larger page shows more", {
  fit <- rkmeans(six_rows, six_rows[c(1L, 4L), ])
  tags <- drawn_tags(autoplot(fit, six_rows, labels = c(NA, "on a centre", NA, NA, NA, NA)))
  expect_identical(tags$label, c("1", "2", "on a centre"))
  expect_gt(abs(tags$y[[1L]] - tags$y[[3L]]), 2.5)
  set.seed(1)
  plot <- autoplot(rkmeans(USArrests, 4L), USArrests, labels = TRUE)
  expect_lt(nrow(drawn_tags(plot, 3, 3)), 30L)
  expect_identical(nrow(drawn_tags(plot, 20, 20)), 54L)
})

test_that("long names give way to numbers and a legend", {
  names <- paste("Households that buy a great deal, wave", 1:2)
  plot <- autoplot(name_clusters(rkmeans(six_rows, 2L), names), six_rows)
  expect_identical(drawn_tags(plot)$label, c("1", "2"))
  expect_match(plot$scales$get_scales("colour")$labels, "^[12]: Households.*wave [12]$")
})

test_that("long text loses its middle", {
  expect_identical(short_text(c("short", NA, "spend_in_category_12"), 12L), c("short", NA, "spend...y_12"))
  expect_identical(short_text("spend in category 12", 12L, lines = 2L), "spend in\ncategory 12")
  expect_lte(nchar(short_text(strrep("\u6f22", 30L), 20L), "width"), 20L)
})

test_that("long names that differ in the middle stay apart", {
  goods <- c("food", "fuel", "rent")
  names <- paste0("average_monthly_household_spending_on_", goods, "_in_thousands_of_dollars")
  expect_identical(short_text(names[c(1L, 2L, 1L)], 20L), paste0("...", goods[c(1L, 2L, 1L)], "_in_...ollars"))
  nested <- c(outer(names, 1:3, paste, "per head of the population", sep = "_"), strrep("a", 40:42))
  for (lines in 1:2) expect_length(unique(short_text(nested, 20L, lines)), 12L)

  data <- stats::setNames(iris[1:3], names)
  fit <- rkmeans(data, data[c(1L, 101L), ])
  explained <- explain_clusters(fit, data)
  for (good in goods) {
    expect_output(print(explained), good)
    expect_match(ggplot2::autoplot(explained)$data$label, good, all = FALSE)
  }
})

test_that("every arrow keeps its name among many centres", {
  withr::local_seed(1L)
  x <- matrix(stats::rnorm(3000L), ncol = 3L) %*% diag(3:1) + stats::rnorm(1000L)
  colnames(x) <- c("north", "east", "up")
  plot <- ggplot2::autoplot(rkmeans(x, 100L, effort = 0), x, directions = TRUE)
  expect_contains(drawn_tags(plot, 4, 3)$label, colnames(x))
})
