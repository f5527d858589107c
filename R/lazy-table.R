#' Databases, Arrow and Spark
#'
#' A lazy table is one whose rows lie in another engine: a `tbl()` of dbplyr or sparklyr, or a dataset, table or query
#' of arrow. DuckDB, SQLite and Spark are tested. Other databases get SQL in PostgreSQL's dialect.
#'
#' @section Fitting:
#' [rkmeans()], [choose_k()] and [predict()][predict.rkmeans] collect the columns that they need. Their labels are in
#' the order in which the engine gave the rows, which may differ from query to query: to have labels beside the rows,
#' use `augment()`. [cluster_profile()], [explain_clusters()] and the plots collect the whole table.
#'
#' [rkmeans_shards()] never collects the table, and relies on no order, so its fit has no labels. Arrow's rows stream
#' through R batch by batch. A database or Spark draws the samples and makes every pass itself. It sends back sums, and
#' at a time no more rows than `memory` allows, nor than a tenth of them; but the first sample has 200 rows a cluster,
#' at least 4,000, which is all of a small table. `set.seed()` repeats a fit where the engine repeats its order.
#' The table is queried for each pass, so `compute()` one that is costly or random, and leave out any `arrange()`. Rows
#' that change during the fit are an error.
#'
#' @section Scoring:
#' [augment()][tidy.rkmeans] gives a lazy table with `.cluster` and `.distance`, which the engine computes when the
#' table is queried. `.cluster` is an integer, or text after [name_clusters()]. Both are missing where `predict()` gives
#' `NA`. Every distance is translated, with scaling, weights of columns, factors, dates and times. Each row gets its
#' nearest centre, so a fit with `size` or `trim` takes the table only as `newdata`. The first 100 rows show whether the
#' columns have the right types and [units][predict.rkmeans].
#'
#' @section What an engine can compute:
#' A query takes up to 600 clusters and 600 columns, counting each level as a column, and 50,000 products of the two.
#' `columns` may use these in a query:
#'
#' * `+`, `-`, `*`, `/`, and `^` with a constant power; comparisons, `&`, `|` and `!`;
#' * `abs()`, `sqrt()`, `exp()`, `log()`, `log2()`, `log10()` and `log1p()`;
#' * `pmin()` and `pmax()` of two values, `ifelse()`, `is.na()`, `as.numeric()` and `I()`; in scoring also `scale()`;
#' * `factor()`, `ordered()` and `as.character()` around a column that is no date, or around any of the above.
#'
#' Anything else is refused by name, as are durations and `na.rm = "cells"`. Make such a column with `mutate()` before
#' you fit.
#'
#' @section Engines:
#' * DuckDB runs inside R, and its cache counts as R's memory. Its setting `memory_limit` bounds that.
#' * SQLite lacks roots and logarithms, so its connection is given those of `RSQLite::initExtension()`. Text in a column
#'   of numbers counts as missing in a query.
#' * Spark needs neither R nor rkmeans on its workers. Three settings of its planner are changed for the length of a
#'   fit. sparklyr cannot take names with a dot, a backtick, a lone quote or a variable such as `${x}`.
#'
#' @examplesIf all(vapply(c("dbplyr", "RSQLite"), requireNamespace, NA, quietly = TRUE))
#' connection <- DBI::dbConnect(RSQLite::SQLite())
#' flowers <- dplyr::copy_to(connection, iris)
#'
#' set.seed(1)
#' fit <- rkmeans_shards(flowers, 3, columns = ~ . - Species, scale = TRUE)
#' dplyr::count(augment(fit, newdata = flowers), Species, .cluster)
#' DBI::dbDisconnect(connection)
#' @seealso `vignette("large-data")`
#' @name rkmeans-lazy
NULL

#' @param x Any object.
#' @return Logical.
#' @noRd
is_lazy <- function(x) {
  inherits(x, c("tbl_sql", "Dataset", "ArrowTabular", "arrow_dplyr_query"))
}

#' @param x A lazy table.
#' @return A character vector: the names of its columns.
#' @noRd
lazy_names <- function(x) {
  if (inherits(x, "tbl_sql")) as.character(dplyr::tbl_vars(x)) else names(x)
}

#' @inheritParams lazy_names
#' @param wanted Character vector, or `NULL` for all. Names that the table lacks are left for others to report.
#' @return A lazy table with only those columns, or with its first if it has none of them.
#' @noRd
select_lazy <- function(x, wanted) {
  if (is.null(wanted)) {
    return(x)
  }
  names <- lazy_names(x)
  dplyr::select(dplyr::ungroup(x), dplyr::all_of(if (any(names %in% wanted)) intersect(names, wanted) else names[[1L]]))
}

#' Bring some columns of a lazy table into memory
#' @inheritParams select_lazy
#' @param rows Integer, or `NULL` for all.
#' @return A data frame.
#' @noRd
collect_lazy <- function(x, wanted = NULL, rows = NULL) {
  x <- select_lazy(x, wanted)
  if (is.null(rows)) {
    return(in_engine(dplyr::collect(if (is_scan(x)) arrow::Scanner$create(x)$ToTable() else x)))
  }
  first <- in_engine(dplyr::collect(utils::head(x, rows)))
  if (inherits(x, "tbl_sql") && inherits(dbplyr::remote_con(x), "SQLiteConnection")) find_types(first, x) else first
}

#' In SQLite, a computed column has no type until a value shows it
#' @param first A data frame with the first rows of `x`.
#' @inheritParams lazy_names
#' @return `first`, whose missing values have the types of the later ones.
#' @noRd
find_types <- function(first, x) {
  for (name in names(Filter(function(column) is.logical(column) && all(is.na(column)), first))) {
    database <- as_database(x)
    column <- sql_names(name, database)
    query <- sprintf("SELECT %1$s FROM (%2$s) WHERE %1$s IS NOT NULL LIMIT 1", column, database$query)
    first[[name]] <- in_engine(DBI::dbGetQuery(database$connection, query))[[1L]][rep(NA_integer_, nrow(first))]
  }
  first
}

#' Collect what `as_table()` needs, once the first rows have shown that it will do
#' @inheritParams as_table
#' @return A data frame.
#' @noRd
collect_table <- function(x, argument, like) {
  wanted <- if (!is.null(like)) matchable_names(like)
  as_table(collect_lazy(x, wanted, peeked_rows), argument, like)
  collect_lazy(x, wanted)
}

#' Collect what `columns` needs
#' @inheritParams collect_lazy
#' @param columns As the user gave it.
#' @param also Character vector or `NULL`: more columns to collect.
#' @return A data frame. The other columns are `NA`, and are only there for a formula to subtract.
#' @noRd
collect_for_columns <- function(x, columns, rows = NULL, also = NULL) {
  names <- lazy_names(x)
  data <- collect_lazy(x, c(columns_needed(columns, names), also), rows)
  if (inherits(columns, "formula") && "." %in% all.vars(columns)) check_lazy_ungrouped(x, names(data))
  new_tibble(c(as.list(data), blank_columns(setdiff(names, names(data)), nrow(data)))[names], nrow(data))
}

#' @inheritParams collect_for_columns
#' @param names Character vector: the columns that there are.
#' @return A character vector: the names that `columns` reads.
#' @noRd
columns_needed <- function(columns, names) {
  if (!inherits(columns, "formula") || length(columns) != 2L) {
    return(as_variables(columns, blank_columns(names))$inputs)
  }
  code <- formula_variables(columns, blank_columns(names))
  as.character(unlist(lapply(code, all.vars)))
}

#' @inheritParams lazy_names
#' @param among Character vector: the columns that would be clustered on.
#' @noRd
check_lazy_ungrouped <- function(x, among) {
  check_ungrouped(structure(list(), groups = blank_columns(dplyr::group_vars(x)), class = "grouped_df"), "x", among)
}

#' @inheritParams columns_needed
#' @param height Integer.
#' @return A tibble of such columns, which all share one vector of `NA`.
#' @noRd
blank_columns <- function(names, height = 1L) {
  new_tibble(stats::setNames(rep(list(rep(NA, height)), length(names)), names), height)
}

#' @param code Code that asks an engine for something.
#' @return Its value. An error in it gets our class, and is kept as the `parent`.
#' @noRd
in_engine <- function(code) {
  keeping_cause(code, "engine", "The table's engine failed: ")
}
