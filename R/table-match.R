#' @param like A matrix, or `NULL`.
#' @return Its column names if they can identify its columns, or else `NULL`.
#' @noRd
matchable_names <- function(like) {
  names <- dimnames(like)[[2L]]
  if (!anyNA(names) && all(nzchar(names)) && !anyDuplicated(names)) names
}

#' @param table A table.
#' @return A matrix with its columns and no rows, for other tables to match.
#' @noRd
columns_of <- function(table) {
  matrix(0, 0L, table$width, dimnames = list(NULL, table$names))
}

#' Pick a table's columns to match a matrix: by name where both have names, and else by position
#' @param table A table.
#' @param like A matrix.
#' @return A table.
#' @noRd
match_columns <- function(table, like) {
  wanted <- dimnames(like)[[2L]]
  if (is.null(wanted) || is.null(table$names) || identical(wanted, table$names)) {
    return(match_by_position(table, like))
  }
  if (is.null(matchable_names(like))) {
    if (any(table$names != wanted[seq_along(table$names)] & table$names %in% wanted[nzchar(wanted)], na.rm = TRUE)) {
      abort(
        "columns", "The columns of `", table$argument, "` cannot be matched, as some names are empty or repeated.",
        hint = "Put them in the order of the clustered data."
      )
    }
    return(match_by_position(table, like))
  }
  position <- match(wanted, table$names)
  if (anyNA(position)) {
    abort(
      "columns", "`", table$argument, "` lacks ", count_of(sum(is.na(position)), "column"), " of the clustered data: ",
      enumerate(wanted[is.na(position)]), ".",
      hint = "Columns are matched by name. To match by position, pass a matrix without column names."
    )
  }
  repeated <- intersect(wanted, table$names[duplicated(table$names)])
  if (length(repeated) > 0L) {
    abort("columns", "`", table$argument, "` has more than one column called ", enumerate(repeated), ".")
  }
  table[c("columns", "names", "width")] <- list(position, wanted, length(wanted))
  if (!is.null(table$prescaling)) table$prescaling <- lapply(table$prescaling, `[`, position)
  table
}

#' @inheritParams match_columns
#' @return A table.
#' @noRd
match_by_position <- function(table, like) {
  if (table$width != ncol(like)) {
    abort(
      "columns", "`", table$argument, "` has ", count_of(table$width, "column"), ", but the clustered data has ",
      ncol(like), "."
    )
  }
  table
}

#' @param x Any object.
#' @param names Character vector or `NULL`: the names of the clustered columns.
#' @return Logical: whether it is a table with as many columns, of which none has one of those names.
#' @noRd
shares_only_width <- function(x, names) {
  own <- if (length(dim(x)) == 2L) dimnames(x)[[2L]]
  !is.null(own) && length(own) == length(names) && !any(own %in% names)
}
