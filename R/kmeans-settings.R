# Checks the settings of a fit, and puts them as the engine reads them.

algorithms <- c("auto", "Hartigan-Wong", "Lloyd", "Forgy", "MacQueen", "mini-batch")
seedings <- c("random", "kmeans++", "partition")

#' @param algorithm,iter.max,effort As the user gave them to [rkmeans()].
#' @return A list.
#' @noRd
as_method <- function(algorithm, iter.max, effort = 1) {
  list(
    algorithm = check_choice(algorithm, algorithms),
    iter.max = check_count(iter.max),
    effort = check_number(effort, max = 1000000L)
  )
}

#' @param nstart,init,candidates As the user gave them to [rkmeans()].
#' @param centers A matrix of starting centres in the engine's units, or `NULL`.
#' @return A list.
#' @noRd
as_starts <- function(nstart, init, candidates = NULL, centers = NULL) {
  init <- check_choice(init, seedings)
  list(
    init = if (is.null(centers)) init else "given",
    nstart = check_count(nstart, max = 1000000L),
    candidates = if (!is.null(candidates)) check_count(candidates, max = 1000L),
    centers = centers
  )
}

#' @param centers As the user gave it.
#' @return Logical: whether it is meant as a number of clusters, and not as starting centres.
#' @noRd
is_cluster_count <- function(centers) {
  length(centers) <= 1L && is.null(dim(centers))
}

#' @param centers Starting centres, as the user gave them.
#' @param table The table that is to be clustered.
#' @param argument String: their name in messages.
#' @return A matrix in the engine's units, with the table's columns.
#' @noRd
check_centers <- function(centers, table, argument = "centers") {
  if (is.null(dim(centers)) && table$width > 1L) {
    abort_argument(argument, paste("one number, or a table of centres with", table$width, "columns"), centers)
  }
  given <- check_not_empty(as_table(centers, argument, columns_of(table)))
  check_complete(given, hint = NULL)
  centers <- table_matrix(given)
  check_distinct_centers(centers, argument)
  to_engine_units(centers, table)
}

#' @param centers A double matrix.
#' @inheritParams check_centers
#' @noRd
check_distinct_centers <- function(centers, argument) {
  # Equal rows have equal sums, so the slow comparison is rarely needed.
  sums <- .rowSums(centers, nrow(centers), ncol(centers))
  later <- if (anyDuplicated(sums)) anyDuplicated(centers) else 0L
  if (later > 0L) {
    earlier <- which(colSums(t(centers) != centers[later, ]) == 0L)[[1L]]
    abort("argument", "The centres in `", argument, "` must differ, but ", earlier, " and ", later, " are equal.")
  }
}
