# Checks the settings of a fit, and puts them as the engine reads them.

kmeans_algorithms <- c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")
algorithms <- c("auto", kmeans_algorithms, "mini-batch")
seedings <- c("random", "kmeans++", "partition")
seeding_aliases <- c(kmeanspp = "kmeans++", `k-means++` = "kmeans++", randomcent = "random")

#' @param algorithm,iter.max,effort As the user gave them to [rkmeans()].
#' @return A list.
#' @noRd
as_method <- function(algorithm, iter.max, effort = 1) {
  # A function that wraps `kmeans()` may pass its default on.
  if (length(algorithm) == 4L && identical(algorithm, kmeans_algorithms)) algorithm <- "Hartigan-Wong"
  if (length(algorithm) == 1L && is.character(algorithm) && grepl("^k-?means(pp|\\+\\+)$", algorithm)) {
    abort("argument", 'K-means++ is a way to start, and no `algorithm`. Pass `init = "kmeans++"`.')
  }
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
  if (length(init) == 1L && is.character(init) && init %in% names(seeding_aliases)) init <- seeding_aliases[[init]]
  init <- check_choice(init, seedings)
  nstart <- check_count(nstart, max = 1000000L)
  list(
    init = if (is.null(centers)) init else "given",
    nstart = nstart,
    arithmetic = if (nstart > 1L && init == "random") kmeans_arithmetic(),
    candidates = if (!is.null(candidates)) check_count(candidates, max = 1000L),
    centers = centers
  )
}

one_random_start <- as_starts(1L, "random")

#' @param nstart Integer: the starts that were asked for, beside a start that was given.
#' @noRd
inform_one_start <- function(nstart) {
  if (nstart > 1L) inform("one_start", "The start is given, so it is the only one, and `nstart` is ignored.")
}

#' @param values As the user gave them for the number of clusters.
#' @return A string if they look like several such numbers, or else `NULL`.
#' @noRd
sweep_hint <- function(values) {
  if (is.numeric(values) && isTRUE(all(values >= 1 & values == round(values)))) {
    "To compare several numbers of clusters, use `choose_k()`."
  }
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
    expected <- paste("one number, or a table of centres with", table$width, "columns")
    abort_argument(argument, expected, centers, sweep_hint(centers))
  }
  by_position <- shares_only_width(centers, table$names) && !any(colnames(centers) %in% table$encoding$inputs)
  like <- if (by_position) matrix(0, 0L, table$width) else columns_of(table)
  needs_encoding <- !is.null(table$encoding) && !by_position && !are_centers_of(centers, table$names)
  given <- check_not_empty(
    if (needs_encoding) encoded_table(centers, table$encoding, argument) else as_table(centers, argument, like)
  )
  if (by_position) {
    inform("by_position", "`", argument, "` shares no column name with the data, so columns are matched by position.")
    given$names <- table$names
  }
  check_complete(given, hint = NULL)
  centers <- table_matrix(given)
  check_distinct_centers(centers, argument)
  centers <- to_engine_units(centers, table)
  if (!is.null(table$distance)) {
    check_measurable(in_distance(as_table(centers, argument), table$distance), "Centre", NULL)
  }
  centers
}

#' @param centers Any object.
#' @param names Character vector: the clustered columns.
#' @return Logical: whether it is laid out as a fit's centres, in which dates and ranks are plain numbers already.
#' @noRd
are_centers_of <- function(centers, names) {
  is.matrix(centers) && is.numeric(centers) && setequal(colnames(centers), names)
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
