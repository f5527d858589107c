# How well a fit suits rows that it was not made from.

#' What `glance()` gives for new rows
#' @param fit A list from `as_fit()`.
#' @param newdata As the user gave it.
#' @param own Number: the mean loss of the clustered rows.
#' @return A list of `totss`, `tot.withinss`, `betweenss`, `tot.distance`, `nobs` and `loss_ratio`.
#' @noRd
new_losses <- function(fit, newdata, own) {
  rows <- new_rows(fit, newdata)
  distances <- place_rows_of(rows)$distance
  kept <- which(!is.na(distances))
  # The fit's own total lacks its outliers, so like is compared with like.
  trimmed <- trimmed_count(length(kept), fit$details$method$trim %||% 0)
  if (trimmed > 0) kept <- sort(kept[utils::head(order(distances[kept]), -trimmed)])
  within <- sum(as_losses(distances[kept], fit))
  total <- if (length(kept) == 0L) 0 else loss_about_one(rows, kept)
  list(
    totss = total, tot.withinss = within, betweenss = total - within, tot.distance = sum(distances[kept]),
    nobs = length(kept), loss_ratio = if (length(kept) == 0L) NA_real_ else within / length(kept) / own
  )
}

#' @param rows A list from `new_rows()`.
#' @param kept Integer vector: some of its rows, which can be measured.
#' @return A number: their loss about one centre of their own, or `NA` if only flexclust knows the distance.
#' @noRd
loss_about_one <- function(rows, kept) {
  if (!is.null(rows$fit$details$family) && fit_distance(rows$fit) != "euclidean") {
    return(NA_real_)
  }
  table <- replace(rows$table, "rows", list(kept))
  start <- to_engine_units(rows$fit$centers[1L, , drop = FALSE], table)
  call_rust(
    "fit_kmeans", table, 1L, as_starts(1L, NULL, NULL, start), as_method("Lloyd", 10L, 0), "nothing",
    task = "Measuring distances"
  )$totss
}
