# The numbers and levels that may explain clusters. Their "contrasts" are a list with, for each of them:
#   column, level    its names
#   means, effects   matrices with a row for each cluster
#   overall          its mean over all clusters
#   is_one_sided     whether it counts only where it is above average

#' @param fit A list from `as_fit()`.
#' @param data The user's data.
#' @return A list of `numbers`, a table or `NULL`; `factors`, a named list; `units`, an empty vector of each column that
#'   holds dates or durations; `passed_over`, the names of the other columns; and `row_names`, a vector or `NULL`.
#' @noRd
candidate_features <- function(fit, data) {
  if (!is.data.frame(data)) {
    table <- as_table(data, "data")
    return(list(numbers = table, row_names = table$row_names))
  }
  columns <- with_terms(plain_columns(data), fit$details$encoding)
  columns <- columns[!names(columns) %in% c(".cluster", ".distance", ".stability")]
  columns <- lapply(columns, as_base_time)
  is_time <- vapply(columns, inherits, NA, c("Date", "POSIXct", "difftime"))
  has_levels <- vapply(columns, function(x) is.null(dim(x)) && (is.factor(x) || is.character(x) || is.logical(x)), NA)
  is_numeric <- is_time | !has_levels & vapply(columns, function(x) is_numbers(x) && length(dim(x)) <= 2L, NA)
  factors <- lapply(columns[has_levels], as_levels)
  is_identifier <- vapply(factors, is.null, NA)
  if (!any(is_numeric) && all(is_identifier)) abort("data", "`data` has no numbers or levels to explain clusters by.")
  units <- lapply(columns[is_time], `[`, 0L)
  columns[is_time] <- lapply(columns[is_time], as.double)
  identifiers <- columns[has_levels][is_identifier]
  row_names <- if (.row_names_info(data) > 0L) attr(data, "row.names")
  list(
    numbers = if (any(is_numeric)) as_table(new_tibble(columns[is_numeric], nrow(data)), "data"),
    factors = factors[!is_identifier], units = units,
    passed_over = c(names(identifiers), names(columns)[!is_numeric & !has_levels]),
    row_names = if (is.character(row_names)) row_names else if (length(identifiers) > 0L) identifiers[[1L]]
  )
}

#' @param values A column.
#' @return It, with any date-times or durations in the classes that hold plain numbers.
#' @noRd
as_base_time <- function(values) {
  if (inherits(values, "POSIXlt")) {
    as.POSIXct(values)
  } else if (inherits(values, c("Duration", "Period"))) {
    .difftime(as_duration(values, "secs"), "secs")
  } else {
    values
  }
}

#' Add the clustered terms that no one column shows
#' @param columns A named list.
#' @param encoding An encoding, or `NULL`.
#' @return A named list.
#' @noRd
with_terms <- function(columns, encoding) {
  if (is.null(encoding) || !all(encoding$inputs %in% names(columns))) {
    return(columns)
  }
  inputs <- lapply(encoding$code, function(code) intersect(all.vars(code), encoding$inputs))
  is_new <- vapply(encoding$code, is.call, NA) & (lengths(inputs) > 1L | has_levels(encoding))
  encoding$code <- encoding$code[is_new]
  terms <- evaluate_variables(encoding, columns, "data")
  # After `factor(zip)`, the mean of `zip` would mean nothing.
  is_recoding <- function(code) {
    deparse1(code[[1L]]) %in% c("factor", "as.factor", "as.character") && is.name(code[[2L]])
  }
  recodings <- Filter(is_recoding, encoding$code)
  columns[vapply(recodings, function(code) as.character(code[[2L]]), "")] <- terms[names(recodings)]
  c(columns, terms[setdiff(names(terms), names(recodings))])
}

#' @param values A factor, or a character or logical vector.
#' @return A list of the `levels` and each row's `codes`, or `NULL` if the values tell rows apart.
#' @noRd
as_levels <- function(values) {
  found <- if (is.factor(values)) levels(values)[tabulate(values, nlevels(values)) > 0L] else unique(values)
  if (is_identifying(sum(!is.na(found)), values)) {
    return(NULL)
  }
  levels <- setdiff(level_text(as.character(found)), NA)
  list(levels = levels, codes = match_levels(values, levels, ""))
}

#' Each cluster's column means, without a copy of the data. Values that are not finite are missing.
#' @param table A table with all rows in use, and no scaling.
#' @param labels Integer vector, with `NA` for a row that is left out.
#' @param k Integer.
#' @param weights A value from `weights_of()`.
#' @param threads Integer or `NULL`.
#' @return A list of the matrices `means` and `present` (the share that has a value), with a row for each cluster; each
#'   column's `overall` mean; and its `deviation`, the root mean square about that, to which a missing value adds 0.
#' @noRd
cluster_moments <- function(table, labels, k, weights = NULL, threads = NULL) {
  if (!is.null(weights)) {
    # The engine takes positive weights alone.
    labels[weights == 0] <- NA
    table$weights <- replace(weights, weights == 0, max(weights))
  }
  call_rust("summarise_columns", table, labels, k, threads = threads, task = "Averaging columns")
}

#' @param moments A list like that of `cluster_moments()`.
#' @inheritParams cluster_moments
#' @return A matrix with a row for each cluster, and `NA` for a constant column.
#' @noRd
standardised_differences <- function(moments, labels) {
  rows <- sum(!is.na(labels))
  deviation <- moments$deviation * sqrt(rows / max(1, rows - 1))
  deviation[which(is_rounding(deviation, moments$overall))] <- NA
  moments$present * t((t(moments$means) - moments$overall) / deviation)
}

#' Under a distance that ignores a row's size, a cluster of short documents would otherwise be low in every word
#' @param fit A list from `as_fit()`, in the units of the data; or `NULL`.
#' @param data The rows that were clustered.
#' @return A table of the clustered columns with each row divided by its size, or `NULL` under other distances.
#' @noRd
relative_table <- function(fit, data) {
  distance <- fit_distance(fit)
  if (!distance %in% c("cosine", distribution_distances) || !is.null(fit$details$scaling %||% fit$details$encoding)) {
    return(NULL)
  }
  table <- clustered_table(fit, data)
  table["rows"] <- list(NULL)
  power <- if (distance == "cosine") 2 else 1
  if (table$sparse) {
    sizes <- Matrix::rowSums(table_sparse_matrix(table)^power)^(1 / power)
    table$blocks[[3L]] <- table$blocks[[3L]] / sizes[table$blocks[[2L]] + 1L]
  } else {
    columns <- map_columns(table, identity)
    sizes <- Reduce(function(sums, values) sums + values^power, columns, 0)^(1 / power)
    for (j in seq_along(columns)) columns[[j]] <- columns[[j]] / sizes
    table[c("blocks", "columns")] <- list(columns, NULL)
  }
  table
}

#' @param relative A value from `relative_table()`, which then gives the effects of its columns.
#' @inheritParams cluster_moments
#' @return Contrasts.
#' @noRd
number_contrasts <- function(table, relative, labels, k, weights, threads) {
  moments <- cluster_moments(table, labels, k, weights, threads)
  effects <- standardised_differences(moments, labels)
  if (!is.null(relative)) {
    at <- if (relative$width == table$width && identical(relative$names, table$names)) {
      seq_len(table$width)
    } else {
      match(relative$names, table$names)
    }
    shares <- standardised_differences(cluster_moments(relative, labels, k, weights, threads), labels)
    effects[, at[!is.na(at)]] <- shares[, which(!is.na(at))]
  }
  is_counts <- table$sparse && min(table$blocks[[3L]], 0, na.rm = TRUE) == 0
  list(
    column = feature_names(columns_of(table)), level = rep(NA_character_, table$width), means = moments$means,
    effects = effects, overall = moments$overall, is_one_sided = rep(is_counts, table$width)
  )
}

#' @param factor A list from `as_levels()`.
#' @param name String: its column.
#' @inheritParams cluster_moments
#' @return Contrasts.
#' @noRd
level_contrasts <- function(factor, name, labels, k, weights) {
  commonest <- sort(utils::head(order(-tabulate(factor$codes, length(factor$levels))), 10000L))
  count <- length(commonest)
  # Two more columns take the rarer levels and the missing values.
  columns <- match(seq_along(factor$levels), commonest, count + 1L)[factor$codes]
  cells <- labels + k * (replace(columns, is.na(columns), count + 2L) - 1L)
  masses <- matrix(tabulate(cells, k * (count + 2L)), k)
  if (!is.null(weights)) masses[masses > 0L] <- rowsum((weights / max(weights))[!is.na(cells)], cells[!is.na(cells)])
  known <- rowSums(masses[, seq_len(count + 1L), drop = FALSE])
  held <- masses[, seq_len(count), drop = FALSE]
  overall <- colSums(held) / sum(known)
  moments <- list(
    means = held / known, present = known / rowSums(masses), overall = overall,
    deviation = sqrt(pmax(0, overall * (1 - overall)) * sum(known) / sum(masses))
  )
  list(
    column = rep(name, count), level = factor$levels[commonest], means = moments$means,
    effects = standardised_differences(moments, labels), overall = overall, is_one_sided = rep(TRUE, count)
  )
}
