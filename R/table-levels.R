# Factors as indicators, and back.

#' Give each level of a coded table's factors a column
#' @param table A coded table.
#' @return A table whose `center` and `scale`, if it has them, have been spread over the new columns.
#' @noRd
expand_levels <- function(table) {
  codings <- table$encoding$codings
  is_levels <- has_levels(table$encoding)
  if (!any(is_levels)) {
    return(table)
  }
  widths <- lengths(lapply(codings, `[[`, "columns"))
  # The coded column behind each new one.
  source <- cumsum(sequence(widths) == 1L | rep(!is_levels, widths))
  if (!is.null(table$scale)) table[c("center", "scale")] <- list(table$center[source], table$scale[source])
  columns <- map_columns(replace(table, "rows", list(NULL)), identity)
  counts <- rep(ifelse(is_levels, widths, 0L), ifelse(is_levels, 1L, widths))
  table[c("names", "width")] <- list(unlist(lapply(codings, `[[`, "columns"), use.names = FALSE), sum(widths))
  if (table$encoding$sparse) {
    table[c("blocks", "sparse", "variables")] <- list(sparse_indicators(columns, counts), TRUE, match(source, source))
    return(with_scaling(table, if (!is.null(table$scale)) table))
  }
  indicators <- function(codes, count) if (count == 0L) list(codes) else lapply(seq_len(count), `==`, codes)
  table$blocks <- unlist(Map(indicators, columns, counts), recursive = FALSE)
  table
}

#' @param columns A list of numeric vectors.
#' @param counts Integer vector: each one's number of levels, or 0 if it holds numbers.
#' @return The slots p, i and x of a sparse matrix. It stores every number, and `NA` for a missing level.
#' @noRd
sparse_indicators <- function(columns, counts) {
  loadNamespace("Matrix")
  parts <- Map(columns, counts, f = function(values, count) {
    if (count == 0L) {
      return(list(lengths = length(values), rows = seq_along(values), values = values))
    }
    codes <- replace(values, is.na(values), 1L)
    rows <- order(codes)
    list(lengths = tabulate(codes, count), rows = rows, values = values[rows] * 0 + 1)
  })
  join <- function(name) unlist(lapply(parts, `[[`, name), use.names = FALSE)
  list(c(0L, cumsum(join("lengths"))), join("rows") - 1L, as.double(join("values")))
}

#' The scale under which a factor's indicators together have the variance of one standardised column
#' @param table A coded table.
#' @param scaling A list of `center` and `scale`, with a value for each of its columns.
#' @return `scaling`, mended for the factors.
#' @noRd
scale_levels <- function(table, scaling) {
  for (j in match(names(which(has_levels(table$encoding))), table$names)) {
    scaling$center[[j]] <- 0
    scaling$scale[[j]] <- level_scale(proportions(tabulate(table_values(table, j))))
  }
  scaling
}

#' @param shares Double vector: each level's share of the rows.
#' @return A number.
#' @noRd
level_scale <- function(shares) {
  if (isTRUE(max(shares) < 1)) sqrt(1 - sum(shares^2)) else 1
}

#' A fit's centres as people read them
#' @param centers A matrix.
#' @param encoding An encoding.
#' @return A named list of columns. A factor has its commonest level, and then that level's share.
#' @noRd
shown_centers <- function(centers, encoding) {
  columns <- Map(encoding$codings, names(encoding$codings), f = function(coding, name) {
    values <- unname(centers[, coding$columns, drop = FALSE])
    if (coding$kind == "levels") {
      top <- max.col(values, "first")
      shown <- list(factor(coding$levels[top], coding$levels), values[cbind(seq_along(top), top)])
      return(stats::setNames(shown, paste0(name, c("", "_share"))))
    }
    restore <- switch(coding$kind,
      date = .Date,
      time = function(values) .POSIXct(values, coding$zone),
      duration = function(values) .difftime(values, coding$units),
      identity
    )
    stats::setNames(lapply(seq_len(ncol(values)), function(j) restore(values[, j])), coding$columns)
  })
  unlist(unname(columns), recursive = FALSE)
}
