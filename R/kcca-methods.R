#' Methods for flexclust's objects
#'
#' These work on the results of [rkcca()] and [flexclust::kcca()] with only rkmeans attached. `plot()` and `summary()`
#' are flexclust's own.
#'
#' @param x,object An object of class `"kcca"` or `"kccasimple"`.
#' @param data,y The table that was clustered. For the verbs and `autoplot()` it may have other columns, and is not
#'   needed after `save.data = TRUE`.
#' @param newdata Other rows, as for [predict.rkmeans()].
#' @param type String: `"cluster"` for labels, or `"name"` for a factor of [names][name_clusters].
#' @param ... For `plot()`, passed on to flexclust. Otherwise as for [tidy.rkmeans()].
#' @inheritParams tidy.rkmeans
#' @inheritParams autoplot.rkmeans
#'
#' @return
#' * `tidy()`: a tibble of the centres, `size`, `withinss`, the other columns of the slot `clusinfo`, and `cluster`.
#' * `glance()`: a tibble of `totss`, `tot.withinss`, `betweenss`, `iter`, `converged`, `family`, and `tot.distance`,
#'   the sum of the unsquared distances. Sums of squares are `NA` outside the kmeans family, and `totss` and
#'   `betweenss` also for a fit that did not converge. With `newdata`, as for [glance.rkmeans()].
#' * `augment()`: as for [augment.rkmeans()], with `.distance` in the family's distance.
#' * `predict()`: each row's nearest centre.
#' * `autoplot()`: a ggplot, as for [autoplot.rkmeans()]. For a custom family, the marks stand at the clusters' means.
#'
#' @examples
#' set.seed(1)
#' fit <- rkcca(iris[, 1:4], k = 3)
#' tidy(fit)
#' glance(fit)
#' augment(fit, newdata = iris[c(1, 51, 101), ])
#' ggplot2::autoplot(fit, iris)
#' @export
tidy.kccasimple <- function(x, col.names = colnames(x@centers), ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  facts <- as.list(x@clusinfo)
  tidy_clusters(x, x@centers, col.names, c(facts[1L], sums_of_squares(x)["withinss"], facts[-1L]))
}

#' @rdname tidy.kccasimple
#' @export
glance.kccasimple <- function(x, ..., newdata = NULL) {
  check_dots_empty(..., .ignored = broom_arguments)
  sums <- sums_of_squares(x)
  within <- sum(sums$withinss)
  facts <- list(
    totss = within + sums$betweenss, tot.withinss = within, betweenss = sums$betweenss, iter = x@iter,
    converged = x@converged, family = x@family@name, tot.distance = total_distance(x)
  )
  if (!is.null(newdata)) {
    fit <- kcca_as_fit(x)
    weights <- rep_len(attr(x, "weights") %||% 1, length(fit$distances))
    new <- new_losses(fit, newdata, stats::weighted.mean(as_losses(fit$distances, fit), weights, na.rm = TRUE))
    if (is.na(new$totss)) new$tot.withinss <- NA_real_
    facts[names(new)] <- new
  }
  new_tibble(facts)
}

#' @rdname tidy.kccasimple
#' @export
augment.kccasimple <- function(x, data, newdata = NULL, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  if (!is.null(newdata)) {
    placed <- place_rows_of(new_rows(kcca_as_fit(x), newdata))
    return(augment_rows(newdata, placed$cluster, placed$distance, x))
  }
  if (missing(data)) {
    data <- kept_data(x)
  } else {
    check_data_rows(as_fit(x), data)
    # Only for its warning: the distances are in the fit.
    fit_for_data(as_fit(x), data)
  }
  augment_rows(data, x@cluster, x@cldist[, 1L], x)
}

#' @rdname tidy.kccasimple
#' @export
predict.kccasimple <- function(object, newdata = NULL, ..., type = c("cluster", "name")) {
  check_dots_empty(...)
  labels <- if (is.null(newdata)) object@cluster else place_rows_of(new_rows(kcca_as_fit(object), newdata))$cluster
  if (check_choice(type, c("cluster", "name")) == "name") named_factor(labels, object) else labels
}

#' @rdname tidy.kccasimple
#' @exportS3Method ggplot2::autoplot
autoplot.kccasimple <- function(object, data, columns = NULL, labels = NULL, ..., newdata = NULL, directions = FALSE) {
  check_dots_empty(...)
  autoplot.rkmeans(object, data, columns, labels, newdata = newdata, directions = directions)
}

#' @rdname tidy.kccasimple
#' @export
plot.kccasimple <- function(x, y, ...) {
  # flexclust cannot draw these.
  if (min(dim(x@centers)) == 1L || anyNA(x@cluster)) {
    return(print(autoplot.kccasimple(x, if (missing(y)) kept_data(x, "y") else y, ...)))
  }
  if (missing(y)) flexclust::plot(x, ...) else flexclust::plot(x, data = table_matrix(as_table(y, "y", x@centers)), ...)
}

#' @rdname tidy.kccasimple
#' @export
summary.kccasimple <- function(object, ...) {
  flexclust::summary(object, ...)
}

#' A flexclust object in the shape that the verbs and plots take
#' @param object An object of class `"kccasimple"`.
#' @return A list like a fit, with each row's `distances`. Its `details` has the `family`.
#' @noRd
kcca_as_fit <- function(object) {
  scaling <- attr(object, "scaling")
  details <- list(
    family = object@family, weighted = !is.null(attr(object, "weights")), scaling = scaling,
    prescaling = attr(object, "details")$prescaling, names = attr(object, "details")$names,
    distance = if (!is.null(scaling) || runs_in_engine(object@family)) {
      family_distances[[object@family@name]]
    } else {
      "other"
    }
  )
  list(cluster = object@cluster, centers = object@centers, distances = object@cldist[, 1L], details = details)
}

#' @param fit A list from `as_fit()`.
#' @param table A table from `table_for()`.
#' @return The table, or `NULL` if only the family's R code can measure it.
#' @noRd
measurable_table <- function(fit, table) {
  if (fit_distance(fit) != "other" && suits_family(table, to_engine_units(fit$centers, table))) table
}

#' @param fit A list from `kcca_as_fit()`.
#' @param table A table whose rows in use are complete.
#' @param labels Integer vector for all rows, or `NULL` for the nearest centres.
#' @return A list of `cluster` and `distance`, for all rows.
#' @noRd
measure_rows <- function(fit, table, labels = NULL) {
  if (rows_in_use(table) == 0L) {
    return(list(cluster = rep(NA_integer_, table$height), distance = rep(NA_real_, table$height)))
  }
  if (!is.null(measurable_table(fit, table))) {
    labels <- labels %||% nearest_centers(fit, table)
    return(list(cluster = labels, distance = as.vector(center_distances(fit, table, labels))))
  }
  family <- fit$details$family
  distances <- family@dist(family_points(family, table), to_engine_units(fit$centers, table))
  assign <- if (is_standard_part("cluster", family, "kmeans")) engine_family("kmeans")@cluster else family@cluster
  labels <- labels %||% for_all_rows(as.integer(assign(distmat = distances)), table)
  distances <- for_all_rows(distances, table)
  list(cluster = labels, distance = distances[cbind(seq_along(labels), labels)])
}

#' @inheritParams kcca_as_fit
#' @return A list of `withinss` and `betweenss`, which are `NA` where the slots do not tell them.
#' @noRd
sums_of_squares <- function(object) {
  fit <- kcca_as_fit(object)
  if (fit_distance(fit) != "euclidean") {
    return(list(withinss = rep(NA_real_, object@k), betweenss = NA_real_))
  }
  weights <- rep_len(attr(object, "weights") %||% 1, length(fit$cluster))
  masses <- sum_by_cluster(weights, fit)
  # Offsets from one centre keep their digits, and make the sum exactly 0 for one cluster.
  offsets <- (t(fit$centers) - fit$centers[1L, ]) / (fit$details$scaling$scale %||% 1)
  between <- sum(masses * colSums((offsets - drop(offsets %*% masses) / sum(masses))^2))
  within <- sum_by_cluster(weights * fit$distances^2, fit)
  list(withinss = within, betweenss = if (object@converged) between else NA_real_)
}

#' @inheritParams kcca_as_fit
#' @param argument String: the argument that could have given the data.
#' @return The matrix that `save.data` kept.
#' @noRd
kept_data <- function(object, argument = "data") {
  if (!modeltools::has(object@data, "designMatrix")) {
    abort_missing(argument, "the data that was clustered, since the fit was made without `save.data`")
  }
  object@data@get("designMatrix")
}
