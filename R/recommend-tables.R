# Finds the columns of the recommender's tables.

#' @param table Any object.
#' @param name String: the argument.
#' @noRd
check_table <- function(table, name) {
  if (!is.data.frame(table)) abort_argument(name, "a data frame", table)
}

#' @param value Any object.
#' @param most Number: how many names it may hold.
#' @param optional Logical: whether it may be `NULL`.
#' @param name String: the argument.
#' @return A character vector or `NULL`.
#' @noRd
check_column_names <- function(value, most = 1L, optional = FALSE, name = deparse(substitute(value))) {
  is_names <- is.character(value) && length(value) >= 1L && length(value) <= most && !anyNA(value)
  if (!is_names && !(optional && is.null(value))) {
    abort_argument(name, if (most == 1L) "the name of a column" else "the name of a column, or several", value)
  }
  unname(value)
}

#' @param table A data frame.
#' @param column String.
#' @return An integer vector: where the table has that name, or else the name in another case or padded.
#' @noRd
column_positions <- function(table, column) {
  exact <- which(names(table) == column)
  if (length(exact) > 0L) {
    return(exact)
  }
  simplify <- function(name) tolower(trimws(encodeString(name)))
  which(simplify(names(table)) == simplify(column))
}

#' @inheritParams column_positions
#' @param name String: the table's argument.
#' @param argument String: the argument that names the column.
#' @return A list of the column's `values` and of a `label` for messages.
#' @noRd
pull_column <- function(table, column, name, argument) {
  position <- column_positions(table, column)
  if (length(position) == 0L) {
    abort(
      "column", "`", name, "` has no column `", column, "`. It has ",
      if (length(table) == 0L) "no columns" else enumerate(encodeString(names(table))), ".",
      hint = paste0("Name the right one with `", argument, "`.")
    )
  }
  if (length(position) > 1L) {
    abort("column", "`", name, "` has ", length(position), " columns named `", column, "`.", hint = "Keep one.")
  }
  values <- .subset2(table, position)
  label <- paste0("`", name, "$", names(table)[[position]], "`")
  if (NCOL(values) != 1L || is.data.frame(values)) {
    abort("column", label, " must be a single column, not a table of its own.")
  }
  list(values = values, label = label)
}

#' @param ids A vector of ids or a data frame, as the user gave it.
#' @inheritParams pull_column
#' @return What `pull_column()` returns.
#' @noRd
pull_ids <- function(ids, column, name, argument) {
  if (is.data.frame(ids)) {
    return(pull_column(ids, column, name, argument))
  }
  if (!is.atomic(ids) || is.null(ids) || length(dim(ids)) > 1L) {
    abort_argument(name, "a data frame or a vector of ids", ids)
  }
  list(values = ids, label = paste0("`", name, "`"))
}

#' Pull columns of text, where the one of the default name may be absent
#' @inheritParams pull_column
#' @param columns Character vector or `NULL`.
#' @param is_default Logical: whether the user left `argument` alone.
#' @param used Character vector: the columns that serve another purpose.
#' @return A list of what `pull_column()` returns.
#' @noRd
pull_text_columns <- function(table, columns, name, argument, is_default, used) {
  if (!is_default || is.null(columns) || !is.null(first_present(table, columns))) {
    return(lapply(columns, function(column) pull_column(table, column, name, argument)))
  }
  is_spare <- vapply(table, function(values) is.character(values) || is.factor(values) || is.list(values), NA)
  is_spare[unlist(lapply(used, column_positions, table = table))] <- FALSE
  if (any(is_spare)) {
    inform(
      "unused_columns", "`", name, "` has no column `", columns, "`. Set `", argument, "` to use ",
      enumerate(encodeString(names(table)[is_spare])), " instead, or to NULL for none."
    )
  }
  list()
}

#' @inheritParams recommend
#' @param rating_col As in `choose_columns()`.
#' @return A list of the checked names: of the ids in `users`, and of `user`, `item` and `rating` in other tables.
#' @noRd
check_named_columns <- function(user_col, item_col, rating_col) {
  user_col <- check_column_names(user_col, most = 2L, optional = TRUE)
  list(
    users = user_col[1L], user = user_col[length(user_col)], item = check_column_names(item_col, optional = TRUE),
    rating = if (identical(rating_col, NA)) NA else check_column_names(rating_col, optional = TRUE)
  )
}

#' The columns of a table of users and items that comes after the model was built
#' @param model A model.
#' @param table A data frame.
#' @param user_col,item_col Strings, or `NULL` for the name that the model was built with, or else the default name.
#' @param rating_col String, `NULL` for none, or `NA` to choose likewise if the table has such a column.
#' @return A list of the names of the columns `user`, `item` and `rating`.
#' @noRd
choose_columns <- function(model, table, user_col, item_col = NULL, rating_col = NULL) {
  choose <- function(given, role) {
    if (is.null(given)) c(first_present(table, c(model$columns[[role]], role)), model$columns[[role]])[[1L]] else given
  }
  if (identical(rating_col, NA)) {
    rating_col <- if (!is.null(model$columns$rating)) first_present(table, c(model$columns$rating, "rating"))
  }
  list(user = choose(user_col, "user"), item = choose(item_col, "item"), rating = rating_col)
}

#' @param table Any object.
#' @param columns Character vector.
#' @return The first of `columns` that `table` has if it is a data frame, or else `NULL`.
#' @noRd
first_present <- function(table, columns) {
  if (is.data.frame(table)) Find(function(column) length(column_positions(table, column)) > 0L, columns)
}

#' @param rows Integer vector.
#' @return A string such as "row 3" or "rows 3, 8".
#' @noRd
name_rows <- function(rows) {
  paste(if (length(rows) == 1L) "row" else "rows", enumerate(rows, ""))
}
