# tidyclust finds its engines in modelenv's registry, and calls them by their exported names.

#' An engine for tidyclust
#'
#' Once rkmeans and tidyclust are both loaded, in either order, `k_means()` has the engine `"rkmeans"`. It works with
#' `fit()`, `predict()`, `augment()`, the `extract_*()` functions, the metrics, workflows and `tune_cluster()`. Any
#' argument of [rkmeans()] can be given to `set_engine()`.
#'
#' ```r
#' library(tidyclust)
#' fit <- k_means(num_clusters = 4) |>
#'   set_engine("rkmeans", nstart = 10) |>
#'   fit(~ ., data = USArrests)
#' extract_centroids(fit)
#' predict(fit, USArrests)
#' predict(fit, USArrests, type = "raw", opts = list(type = "distance"))
#' ```
#'
#' * With `algorithm = "Hartigan-Wong"` the results are those of the engine `"stats"` under the same seed. As there,
#'   clusters are numbered in the order of their first rows.
#' * tidyclust's metrics measure `new_data` by plain Euclidean distance in its own units, unless they get a `dist_fun`.
#'   So standardise with `recipes::step_normalize()` in preference to `scale = TRUE`. Without `new_data`, the sums of
#'   squares are those of the fit.
#' * `extract_fit_engine()` gives the fit of `rkmeans()`, for `summary()`, `plot()` and the rest. Where tidyclust's
#'   metrics can use the rows, it keeps them as the attribute `training_data`.
#'
#' The functions below are for tidyclust to call.
#'
#' @param x,new_data Numeric matrices.
#' @param centers The `num_clusters` of `k_means()`.
#' @param ... Passed on to [rkmeans()], or to tidyclust's method for `"kmeans"`.
#' @param object A fit from [rkmeans()].
#' @param prefix String: what comes before a cluster's number in its name.
#' @param labels Character vector or `NULL`: the clusters' names in full.
#'
#' @return A fit, a factor of clusters, and a tibble with such a factor as `.cluster`.
#' @seealso [step_rkmeans()], to make clusters a feature of another model.
#' @name rkmeans-tidyclust
#' @export
.k_means_fit_rkmeans <- function(x, centers = NULL, ...) {
  if (is.null(centers)) abort_missing("num_clusters", "a number of clusters, given to `k_means()`")
  if (is_cluster_count(centers)) check_count(centers, name = "num_clusters")
  fit <- rkmeans(x, centers, ...)
  fit <- renumber(fit, order(match(seq_along(fit$size), fit$cluster)))
  if (!is_plain_euclidean(fit)) {
    inform("metrics", "tidyclust's metrics measure `new_data` by plain Euclidean distance, which this fit does not.")
  } else if (is.matrix(x) && !anyNA(fit$cluster) && !fit$details$weighted && is.null(fit$details$method$size)) {
    # From these tidyclust sums the squares afresh, with every row counted once, at its nearest centre.
    attr(fit, "training_data") <- x
  }
  fit
}

#' @rdname rkmeans-tidyclust
#' @export
.k_means_predict_rkmeans <- function(object, new_data, prefix = "Cluster_", labels = NULL) {
  k <- length(object$size)
  levels <- as.character(labels %||% paste0(prefix, seq_len(k)))[seq_len(k)]
  if (anyNA(levels) || anyDuplicated(levels)) abort_argument("labels", count_of(k, "distinct name"), labels)
  structure(label_processed_rows(object, new_data), levels = levels, class = "factor")
}

# The method for "kmeans" takes the `NA` of a row that was left out for a cluster, and misnames those after it.
#' @rdname rkmeans-tidyclust
#' @exportS3Method tidyclust::extract_cluster_assignment
extract_cluster_assignment.rkmeans <- function(object, ...) { # nolint: object_name_linter, object_length_linter.
  one_row_each <- structure(list(cluster = seq_along(object$size), size = object$size), class = "kmeans")
  tidyclust::extract_cluster_assignment(one_row_each, ...)[fit_labels(object), , drop = FALSE]
}

#' tidymodels treats new rows just as it treated the training rows, so their units are not judged
#' @inheritParams rkmeans-tidyclust
#' @return An integer vector.
#' @noRd
label_processed_rows <- function(object, new_data) {
  unname(nearest_centers(object, table_for(object, new_data, "new_data")))
}

#' Register the engine as soon as tidyclust is loaded, which this never causes
#' @noRd
offer_engine_to_tidyclust <- function() {
  setHook(packageEvent("tidyclust", "onLoad"), function(...) register_engine())
  # As in a hook, a failure is shown, and does not stop the package from loading.
  if (isNamespaceLoaded("tidyclust")) try(register_engine())
}

#' @noRd
register_engine <- function() {
  # The registry outlives our namespace, and refuses a second entry.
  if ("rkmeans" %in% modelenv::get_from_env("k_means")$engine) {
    return(invisible())
  }
  set <- function(setter, ...) setter(model = "k_means", mode = "partition", eng = "rkmeans", ...)
  set(modelenv::set_model_engine)
  for (package in c("rkmeans", "tidyclust")) set(modelenv::set_dependency, pkg = package)
  modelenv::set_model_arg(
    model = "k_means", eng = "rkmeans", exposed = "num_clusters", original = "centers",
    func = list(pkg = "dials", fun = "num_clusters"), has_submodel = FALSE
  )
  set(modelenv::set_encoding, options = list(
    predictor_indicators = "traditional", compute_intercept = TRUE, remove_intercept = TRUE, allow_sparse_x = TRUE
  ))
  set(modelenv::set_fit, value = list(
    interface = "matrix", protect = c("x", "centers"), func = c(pkg = "rkmeans", fun = ".k_means_fit_rkmeans"),
    defaults = list()
  ))
  predictors <- list(
    cluster = c(pkg = "rkmeans", fun = ".k_means_predict_rkmeans"), raw = c(pkg = "stats", fun = "predict")
  )
  args <- list(object = quote(object$fit), quote(new_data))
  for (type in names(predictors)) {
    set(modelenv::set_pred, type = type, value = list(pre = NULL, post = NULL, func = predictors[[type]], args = args))
  }
}
