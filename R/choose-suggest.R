# Which k each measure of a sweep suggests.

#' @param k Ascending integer vector.
#' @param values Double vector: a measure at each k.
#' @param errors Double vector or `NULL`: its standard errors.
#' @return The position of the point that lies furthest below the line between the two ends, if any lies below it.
#' @noRd
find_elbow <- function(k, values, errors) {
  last <- length(k)
  line <- values[[1L]] + (values[[last]] - values[[1L]]) * (k - k[[1L]]) / (k[[last]] - k[[1L]])
  depths <- (line - values)[-c(1L, last)]
  if (any(depths > 0)) which.max(depths) + 1L
}

#' @inheritParams find_elbow
#' @return The position of the first point within a standard error of the first peak, as `print.clusGap()` picks.
#' @noRd
find_first_peak <- function(k, values, errors) cluster::maxSE(values, errors %||% (0 * values), "firstSEmax")

# For each measure: its column, its title, and the function that picks a position from k, values and errors.
sweep_measures <- list(
  wss = list(column = "tot.withinss", title = "Within-cluster sum of squares", pick = find_elbow),
  silhouette = list(
    column = "silhouette", title = "Mean silhouette width", pick = function(k, values, errors) which.max(values)
  ),
  gap = list(column = "gap", title = "Gap statistic", pick = find_first_peak),
  calinski_harabasz = list(
    column = "calinski_harabasz", title = "Calinski-Harabasz index",
    pick = function(k, values, errors) which.max(values)
  ),
  davies_bouldin = list(
    column = "davies_bouldin", title = "Davies-Bouldin index", pick = function(k, values, errors) which.min(values)
  )
)

#' The measures that a sweep has, however it was since sorted or cut
#' @param sweep An object of class `"rkmeans_sweep"`.
#' @return A named list with a list for each measure: `title`; `k`, `values` and `errors` where it is defined; and the
#'   `suggested` k, which is `NA` if there are too few values to tell.
#' @noRd
sweep_curves <- function(sweep) {
  present <- Filter(function(measure) all(c("k", measure$column) %in% names(sweep)), sweep_measures)
  lapply(present, function(measure) {
    rows <- order(sweep$k)
    rows <- rows[is.finite(sweep[[measure$column]][rows])]
    curve <- list(
      k = sweep$k[rows], values = sweep[[measure$column]][rows], errors = sweep[[paste0(measure$column, "_se")]][rows]
    )
    picked <- if (length(rows) > 1L) do.call(measure$pick, curve)
    c(curve, list(title = measure$title, suggested = curve$k[picked %||% NA_integer_]))
  })
}

#' @rdname choose_k
#' @param digits Integer: significant digits.
#' @export
print.rkmeans_sweep <- function(x, ..., digits = max(3L, getOption("digits") - 3L)) {
  print(list2DF(as.list(tidy.rkmeans_sweep(x)), nrow(x)), digits = digits, row.names = FALSE)
  suggested <- vapply(sweep_curves(x), `[[`, 0, "suggested")
  suggested <- suggested[!is.na(suggested)]
  if (length(suggested) > 0L) {
    names(suggested)[names(suggested) == "wss"] <- "elbow"
    say("\nSuggested k: ", toString(paste0(suggested, " (", names(suggested), ")")), ".")
    say("Measures may disagree: take them as hints, and look at the clusters.")
  }
  if ("fit" %in% names(x)) say("The column `fit` holds each row's fit.")
  invisible(x)
}

#' @rdname choose_k
#' @export
tidy.rkmeans_sweep <- function(x, ...) {
  check_dots_empty(...)
  new_tibble(unclass(x)[names(x) != "fit"], nrow(x))
}
