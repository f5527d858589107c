# Shows the results of bench/speed.R, and publishes them to the manual.

against_fastest <- function(results) {
  ordered <- results[order(results$theirs), ]
  fastest <- ordered[!duplicated(ordered[c("work", "input")]), ]
  fastest <- fastest[order(as.integer(rownames(fastest))), ]
  transform(fastest, ratio = fastest$theirs / fastest$ours, ratio_avx2 = fastest$theirs / fastest$ours_avx2)
}

summarise_work <- function(rows) {
  data.frame(
    work = rows$work[[1L]], inputs = nrow(rows), geometric_mean = geometric_mean(rows$ratio),
    without_avx512 = geometric_mean(rows$ratio_avx2), worst = min(rows$ratio), on = rows$input[[which.min(rows$ratio)]]
  )
}

draw_chart <- function(fastest) {
  shown <- fastest[nzchar(fastest$shape), ]
  shown$gave_up <- grepl("gives up", shown$work)
  panels <- c(
    Lloyd = "Lloyd\nv. the fastest peer", `Hartigan-Wong` = "Hartigan-Wong\nv. kmeans()",
    Default = "The default call\nv. kmeans()", `k-means++` = "k-means++\nv. the fastest peer",
    `predict()` = "predict()\nv. the fastest peer"
  )
  shown$panel <- factor(sub(", where.*", "", shown$work), names(panels), panels)
  shown <- shown[!is.na(shown$panel), ]
  shown$input <- factor(shown$input, rev(unique(shown$input)))
  ggplot2::ggplot(shown, ggplot2::aes(.data$ratio, .data$input)) +
    ggplot2::geom_vline(xintercept = 1, colour = "grey40") +
    ggplot2::geom_segment(ggplot2::aes(xend = 1, yend = .data$input), colour = "grey75") +
    ggplot2::geom_point(ggplot2::aes(colour = .data$ratio < 1, shape = .data$gave_up), size = 2) +
    ggplot2::facet_wrap("panel", nrow = 1L) +
    ggplot2::scale_x_log10(breaks = c(1, 2, 5, 10, 20, 50), minor_breaks = NULL) +
    ggplot2::scale_colour_manual(values = c("#0072B2", "#D55E00"), guide = "none") +
    ggplot2::scale_shape_manual(
      NULL, values = c(`FALSE` = 16L, `TRUE` = 1L), breaks = TRUE, labels = "kmeans() gave up early, at a higher total"
    ) +
    ggplot2::labs(x = "Times faster than the peer (log scale; left of the line is a loss)", y = NULL) +
    ggplot2::theme_light() +
    ggplot2::theme(legend.position = "bottom")
}

report <- function(results, publish) {
  rownames(results) <- NULL
  fastest <- against_fastest(results)
  show_table("Every peer (seconds; total is the peer's sum of squares over ours)", results)
  show_table("Against the fastest peer", do.call(rbind, lapply(split(fastest, fastest$work), summarise_work)))
  if (publish) {
    results[c("theirs", "ours", "ours_avx2")] <- lapply(results[c("theirs", "ours", "ours_avx2")], signif, 3L)
    results$total <- round(results$total, 4L)
    utils::write.csv(results, "vignettes/speed.csv", row.names = FALSE)
    ggplot2::ggsave("vignettes/speed.png", draw_chart(fastest), width = 10, height = 6, dpi = 100)
  }
}
