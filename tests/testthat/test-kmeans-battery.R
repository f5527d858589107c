# One battery of checks, for every distance with every algorithm and rule that it takes.

battery <- c(
  lapply(all_distances, function(distance) list(distance = distance)),
  lapply(all_distances, function(distance) list(distance = distance, algorithm = "Lloyd", init = "kmeans++")),
  lapply(all_distances, function(distance) list(distance = distance, trim = 0.1, init = "partition")),
  lapply(all_distances, function(distance) list(distance = distance, size = c(30, 90))),
  lapply(setdiff(all_distances, c("manhattan", "wasserstein")), function(distance) {
    list(distance = distance, algorithm = "mini-batch")
  }),
  .mapply(list, expand.grid(
    distance = c("euclidean", "mahalanobis"), algorithm = c("Hartigan-Wong", "MacQueen"), stringsAsFactors = FALSE
  ), NULL),
  list(list(na.rm = "cells"), list(na.rm = "cells", trim = 0.1), list(distance = "cosine", scale = TRUE))
)

for (settings in battery) {
  test_that(paste("the battery:", toString(paste(names(settings), "=", settings))), {
    set.seed(4)
    data <- as.data.frame(positive_groups(3L, 60L, width = 4L, noise = 0.15))
    if (!is.null(settings$na.rm)) data$v2[1:20] <- NA
    run <- function(x = data, centers = 3L, ...) {
      set.seed(5)
      suppressMessages(do.call(rkmeans, c(list(x, centers, ...), settings)))
    }
    fit <- run(threads = 1L, history = TRUE)
    kept <- !is.na(fit$cluster)
    expect_identical(run(threads = 2L, history = TRUE), fit)
    expect_identical(fit$size, tabulate(fit$cluster))
    expect_equal(fit$totss, fit$tot.withinss + fit$betweenss)
    expect_identical(utils::tail(fit$history$labels$cluster, 180L), fit$cluster)

    path <- withr::local_tempfile()
    saveRDS(fit, path)
    expect_identical(predict(readRDS(path), rev(data))[kept], fit$cluster[kept])

    rows <- expect_silent(augment(fit, data))
    power <- if (fit$details$distance %in% c("euclidean", "mahalanobis")) 2 else 1
    expect_equal(as.vector(tapply(rows$.distance^power, rows$.cluster, sum)), tidy(fit)$withinss)
    expect_identical(glance(fit)$tot.withinss, fit$tot.withinss)
    expect_identical(cluster_profile(fit, data)$size, fit$size)
    expect_identical(dim(residuals(fit, data)), dim(fitted(fit)))
    expect_identical(reorder(reorder(fit, "v1"), by = fit)$cluster, fit$cluster)
    expect_gt(mean(rsilhouette(fit, data)[, "sil_width"]), 0.2)
    expect_output(print(summary(fit)), "3 clusters")
    expect_s3_class(ggplot2::ggplot_build(ggplot2::autoplot(fit, data)), "ggplot_built")

    # Whole weights act as repeated rows, but for what counts rows or looks at all of them unweighted.
    times <- rep(1:3, each = 60L)
    weighted <- run(centers = fit$centers, weights = times)
    expect_gt(weighted$tot.withinss, fit$tot.withinss)
    if (is.null(c(settings$size, settings$trim, settings$scale)) && fit$details$distance != "mahalanobis") {
      repeated <- run(data[rep(1:180, times), ], fit$centers)
      expect_equal(weighted[c("centers", "withinss", "totss")], repeated[c("centers", "withinss", "totss")])
    }
  })
}
