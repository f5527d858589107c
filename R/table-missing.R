#' Where a table is missing or infinite, column by column
#' @param table A table.
#' @return A list with an integer vector of rows for each column.
#' @noRd
missing_rows <- function(table) {
  table["rows"] <- list(NULL)
  if (!table$sparse) {
    # The sum is finite for nearly every clean column, and needs no copy.
    suspect <- function(values) if (is.double(values)) !is.finite(sum(values)) else anyNA(values)
    if (!any(vapply(table$blocks, suspect, NA))) {
      return(vector("list", table$width))
    }
    return(map_columns(table, function(values) if (suspect(values)) which(!is.finite(values), useNames = FALSE)))
  }
  starts <- table$blocks[[1L]]
  at <- which(!is.finite(table$blocks[[3L]]))
  columns <- table$columns %||% seq_len(table$width)
  unname(split(table$blocks[[2L]][at] + 1L, factor(findInterval(at - 1L, starts), columns)))
}

#' Leave out the rows that have a missing or infinite value
#' @param table A table.
#' @param also Integer vector: more rows to leave out.
#' @return A table.
#' @noRd
drop_incomplete <- function(table, also = NULL) {
  dropped <- c(unlist(missing_rows(table)), also)
  if (length(dropped) > 0L) table$rows <- seq_len(table$height)[-dropped]
  table
}

#' Raise the error that says where a table is missing or infinite, if it is
#' @param table A table.
#' @param hint String: what to do about it.
#' @noRd
check_complete <- function(table, hint = "Use `na.rm = TRUE` to leave those rows out.") {
  rows <- missing_rows(table)
  if (all(lengths(rows) == 0L)) {
    return(invisible())
  }
  bad <- which(lengths(rows) > 0L)
  labels <- if (is.null(table$names)) paste("Column", bad) else paste0("Column `", table$names[bad], "`")
  all_nan <- lengths(rows[bad]) == table$height & !table$sparse
  if (any(all_nan)) all_nan <- unlist(map_columns(table, function(values) all(is.nan(values))))[bad]
  if (any(all_nan)) {
    abort(
      "missing", labels[all_nan][[1L]], " of `", table$argument, "` is all NaN, as `scale()` leaves a constant column.",
      hint = "Leave it out, or pass the unscaled data with `scale = TRUE`."
    )
  }
  lines <- vapply(utils::head(seq_along(bad), 10L), function(i) {
    found <- rows[[bad[[i]]]]
    paste0("* ", labels[[i]], ": ", count_of(length(found), "value"), ", the first in row ", found[[1L]], ".")
  }, "")
  if (length(bad) > 10L) lines <- c(lines, paste0("* And ", count_of(length(bad) - 10L, "more column"), "."))
  abort("missing", "`", table$argument, "` has missing or infinite values.", hint = c(lines, hint))
}
