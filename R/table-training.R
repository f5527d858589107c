#' The table that a fit is made from
#' @param x,weights,scale,na.rm As the user gave them to [rkmeans()].
#' @return A table. Rows of weight 0 are not in use, and are listed in `unweighted`.
#' @noRd
training_table <- function(x, weights = NULL, scale = FALSE, na.rm = FALSE) {
  table <- as_table(x)
  remark_on_columns(table)
  na.rm <- check_flag(na.rm)
  if (!is.null(weights)) weights <- check_weights(weights, table$height, na.rm)
  if (na.rm) {
    table <- drop_incomplete(table, also = which(is.na(weights)))
    if (rows_in_use(table) == 0L) {
      check_complete(table, hint = "No row is complete, so `na.rm = TRUE` leaves nothing to cluster.")
    }
  }
  if (check_flag(scale)) table <- standardise(table)
  if (is.null(weights)) table else weigh_rows(table, weights, na.rm)
}

#' @param weights As the user gave them.
#' @param height Integer: the number of rows.
#' @param na.rm Logical: whether missing weights are allowed.
#' @return A double vector.
#' @noRd
check_weights <- function(weights, height, na.rm) {
  if (!is_numbers(weights) || length(weights) != height) {
    abort_argument("weights", paste("a numeric vector with a value for each of the", count_of(height, "row")), weights)
  }
  weights <- as.double(plain_numbers(weights))
  bad <- which(weights < 0 | is.infinite(weights) | (is.na(weights) & !na.rm))
  if (length(bad) > 0L) {
    abort(
      "argument", "`weights` must be finite and not negative, but row ", bad[[1L]], " has ", weights[[bad[[1L]]]], ".",
      hint = if (is.na(weights[[bad[[1L]]]])) "Use `na.rm = TRUE` to leave such rows out."
    )
  }
  weights
}

#' @param table A table.
#' @param weights Double vector, one for each row of the data.
#' @param na.rm Logical: whether incomplete rows have been left out.
#' @return A table.
#' @noRd
weigh_rows <- function(table, weights, na.rm) {
  rows <- table$rows %||% seq_len(table$height)
  if (!is.null(table$rows)) weights <- weights[rows]
  positive <- weights > 0
  if (!any(positive)) abort("argument", "`weights` must be positive for at least one complete row.")
  if (!all(positive)) {
    # The engine will not see these rows, so it cannot check them.
    if (!na.rm) check_complete(table)
    table$unweighted <- rows[!positive]
    table$rows <- rows[positive]
    weights <- weights[positive]
  }
  table$weights <- weights
  table
}

#' Turns the engine's failures into errors that speak of the user's data
#' @param table A table.
#' @param argument String: the argument that gave the number of clusters.
#' @return A function for the `explain` of `call_rust()`.
#' @noRd
explain_failure <- function(table, argument = "centers") {
  function(failure) {
    if (failure$kind == "missing") check_complete(table)
    if (failure$kind == "too_few_rows") abort_too_few_rows(failure$facts[[1L]], failure$facts[[2L]], table, argument)
  }
}

#' @param k,distinct Numbers: the clusters asked for, and the distinct rows.
#' @inheritParams explain_failure
#' @noRd
abort_too_few_rows <- function(k, distinct, table, argument = "centers") {
  kind <- if (!is.null(table$unweighted)) " of positive weight" else if (!is.null(table$rows)) " with no missing value"
  abort(
    "too_few_rows", "`", argument, "` asks for ", count_of(k, "cluster"), ", but `", table$argument, "` has only ",
    count_of(distinct, "distinct row"), kind, "."
  )
}
