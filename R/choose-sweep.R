# A fit for each of several k, which `choose_k()` and `rclusGap()` share.

#' Match arguments as `rkmeans()` would, with its defaults
#' @param ... Arguments for [rkmeans()] other than `x` and `centers`.
#' @return A named list of them all.
#' @noRd
rkmeans_arguments <- function(...) {
  collect <- function(...) {
    check_dots_empty(...)
    as.list(environment())
  }
  formals(collect) <- formals(rkmeans)[-(1:2)]
  collect(...)
}

#' @param table The table to cluster.
#' @param k Integer vector.
#' @param arguments A list from `rkmeans_arguments()`.
#' @param draws_for_one Logical: whether k = 1 uses random numbers, as it does in `kmeans()`.
#' @return A list that describes the sweep to the engine.
#' @noRd
as_sweep <- function(table, k, arguments, draws_for_one) {
  method <- as_method(arguments$algorithm, arguments$iter.max, arguments$effort)
  list(
    k = k,
    method = with_rule(method, arguments$size, arguments$trim, table, k),
    starts = as_starts(arguments$nstart, arguments$init, arguments$candidates),
    draws_for_one = draws_for_one
  )
}

#' @param x The data.
#' @inheritParams as_sweep
#' @return The table to cluster.
#' @noRd
sweep_table <- function(x, arguments) {
  distance <- check_choice(arguments$distance, distances, "distance")
  training_table(
    x, arguments$weights, arguments$scale, arguments$na.rm, distance, arguments$columns, arguments$column_weights
  )
}

#' Fit each k that the distinct rows allow
#' @param table The table to cluster.
#' @param sweep A list from `as_sweep()`.
#' @inheritParams as_sweep
#' @param argument String: the argument that gave k.
#' @param with_indices Logical: whether to find the two indices.
#' @return A list in ascending order of `k`, with `fits`, `labels` (for the rows in use), `is_exact` (whether each
#'   distinct row has a cluster to itself), and the two indices.
#' @noRd
run_sweep <- function(table, sweep, arguments, argument, with_indices = FALSE) {
  trace <- if (is_number(arguments$trace)) arguments$trace > 0 else check_flag(arguments$trace, "trace")
  history <- check_flag(arguments$history, "history")
  found <- call_rust(
    "fit_sweep", table, sweep, if (history) "labels" else if (trace) "course" else "nothing", with_indices,
    threads = arguments$threads, task = "Clustering", explain = explain_failure(table, argument)
  )
  k <- sweep$k[sweep$k <= found$distinct]
  ascending <- order(k)
  if (!is.null(sweep$method$trim)) {
    ascending <- utils::head(ascending, count_kept_distinct(lapply(found$results[ascending], `[[`, "centers")))
  }
  if (length(ascending) == length(k) && length(k) < length(sweep$k)) {
    inform("few_rows", "`x` has only ", count_of(found$distinct, "distinct row"), ", so k stops at ", max(k), ".")
  }
  results <- found$results[ascending]
  fits <- lapply(results, function(result) {
    fit <- new_fit(result, table, sweep$method, sweep$starts, arguments$threads)
    if (trace) report_trace(result, fit)
    if (history) fit$history <- new_history(result, table)
    fit
  })
  # Once for the whole sweep, and not for each k.
  unconverged <- Filter(function(fit) !fit$details$converged, fits)
  report_course(c(unconverged, fits)[[1L]], refills = 0)
  is_exact <- k[ascending] == found$distinct
  list(
    k = k[ascending], fits = fits, labels = lapply(results, `[[`, "cluster"), is_exact = is_exact,
    calinski_harabasz = found$calinski_harabasz[ascending],
    davies_bouldin = replace(found$davies_bouldin[ascending], is_exact, NA)
  )
}

#' @param measure String: a measure that compares single rows, and has no weighted form.
#' @noRd
abort_weighted <- function(measure) {
  abort(
    "weights", "The ", measure, " is not defined for weighted rows.",
    hint = "Cluster without `weights`, or use another measure in `choose_k()`."
  )
}
