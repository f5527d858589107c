# Runs code once with `kmeans` as it is, and once with that name bound to `rkmeans`, under the same seed.
with_both <- function(code, seed = 8L, frame = parent.frame()) {
  code <- substitute(code)
  lapply(list(theirs = stats::kmeans, ours = rkmeans), function(kmeans) {
    withr::with_seed(seed, suppressWarnings(eval(code, list(kmeans = kmeans), frame)))
  })
}

test_that("the volleyball teams fall into the known clusters", {
  set.seed(8)
  fit <- rkmeans(volleyball_x4(), centers = 4, nstart = 30)
  expect_identical(fit$size, c(109L, 42L, 105L, 78L))
  expect_equal(fit$tot.withinss, 706.2305932, tolerance = 1e-9)
})

test_that("tidyverse pipelines run with only the name changed", {
  for (package in c("dplyr", "tidyr", "purrr", "ggplot2", "ggthemes", "gt")) skip_if_not_installed(package)
  teams <- dplyr::as_tibble(volleyball()) |>
    dplyr::mutate(kills = as.numeric(scale(kills_per_set)), blocks = as.numeric(scale(blocks_per_set)))
  settings <- Map(list, c("Lloyd", "Lloyd", "Lloyd", "Hartigan-Wong"), c(1L, 1L, 30L, 30L), c(20L, 10L, 20L, 20L))
  for (setting in settings) {
    plots <- with_both({
      fit <- teams |>
        dplyr::select(kills, blocks) |>
        kmeans(algorithm = setting[[1L]], centers = 4, nstart = setting[[2L]], iter.max = setting[[3L]])
      plot <- ggplot2::ggplot(dplyr::mutate(teams, team = as.factor(fit$cluster))) +
        ggplot2::geom_point(ggplot2::aes(blocks_per_set, kills_per_set, color = team)) +
        ggthemes::scale_color_colorblind()
      ggplot2::layer_data(plot)
    })
    expect_identical(plots$ours, plots$theirs)
  }

  tables <- with_both({
    features <- tidyr::drop_na(dplyr::select(teams, blocks_per_set, digs_per_set, kills_per_set, aces_per_set))
    fit <- kmeans(scale(features), algorithm = "Hartigan-Wong", centers = 4, nstart = 30)
    means <- dplyr::mutate(features, team = fit$cluster) |>
      dplyr::summarise(dplyr::across(dplyr::everything(), mean), .by = team)
    as.data.frame(gt::fmt_number(gt::gt(means), decimals = 2))
  })
  expect_identical(tables$ours, tables$theirs)

  two <- teams[c("blocks", "kills")]
  elbows <- with_both(purrr::map_dbl(2:15, \(k) kmeans(two, centers = k, nstart = 30)$tot.withinss))
  expect_true(all(elbows$ours <= elbows$theirs * (1 + 1e-10)))
})

test_that("factoextra and cluster take rkmeans as their clustering function", {
  for (package in c("factoextra", "cluster")) skip_if_not_installed(package)
  skip_on_cran()
  x <- as.data.frame(volleyball_x2())
  elbows <- with_both(factoextra::fviz_nbclust(x, kmeans, method = "wss")$data$y)
  expect_true(all(elbows$ours <= elbows$theirs * (1 + 1e-10)))
  widths <- with_both(factoextra::fviz_nbclust(x, kmeans, method = "silhouette", algorithm = "Hartigan-Wong")$data)
  expect_equal(widths$ours, widths$theirs)
  gaps <- with_both(cluster::clusGap(x, FUN = kmeans, nstart = 30, K.max = 4, B = 5, algorithm = "Hartigan-Wong"))
  expect_equal(gaps$ours$Tab, gaps$theirs$Tab)
  default <- cluster::clusGap(x, FUN = rkmeans, nstart = 30, K.max = 4, B = 5, verbose = FALSE)
  expect_s3_class(suppressWarnings(factoextra::fviz_gap_stat(default, maxSE = list(method = "firstmax"))), "ggplot")
})

test_that("packages that read kmeans objects read ours alike", {
  for (package in c("broom", "factoextra", "ggfortify", "clue")) skip_if_not_installed(package)
  skip_on_cran()
  x <- as.data.frame(scale(USArrests))
  readings <- with_both({
    fit <- kmeans(x, 4, algorithm = "Hartigan-Wong")
    list(
      as.data.frame(broom::tidy(fit)), as.data.frame(broom::glance(fit)), broom::augment(fit, x)$.cluster,
      factoextra::fviz_cluster(fit, x)$data, ggplot2::fortify(fit, data = x), clue::cl_predict(fit, x)
    )
  })
  expect_equal(readings$ours, readings$theirs)
})
