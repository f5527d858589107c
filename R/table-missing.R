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

#' Leave out the rows that have a missing or infinite value, unless the distance passes over such cells
#' @param table A table.
#' @param also Integer vector: more rows to leave out.
#' @return A table.
#' @noRd
drop_incomplete <- function(table, also = NULL) {
  drop_rows(table, c(if (!identical(table$distance, "cells")) unlist(missing_rows(table)), also))
}

#' @inheritParams drop_incomplete
#' @param dropped Integer vector: the rows that are not to be in use.
#' @return A table.
#' @noRd
drop_rows <- function(table, dropped) {
  if (length(dropped) > 0L) table$rows <- seq_len(table$height)[-dropped]
  table
}

#' Raise the error that says where a table is missing or infinite, if it is
#' @param table A table.
#' @param hint String: what to do about it.
#' @noRd
check_complete <- function(table, hint = "Use `na.rm = TRUE` to leave those rows out.") {
  rows <- missing_rows(table)
  bad <- which(lengths(rows) > 0L)
  if (length(bad) == 0L) {
    return(invisible())
  }
  table["rows"] <- list(NULL)
  values_at <- function(j) {
    if (table$sparse) table_sparse_matrix(table)[rows[[j]], j] else table_values(table, j)[rows[[j]]]
  }
  for (j in bad[lengths(rows[bad]) == table$height]) check_filled(values_at(j), column_titles(table, j), table$argument)
  shown <- utils::head(bad, 10L)
  values <- lapply(shown, values_at)
  lines <- unlist(Map(locate_values, values, rows[shown], column_titles(table, shown)))
  if (length(bad) > 10L) lines <- c(lines, paste0("* And ", count_of(length(bad) - 10L, "more column"), "."))
  kinds <- c("missing", "infinite")[c(anyNA(unlist(values)), any(is.infinite(unlist(values))))]
  abort("missing", "`", table$argument, "` has ", paste(kinds, collapse = " and "), " values.", hint = c(lines, hint))
}

#' Leaving rows out is no cure for a column that has no values at all
#' @param values A numeric vector: a whole column.
#' @param title String from `column_titles()`.
#' @param argument String: the table's name in messages.
#' @noRd
check_filled <- function(values, title, argument) {
  if (any(is.nan(values)) && all(is.na(values))) {
    abort(
      "missing", title, " of `", argument, "` is all NaN, as `scale()` leaves a constant column.",
      hint = "Leave it out, or pass the unscaled data with `scale = TRUE`."
    )
  }
  if (all(is.na(values))) {
    abort(
      "missing", title, " of `", argument, "` is empty.",
      hint = "Leave it out. A separator at the end of each line of a file makes such a column."
    )
  }
}

#' @param values,rows Vectors: the values of a column that are not finite, and their rows.
#' @inheritParams check_filled
#' @return A character vector: a line for its missing values, and one for its infinite ones.
#' @noRd
locate_values <- function(values, rows, title) {
  vapply(split(seq_along(values), is.infinite(values)), function(at) {
    first <- at[[1L]]
    count <- count_of(length(at), "value")
    paste0("* ", title, ": ", count, ", the first in row ", rows[[first]], " (", values[[first]], ").")
  }, "")
}
