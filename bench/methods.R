# Every other export and method, on a small and a large table, in milliseconds. A fit is listed for scale.

source("bench/common.R")
source("bench/inputs.R")

drawn <- function(plot) ggplot2::ggsave(withr::local_tempfile(fileext = ".png"), plot, width = 6, height = 4, dpi = 96)
shown <- function(x) utils::capture.output(print(x))

time_all <- function(n) {
  data <- as.data.frame(blobs(n, 8L, 6L))
  fit <- rkmeans(data, 6L)
  kcca <- rkcca(data, fit$centers)
  sweep <- choose_k(data, 1:6, sample = 200L)
  widths <- rsilhouette(fit, data, sample = 200L)
  halves <- split(data, rep(1:2, each = n / 2))
  drawn(ggplot2::autoplot(fit, data))
  calls <- alist(
    rkmeans(data, fit$centers), rkmeans(data, fit$centers, scale = TRUE), rkmeans(data, fit$centers, na.rm = TRUE),
    rkmeans(data, fit$centers, weights = rep(2, n)), rkmeans(data, fit$centers, history = TRUE),
    rkmeans(data, fit$centers, algorithm = "MacQueen"), rkmeans_shards(halves, fit$centers),
    shown(fit), shown(summary(fit)), fitted(fit), residuals(fit, data), predict(fit, data, "distance"), tidy(fit),
    glance(fit), augment(fit, data), cluster_profile(fit, data), reorder(fit), rkcca(data, fit$centers),
    flexclust::as.kcca(fit, data), predict(kcca, data), glance(kcca), augment(kcca, data),
    rsilhouette(fit, data, sample = 200L), choose_k(data, 1:6, c("calinski_harabasz", "davies_bouldin")),
    drawn(ggplot2::autoplot(fit, data)), drawn(ggplot2::autoplot(sweep)), drawn(ggplot2::autoplot(widths))
  )
  frame <- environment()
  stats::setNames(vapply(calls, \(call) 1000 * timed(eval(call, frame), 0.1)$seconds, 0), vapply(calls, deparse1, ""))
}

set.seed(1L)
times <- sapply(c(`300 rows` = 300, `1,000,000 rows` = 1e6), time_all)
show_table("Milliseconds", data.frame(call = rownames(times), round(times, 2L), check.names = FALSE))
