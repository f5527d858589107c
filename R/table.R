# The one converter of users' data. A "table" describes the data to the engine without copying it:
#   blocks     vectors and matrices that stand side by side, or the slots p, i and x of a sparse matrix
#   sparse     whether it is the latter
#   height, width, names, row_names, argument
#   columns    the columns to use, in order, or NULL for all
#   rows       the rows to use, or NULL for all
#   center, scale, weights   each NULL where it does not apply
#   prescaling   the `center` and `scale` that `scale()` has already applied to the columns in use, or NULL
#   distance, moments, variables   see `in_distance()`; `variables` has the first column of each column's variable
#   encoding     how `columns` made it from a data frame, or NULL
#   geometry     the names of sf's columns, which are left out, or NULL

#' Describe a user's data to the engine
#' @param x Any object.
#' @param argument String: its name in messages.
#' @param like A matrix whose columns the table must have, or `NULL` to use all columns.
#' @return A table.
#' @noRd
as_table <- function(x, argument = "x", like = NULL) {
  is_frame <- inherits(x, "data.frame")
  if (!is_frame && is.object(x)) x <- if (is_lazy(x)) collect_table(x, argument, like) else as_known_class(x)
  table <- if (is_frame || inherits(x, "data.frame")) {
    data_frame_table(x, argument, if (!is.null(like)) matchable_names(like))
  } else if (is_sparse_matrix(x)) {
    sparse_table(x)
  } else {
    matrix_table(x, argument, like)
  }
  table$argument <- argument
  if (is.null(like)) check_not_empty(table) else match_columns(table, like)
}

#' @param blocks List of numeric vectors and matrices.
#' @param height,width Integers.
#' @param names,row_names Character vectors or `NULL`.
#' @param sparse Logical.
#' @param prescaling,geometry As described above.
#' @return A table.
#' @noRd
new_table <- function(blocks, height, width, names, row_names, sparse = FALSE, prescaling = NULL, geometry = NULL) {
  list(
    blocks = blocks, sparse = sparse, height = height, width = width, names = names, row_names = row_names,
    columns = NULL, rows = NULL, center = NULL, scale = NULL, weights = NULL, argument = NULL,
    prescaling = prescaling, geometry = geometry
  )
}

#' @param x A sparse matrix of the Matrix package.
#' @return A table.
#' @noRd
sparse_table <- function(x) {
  x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  new_table(list(x@p, x@i, x@x), x@Dim[[1L]], x@Dim[[2L]], x@Dimnames[[2L]], x@Dimnames[[1L]], sparse = TRUE)
}

#' @inheritParams as_table
#' @return A table.
#' @noRd
matrix_table <- function(x, argument, like) {
  check_coordinates(x, argument)
  values <- if (is.object(x)) plain_numbers(x) else x
  table <- if (is.matrix(values)) {
    new_table(list(values), dim(values)[[1L]], dim(values)[[2L]], dimnames(values)[[2L]], dimnames(values)[[1L]])
  } else if (!is.null(like) && ncol(like) > 1L && argument == "newdata") {
    new_table(list(values), 1L, length(values), names(values), NULL)
  } else {
    new_table(list(values), length(values), 1L, NULL, names(values))
  }
  table["prescaling"] <- list(scale_attributes(x, table$width))
  table
}

#' Refuse what is no vector or matrix of coordinates
#' @inheritParams as_table
#' @noRd
check_coordinates <- function(x, argument) {
  if (inherits(x, "dist")) {
    abort(
      "data", "`", argument, "` holds distances, but coordinates are needed.",
      hint = "Pass the data that the distances came from. Failing that, use `cmdscale()` to make coordinates."
    )
  }
  if (!is_numbers(x) || length(dim(x)) > 2L) {
    shape <- if (is.array(x)) paste0("a ", mode(x), " array of ", paste(dim(x), collapse = " x ")) else describe(x)
    columns <- if (is.matrix(x) && is.character(x)) asplit(x, 2L) else list(x)
    abort(
      "data", "`", argument, "` must be a numeric data frame, matrix or vector, not ", shape, ".",
      hint = explain_text_columns(columns, if (is.matrix(x)) colnames(x))
    )
  }
  if (NROW(x) > .Machine$integer.max) {
    abort(
      "limit", "`", argument, "` has ", count_of(NROW(x), "row"), ", and the limit is 2,147,483,647.",
      hint = "Use `rkmeans_shards()` for more."
    )
  }
}

#' @param x Any object.
#' @return Logical: whether it holds numbers or logicals. Factors, dates and durations do not.
#' @noRd
is_numbers <- function(x) {
  is.numeric(x) || is.logical(x)
}

#' Convert numbers that are stored under a class by value, since their bits may mean something else
#' @param x A vector or matrix for which `is_numbers()` holds.
#' @return A double, integer or logical vector or matrix of the same shape.
#' @noRd
plain_numbers <- function(x) {
  if (!is.object(x)) {
    return(x)
  }
  # Their methods are not loaded after `readRDS()`.
  if (inherits(x, "integer64")) loadNamespace("bit64")
  values <- as.double(if (inherits(x, "haven_labelled")) unclass(x) else x)
  values[is.na(x) & !is.nan(values)] <- NA
  if (is.matrix(x)) array(values, dim(x), dimnames(x)) else stats::setNames(values, names(x))
}

#' @param table A table.
#' @return `table`.
#' @noRd
check_not_empty <- function(table) {
  if (table$width == 0L) {
    hint <- if (!is.null(table$geometry)) "To cluster on its geometry, pass `sf::st_coordinates()` of it."
    abort("data", "`", table$argument, "` has no columns.", hint = hint)
  }
  if (table$height == 0L) abort("data", "`", table$argument, "` has no rows.")
  table
}

#' Apply a function to each column of a dense table, over the rows in use
#' @param table A table.
#' @param f Function of a numeric vector.
#' @param columns Integer vector: which of the table's columns.
#' @return A list.
#' @noRd
map_columns <- function(table, f, columns = seq_len(table$width)) {
  widths <- if (length(table$blocks) == 1L && table$height == 1L) length(table$blocks[[1L]]) else
    vapply(table$blocks, NCOL, 1L)
  block <- rep(seq_along(widths), widths)
  within <- sequence(widths)
  lapply(table$columns[columns] %||% columns, function(j) {
    values <- table$blocks[[block[[j]]]]
    if (widths[[block[[j]]]] > 1L) values <- if (is.matrix(values)) values[, within[[j]]] else values[[within[[j]]]]
    f(if (is.null(table$rows)) values else values[table$rows])
  })
}

#' The rows in use as an ordinary matrix, in the data's own units
#' @param table A table.
#' @return A double matrix.
#' @noRd
table_matrix <- function(table) {
  values <- as.double(if (table$sparse) as.matrix(table_sparse_matrix(table)) else table_values(table))
  row_names <- if (is.null(table$rows)) table$row_names else table$row_names[table$rows]
  attributes(values) <- list(dim = c(rows_in_use(table), table$width))
  if (!is.null(row_names) || !is.null(table$names)) dimnames(values) <- list(row_names, table$names)
  values
}

#' @param table A dense table.
#' @param columns Integer vector: some of its columns.
#' @return A numeric vector or matrix with the rows in use of one column after another.
#' @noRd
table_values <- function(table, columns = seq_len(table$width)) {
  picked <- table$columns[columns] %||% columns
  if (length(table$blocks) == 1L && is.matrix(table$blocks[[1L]])) {
    values <- table$blocks[[1L]]
    if (is.null(table$rows)) values[, picked] else values[table$rows, picked]
  } else {
    values <- if (table$height > 1L && all(lengths(table$blocks) == table$height)) {
      # Each block is one column, which a small call notices.
      if (is.null(table$rows)) table$blocks[picked] else lapply(table$blocks[picked], `[`, table$rows)
    } else {
      map_columns(table, identity, columns)
    }
    if (length(values) == 1L) values[[1L]] else unlist(values, use.names = FALSE)
  }
}

#' @param table A sparse table.
#' @return Its rows and columns in use, as a `dgCMatrix`.
#' @noRd
table_sparse_matrix <- function(table) {
  slots <- table$blocks
  shape <- c(table$height, length(slots[[1L]]) - 1L)
  values <- methods::new("dgCMatrix", p = slots[[1L]], i = slots[[2L]], x = slots[[3L]], Dim = shape)
  if (!is.null(table$columns)) values <- values[, table$columns, drop = FALSE]
  if (is.null(table$rows)) values else values[table$rows, , drop = FALSE]
}

#' @param table A table.
#' @return An integer.
#' @noRd
rows_in_use <- function(table) {
  if (is.null(table$rows)) table$height else length(table$rows)
}

#' Spread results for the rows in use over all rows, with `NA` for the others
#' @param values A vector, or a matrix with a row for each row in use.
#' @param table A table.
#' @return A vector or matrix.
#' @noRd
for_all_rows <- function(values, table) {
  if (is.null(table$rows)) {
    return(values)
  }
  position <- rep(NA_integer_, table$height)
  position[table$rows] <- seq_along(table$rows)
  if (is.matrix(values)) values[position, , drop = FALSE] else values[position]
}

#' Base R has this only from 4.4
#' @param x,default Any objects.
#' @noRd
`%||%` <- function(x, default) {
  if (is.null(x)) default else x
}
