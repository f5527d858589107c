# Limits on sizes and trimming: the rules by which rows are assigned, other than to their nearest centre.

#' Add the assignment rule to a method, and check that the algorithm suits it and the table
#' @param method A list from `as_method()`.
#' @param size,trim As the user gave them to [rkmeans()].
#' @param table The table that is to be clustered.
#' @param k Integer vector: the numbers of clusters.
#' @return The method, with any `size` or `trim`.
#' @noRd
with_rule <- function(method, size, trim, table, k) {
  if (is.null(size) && identical(trim, 0) && is.null(table$distance)) {
    return(method)
  }
  if (!is_number(trim) || trim < 0 || trim >= 1) abort_argument("trim", "a share of the rows, from 0 to below 1", trim)
  if (trim > 0) method$trim <- check_trim(as.double(trim), rows_in_use(table), max(k))
  if (!is.null(size)) {
    if (trim > 0) abort_combination("`size`", "`trim`", "Trim first, and cluster the rows that are kept.")
    if (!is.null(table$unweighted)) abort_combination("`size`", "`weights` of 0", "Leave those rows out.")
    method$size <- check_size(size, rows_in_use(table), k)
  }
  check_algorithm_suits(method, table$distance %||% "euclidean")
  method
}

#' @inheritParams with_rule
#' @param distance String, as for `in_distance()`.
#' @noRd
check_algorithm_suits <- function(method, distance) {
  takes_distance <- switch(method$algorithm,
    `Hartigan-Wong` = ,
    MacQueen = distance %in% squared_distances,
    `mini-batch` = !distance %in% c(median_distances, "cells"),
    return(invisible())
  )
  named <- if (distance == "cells") '`na.rm = "cells"`' else paste0('`distance = "', distance, '"`')
  against <- c(if (!takes_distance) named, if (!is.null(method$size)) "`size`", if (!is.null(method$trim)) "`trim`")
  if (length(against) > 0L) {
    abort_combination(paste0('`algorithm = "', method$algorithm, '"`'), against[[1L]], 'Use "auto" or "Lloyd".')
  }
}

#' @param trim Double.
#' @param n,k Integers: the rows in use, and the most clusters.
#' @return `trim`.
#' @noRd
check_trim <- function(trim, n, k) {
  kept <- n - trimmed_count(n, trim)
  if (kept < k) {
    abort("too_few_rows", "`trim` keeps ", kept, " of ", count_of(n, "row"), ", too few for ", k, " clusters.")
  }
  trim
}

#' @inheritParams with_rule
#' @inheritParams check_trim
#' @return `"equal"`, or two integers.
#' @noRd
check_size <- function(size, n, k) {
  if (identical(size, "equal")) {
    return(size)
  }
  is_range <- is.numeric(size) && length(size) == 2L &&
    isTRUE(all(size >= 0 & size == round(size)) && size[[1L]] <= size[[2L]])
  if (!is_range) abort_argument("size", '"equal", or the least and the most rows of a cluster, as in `c(10, 50)`', size)
  explain <- function(k, limit, bound, relation) {
    abort(
      "size", "`size` cannot be met: ", count_of(k, "cluster"), " of at ", bound, " ", count_of(limit, "row"),
      " hold at ",
      bound, " ", count_of(as.double(k) * limit, "row"), ", but `x` has ", relation, count_of(n, "row"), "."
    )
  }
  if (max(k) * as.double(size[[1L]]) > n) explain(max(k), size[[1L]], "least", "only ")
  if (min(k) * as.double(size[[2L]]) < n) explain(min(k), size[[2L]], "most", "")
  if (max(k) > n) abort("too_few_rows", count_of(n, "row"), " cannot make ", count_of(max(k), "cluster"), ".")
  as.integer(pmin(size, n))
}

#' @param method A list from `with_rule()`.
#' @return Logical: whether a row's label may be other than its nearest centre.
#' @noRd
has_rule <- function(method) {
  !is.null(method$size) || !is.null(method$trim)
}

#' @param n Number of rows.
#' @param trim Number: a share of them.
#' @return How many the engine leaves out.
#' @noRd
trimmed_count <- function(n, trim) {
  floor(n * trim + 1e-9)
}

#' @param centers A matrix: the centres of a trimmed fit, which coincide where too few distinct rows were kept.
#' @noRd
check_kept_distinct <- function(centers) {
  if (anyDuplicated(centers)) {
    abort(
      "too_few_rows", "`trim` keeps only ", count_of(nrow(unique(centers)), "distinct row"), ", too few for ",
      nrow(centers), " clusters.",
      hint = "Ask for fewer clusters, or trim fewer rows."
    )
  }
}

#' @param centers A list with the centres of each fit of a trimmed sweep, in ascending order of k.
#' @return Integer: how many come before the first that keeps too few distinct rows.
#' @noRd
count_kept_distinct <- function(centers) {
  check_kept_distinct(centers[[1L]])
  first <- Position(function(one) anyDuplicated(one) > 0L, centers)
  if (is.na(first)) {
    return(length(centers))
  }
  inform(
    "few_rows", "`trim` keeps too few distinct rows for ", nrow(centers[[first]]), " clusters, so k stops at ",
    nrow(centers[[first - 1L]]), "."
  )
  first - 1L
}
