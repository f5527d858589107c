low_high <- function() {
  name_clusters(rkmeans(six_rows, six_rows[c(1L, 4L), ]), c("Low", "High"))
}

test_that("names show wherever clusters do, and labels stay integers", {
  fit <- low_high()
  expected <- factor(rep(c("Low", "High"), each = 3L), c("Low", "High"))
  expect_identical(unname(fit$cluster), rep(1:2, each = 3L))
  expect_identical(unname(predict(fit, type = "name")), expected)
  expect_identical(unname(predict(fit, rbind(six_rows, NA), type = "name")), expected[c(1:6, NA)])
  expect_identical(colnames(predict(fit, six_rows, type = "distance")), c("Low", "High"))
  expect_identical(unname(augment(fit, six_rows)$.cluster), expected)
  expect_identical(unname(augment(fit, newdata = six_rows)$.cluster), expected)
  expect_identical(tidy(fit)$cluster, unique(expected))
  expect_identical(cluster_profile(fit, six_rows)$cluster, unique(expected))
  expect_output(print(fit), "sizes 3 (Low), 3 (High)", fixed = TRUE)
  expect_identical(summary(fit)$clusters$name, c("Low", "High"))
})

test_that("names follow their clusters through reorder()", {
  fit <- reorder(low_high(), by = "b")
  expect_identical(fit$centers[, "a"], c(High = 12, Low = 2))
  expect_identical(as.character(predict(fit, six_rows, type = "name")), rep(c("Low", "High"), each = 3L))
  expect_identical(cluster_names(reorder(name_clusters(fit, c("High", NA)), by = "a")), c("1", "High"))
})

test_that("some clusters can be renamed, and all names dropped", {
  fit <- low_high()
  expect_identical(cluster_names(name_clusters(fit, c(High = "Top"))), c("Low", "Top"))
  expect_identical(cluster_names(name_clusters(fit, c("2" = "Top", "1" = "Base"))), c("Base", "Top"))
  expect_identical(cluster_names(name_clusters(fit, factor(c(x = "Z", y = "A")))), c("Z", "A"))
  expect_identical(name_clusters(fit, NULL), rkmeans(six_rows, six_rows[c(1L, 4L), ]))
})

test_that("names that do not fit the clusters are refused", {
  fit <- low_high()
  expect_error(name_clusters(fit, "One"), "each of the 2 clusters", class = "rkmeans_error_argument")
  expect_error(name_clusters(fit, 1:2), "must be text", class = "rkmeans_error_argument")
  expect_error(name_clusters(fit, c("Same", "Same")), '"Same" would recur', class = "rkmeans_error_argument")
  expect_error(name_clusters(fit, c(Low = "A", Mid = "B")), 'has "Mid"', class = "rkmeans_error_argument")
  expect_error(name_clusters(six_rows, NULL), "`fit` must be", class = "rkmeans_error_argument")
})

test_that("fits of kmeans() and rkcca() take names", {
  starts <- as.matrix(six_rows[c(1L, 4L), ])
  for (fit in list(stats::kmeans(six_rows, starts), rkcca(six_rows, starts))) {
    fit <- reorder(name_clusters(fit, c("Low", "High")), by = "b")
    expect_identical(as.character(predict(fit, six_rows[c(1L, 6L), ], type = "name")), c("Low", "High"))
    expect_identical(levels(augment(fit, six_rows)$.cluster), c("High", "Low"))
    expect_output(print(summary(fit)), "High")
  }
})
