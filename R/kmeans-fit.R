#' K-means clustering
#' @export
rkmeans <- function(x, centers, iter.max = 1000L, nstart = 1L,
                    algorithm = c("auto", "Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE, ...,
                    init = c("random", "kmeans++", "partition"), candidates = NULL, effort = 1,
                    weights = NULL, scale = FALSE, na.rm = FALSE, history = FALSE, threads = NULL) {
  check_dots_empty(...)
  if (missing(x)) abort_missing("x", "the data to cluster")
  if (missing(centers)) abort_missing("centers", "a number of clusters, or starting centres")
  method <- as_method(algorithm, iter.max, effort)
  trace <- if (is_number(trace)) trace > 0 else check_flag(trace)
  record <- if (check_flag(history)) "labels" else if (trace) "course" else "nothing"
  table <- training_table(x, weights, scale, na.rm)
  given <- if (!is_cluster_count(centers)) check_centers(centers, table)
  k <- if (is.null(given)) check_count(centers) else nrow(given)
  starts <- as_starts(nstart, init, candidates, given)

  result <- call_rust(
    "fit_kmeans", table, k, starts, method, record,
    threads = threads, task = "Clustering", explain = explain_failure(table)
  )
  fit <- new_fit(result, table, method, starts, threads)
  if (trace) report_trace(result)
  if (history) fit$history <- new_history(result$snapshots, table)
  report_course(fit, result$refills)
  fit
}
