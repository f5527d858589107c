#' rkmeans: fast k-means clustering
#'
#' Write [rkmeans()] where you wrote [stats::kmeans()], and get the same answer or a better one, much sooner.
#'
#' @section Options:
#' * `rkmeans.threads` (integer): the default number of threads. Unset, it is every core, within the environment
#'   variable `OMP_THREAD_LIMIT`, and two under `R CMD check`. A child of [parallel::mclapply()] takes its share of
#'   those, and a worker of future, mirai or [parallel::makeCluster()] takes one. Results never depend on it.
#' * `rkmeans.progress` (logical): whether long calls show a progress bar. Unset, they do in interactive use.
#' * `rkmeans.simd` (string): `"avx2"` or `"portable"` keeps the engine from using wider instructions. Results never
#'   depend on it.
#'
#' @section Conditions:
#' Every error has class `"rkmeans_error"` and a more specific one, such as `"rkmeans_error_argument"` or
#' `"rkmeans_error_data"`. Warnings and messages are classed alike.
#'
#' @useDynLib rkmeans, .registration = TRUE
#' @keywords internal
"_PACKAGE"
