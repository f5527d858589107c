# Which k each measure of a sweep suggests.

#' The k after which the sum of squares stops falling by large factors
#' @param k Ascending integer vector.
#' @param values Double vector: a measure at each k.
#' @param ... What other measures need.
#' @return The position of the elbow, or `NULL` if there is no clear one.
#' @noRd
find_elbow <- function(k, values, ...) {
  # A poor fit can make the curve rise, and a sum of 0 has no logarithm.
  lowest <- cummin(values[values > 0])
  drops <- -diff(log(lowest)) / diff(k[values > 0])
  later <- rev(cummax(rev(drops)))[-1L]
  ratios <- (drops[-length(drops)] / later)[later > 0]
  if (any(ratios >= 2.5)) which.max(ratios) + 1L
}

#' The bend that the eye finds in any falling curve
#' @inheritParams find_elbow
#' @return The position of the point that lies furthest below the line between the two ends, if any lies below it.
#' @noRd
find_bend <- function(k, values) {
  last <- length(k)
  line <- values[[1L]] + (values[[last]] - values[[1L]]) * (k - k[[1L]]) / (k[[last]] - k[[1L]])
  depths <- (line - values)[-c(1L, last)]
  if (any(depths > 0)) which.max(depths) + 1L
}

#' @inheritParams find_elbow
#' @param errors Double vector or `NULL`: the standard errors.
#' @param gap_rule String or `NULL`. A sweep of format 1 has none, and picks as `print.clusGap()` does.
#' @return A position.
#' @noRd
find_peak <- function(k, values, errors, gap_rule) {
  cluster::maxSE(values, errors %||% (0 * values), gap_rule %||% "firstSEmax")
}

# The prediction strength from which Tibshirani and Walther take clusters to be real.
least_strength <- 0.8

#' @inheritParams find_elbow
#' @return The position of the most clusters that are stable, or `NULL` if none are.
#' @noRd
find_last_stable <- function(k, values, ...) {
  if (any(values >= least_strength)) max(which(values >= least_strength))
}

# For each measure: its column, its title, and the function that picks a position from a curve.
sweep_measures <- list(
  wss = list(column = "tot.withinss", title = "Within-cluster sum of squares", pick = find_elbow),
  silhouette = list(
    column = "silhouette", title = "Mean silhouette width", pick = function(k, values, ...) which.max(values)
  ),
  gap = list(column = "gap", title = "Gap statistic", pick = find_peak),
  stability = list(column = "stability", title = "Prediction strength", pick = find_last_stable),
  calinski_harabasz = list(
    column = "calinski_harabasz", title = "Calinski-Harabasz index",
    pick = function(k, values, ...) which.max(values)
  ),
  davies_bouldin = list(
    column = "davies_bouldin", title = "Davies-Bouldin index", pick = function(k, values, ...) which.min(values)
  )
)

#' The measures that a sweep has, however it was since sorted or cut
#' @param sweep An object of class `"rkmeans_sweep"`.
#' @return A named list with a list for each measure: `title`; `k`, `values` and `errors` where it is defined; the
#'   `suggested` k, which is `NA` if there are too few values to tell; and the `doubt` about it, from `suggest_k()`.
#' @noRd
sweep_curves <- function(sweep) {
  present <- Filter(function(measure) all(c("k", measure$column) %in% names(sweep)), sweep_measures)
  # Once every row lies on its centre, more clusters have nothing to add.
  highest <- if (0 %in% sweep[["tot.withinss"]]) Inf else max(sweep$k, 0L)
  Map(name = names(present), present, f = function(name, measure) {
    rows <- order(sweep$k)
    rows <- rows[is.finite(sweep[[measure$column]][rows]) & !duplicated(sweep$k[rows])]
    curve <- list(
      k = sweep$k[rows], values = sweep[[measure$column]][rows], errors = sweep[[paste0(measure$column, "_se")]][rows]
    )
    c(curve, title = measure$title, suggest_k(name, curve, highest, attr(sweep, "gap_rule")))
  })
}

#' @param name String: a measure.
#' @param curve A list of `k`, `values` and `errors`.
#' @param highest Number: the highest k that was tried, or `Inf` if no higher one could do better.
#' @inheritParams find_peak
#' @return A list of the `suggested` k and the `doubt`: `"none"`, `"gentle"` for no clear elbow, `"unstable"` where only
#'   a k below the range could be stable, or `"end"` for a best value at an end of the range that other k lie beyond.
#' @noRd
suggest_k <- function(name, curve, highest, gap_rule) {
  if (length(curve$k) < 2L) {
    return(list(suggested = NA_integer_, doubt = "none"))
  }
  picked <- do.call(sweep_measures[[name]]$pick, c(curve, list(gap_rule = gap_rule)))
  if (is.null(picked) && name == "stability") {
    # One cluster is always stable, so it need not have been tried.
    is_one <- curve$k[[1L]] == 2L
    return(list(suggested = if (is_one) 1L else NA_integer_, doubt = if (is_one) "none" else "unstable"))
  }
  if (is.null(picked)) {
    return(list(suggested = curve$k[find_bend(curve$k, curve$values) %||% NA_integer_], doubt = "gentle"))
  }
  k <- curve$k[[picked]]
  is_at_end <- k == highest || name != "stability" && picked == 1L && k > if (name == "gap") 1L else 2L
  list(suggested = k, doubt = if (is_at_end) "end" else "none")
}

#' @rdname choose_k
#' @param digits Integer: significant digits.
#' @export
print.rkmeans_sweep <- function(x, ..., digits = max(3L, getOption("digits") - 3L)) {
  print(list2DF(as.list(tidy.rkmeans_sweep(x)), nrow(x)), digits = digits, row.names = FALSE)
  advice <- sweep_advice(sweep_curves(x))
  if (length(advice) > 0L) writeLines(c("", advice))
  if ("fit" %in% names(x)) say("The column `fit` holds each row's fit.")
  invisible(x)
}

#' @param curves A list from `sweep_curves()`.
#' @return A character vector of lines.
#' @noRd
sweep_advice <- function(curves) {
  k <- vapply(curves, `[[`, 0, "suggested")
  doubt <- vapply(curves, `[[`, "", "doubt")
  labels <- paste0(k, " (", sub("^wss$", "elbow", names(curves)), ")")
  is_firm <- doubt == "none" & !is.na(k)
  bend <- k[doubt == "gentle" & !is.na(k)]
  c(
    if (any(is_firm)) paste0("Suggested k: ", toString(labels[is_firm]), "."),
    if (any(doubt == "gentle")) {
      paste0("There is no clear elbow", if (length(bend) > 0L) paste(", only a gentle one at k =", bend), ".")
    },
    if (any(doubt == "unstable")) "No k in this range is stable, so try fewer clusters.",
    if (any(doubt == "end")) {
      paste0("Best at the end of the range, so try a wider one: ", toString(labels[doubt == "end"]), ".")
    },
    if (!all(is.na(k))) "Measures may disagree: take them as hints, and look at the clusters."
  )
}

#' @rdname choose_k
#' @export
tidy.rkmeans_sweep <- function(x, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  new_tibble(unclass(x)[names(x) != "fit"], nrow(x))
}

#' @rdname choose_k
#' @export
glance.rkmeans_sweep <- function(x, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  new_tibble(lapply(sweep_curves(x), function(curve) if (curve$doubt == "none") curve$suggested else NA_integer_), 1L)
}
