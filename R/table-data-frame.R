#' @param x A data frame.
#' @param argument String: its name in messages.
#' @param wanted Character vector of column names, or `NULL` for all. Other columns may be of any type.
#' @return A table, with the names that `as.matrix()` would give.
#' @noRd
data_frame_table <- function(x, argument, wanted) {
  if (is.null(wanted) && inherits(x, c("grouped_df", "rowwise_df"))) check_ungrouped(x, argument)
  blocks <- c(unclass(x))
  names <- names(blocks)
  prescaling <- geometry <- NULL
  if (!all_plain_vectors(blocks)) {
    is_geometry <- vapply(blocks, inherits, NA, "sfc")
    geometry <- if (any(is_geometry)) names[is_geometry]
    blocks <- flatten_columns(blocks[!is_geometry])
    labels <- Map(column_labels, blocks, names(blocks))
    if (!is.null(wanted)) {
      used <- rep(seq_along(labels), lengths(labels))[unlist(labels) %in% wanted]
      if (length(used) == 0L) {
        return(new_table(list(), .row_names_info(x, 2L), 0L, character(), NULL))
      }
      blocks <- blocks[unique(used)]
      labels <- labels[unique(used)]
    }
    check_column_types(blocks, argument)
    prescaling <- joint_scale_attributes(blocks, lengths(labels))
    blocks <- lapply(blocks, plain_numbers)
    names <- unlist(labels, use.names = FALSE)
  }
  # Negative where the row names are automatic.
  height <- .row_names_info(x)
  width <- if (is.null(names)) length(blocks) else length(names)
  new_table(blocks, abs(height), width, names, if (height > 0L) row.names(x), FALSE, prescaling, geometry)
}

#' The common case, which a loop tells sooner than `vapply()` does
#' @param columns A list.
#' @return Logical: whether all are numeric vectors with no class or dimensions.
#' @noRd
all_plain_vectors <- function(columns) {
  for (column in columns) {
    if (!is.numeric(column) || !is.null(attributes(column))) {
      return(FALSE)
    }
  }
  TRUE
}

#' `select()` keeps grouping columns unasked, and they would then drive the clusters
#' @inheritParams data_frame_table
#' @param among Character vector: the columns that would be clustered on.
#' @noRd
check_ungrouped <- function(x, argument, among = names(x)) {
  groups <- intersect(names(attr(x, "groups")), among)
  if (length(groups) > 0L) {
    abort(
      "data", "`", argument, "` is grouped by ", enumerate(groups), ", which would be clustered on too.",
      hint = "Call `ungroup()` before `select()`."
    )
  }
}

#' Replace columns that are themselves data frames with their columns
#' @param columns A list.
#' @return A named list.
#' @noRd
flatten_columns <- function(columns) {
  names(columns) <- names(columns) %||% character(length(columns))
  if (!any(vapply(columns, is.data.frame, NA))) {
    return(columns)
  }
  flatten <- function(column, name) {
    if (!is.data.frame(column)) {
      return(stats::setNames(list(column), name))
    }
    inner <- flatten_columns(as.list(column))
    stats::setNames(inner, column_labels(column, name))
  }
  do.call(c, unname(Map(flatten, columns, names(columns))))
}

#' @param column A vector, matrix or data frame.
#' @param name String: its name in the data frame.
#' @return A character vector with a name for each of its columns.
#' @noRd
column_labels <- function(column, name) {
  width <- if (length(dim(column)) == 2L) ncol(column) else 1L
  if (width == 1L) name else paste(name, colnames(column) %||% seq_len(width), sep = ".", recycle0 = TRUE)
}

#' @param columns A named list.
#' @inheritParams data_frame_table
#' @noRd
check_column_types <- function(columns, argument) {
  bad <- columns[!vapply(columns, function(column) is_numbers(column) && length(dim(column)) <= 2L, NA)]
  if (length(bad) == 0L) {
    return(invisible())
  }
  types <- vapply(bad, function(column) c(setdiff(class(column), c("AsIs", "matrix")), typeof(column))[[1L]], "")
  misread <- explain_text_columns(bad, names(bad))
  abort(
    "data", "Every column of `", argument, "` must be numeric, but these are not: ",
    enumerate(paste0("`", names(bad), "` <", types, ">"), quote = "", most = 100L), ".",
    hint = c(
      misread, "Leave them out, or convert them to numbers first.",
      if (argument == "x" && length(misread) < length(bad)) {
        "To cluster on factors, text or dates, select them with `columns` in `rkmeans()`, as in `columns = ~ .`."
      }
    )
  )
}
