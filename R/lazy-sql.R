# Terms and stages as SQL. dbplyr would round numbers to 15 digits, and merge the stages.

# Terms go where `%s` stands. Functions that take any number of them are in `sql_folds`.
sql_templates <- list(
  standard = c(
    number = "CAST(%s AS DOUBLE PRECISION)", text = "CAST(%s AS VARCHAR)", integer = "CAST(%s AS INTEGER)",
    days = "CAST(%s - DATE '1970-01-01' AS DOUBLE PRECISION)", seconds = "EXTRACT(EPOCH FROM %s)",
    `+` = "(%s + %s)", `-` = "(%s - %s)", `*` = "(%s * %s)", `/` = "(%s / %s)", `^` = "POWER(%s, %s)",
    `<` = "(%s < %s)", `<=` = "(%s <= %s)", `>` = "(%s > %s)", `>=` = "(%s >= %s)", `==` = "(%s = %s)",
    `!=` = "(%s <> %s)", `|` = "(%s OR %s)", `!` = "(NOT %s)", is.na = "(%s IS NULL)", or_else = "COALESCE(%s, %s)",
    abs = "ABS(%s)", sqrt = "SQRT(%s)", log = "LN(%s)", exp = "EXP(%s)", trim = "TRIM(%s, %s)",
    total = "SUM(%s)", min = "MIN(%s)", max = "MAX(%s)",
    sum = "+", all = "AND", least = "LEAST", greatest = "GREATEST",
    # A low-discrepancy sequence, whose step is the golden ratio. Unlike RANDOM(), it follows `set.seed()`.
    uniform = "((ROW_NUMBER() OVER () %% 2147483647 * 1327217884 + %s) %% 2147483647 / 2147483647e0)",
    # An optimiser copies a term into every place that uses it, which multiplies the work with each stage. A `fence`
    # after a stage keeps it from merging stages, and an `opaque` term from moving a filter down through them.
    fence = " OFFSET 0", opaque = "%s"
  ),
  duckdb_connection = c(seconds = "(EPOCH_US(%s) / 1e6)", fence = "", opaque = "CASE WHEN RANDOM() < 2 THEN %s END"),
  SQLiteConnection = c(log = "LOG(%s)", least = "MIN", greatest = "MAX", fence = " LIMIT -1 OFFSET 0"),
  spark_connection = c(
    number = "CAST(%s AS DOUBLE)", text = "CAST(%s AS STRING)", trim = "BTRIM(%s, %s)",
    days = "CAST(UNIX_DATE(%s) AS DOUBLE)", seconds = "(UNIX_MICROS(%s) / 1e6)", uniform = "RAND(%s)", fence = "",
    opaque = "CASE WHEN SPARK_PARTITION_ID() >= 0 THEN %s END"
  )
)
sql_folds <- c("sum", "all", "least", "greatest")

#' @param table A lazy table of dbplyr.
#' @return A "database": a list of its `connection`, the table's `query`, its `templates`, and our columns' `prefix`.
#' @noRd
as_database <- function(table) {
  connection <- dbplyr::remote_con(table)
  # SQLite has no logarithm or root of its own.
  if (inherits(connection, "SQLiteConnection")) RSQLite::initExtension(connection)
  own <- unlist(unname(sql_templates[inherits(connection, names(sql_templates), which = TRUE) > 0L]))
  list(
    connection = connection, query = as.character(dbplyr::sql_render(table)),
    templates = replace(sql_templates$standard, names(own), own), prefix = private_prefix(table)
  )
}

#' @param term A term. An integer is written as one, and every other number as a double.
#' @param database A database.
#' @return A string.
#' @noRd
sql_term <- function(term, database) {
  if (!is.call(term)) {
    return(switch(typeof(term),
      double = sprintf(if (term < 0) "(%.16e)" else "%.16e", term + 0),
      symbol = paste0(database$prefix, as.character(term)),
      character = as.character(DBI::dbQuoteString(database$connection, term)),
      as.character(term)
    ))
  }
  name <- as.character(term[[1L]])
  if (name %in% c("number", "text", "days", "seconds")) {
    return(sprintf(database$templates[[name]], sql_names(term[[2L]], database)))
  }
  parts <- vapply(as.list(term)[-1L], sql_term, "", database)
  template <- database$templates[name]
  cases <- function(tests, values) paste("WHEN", tests, "THEN", values, collapse = " ")
  switch(name,
    when = paste("CASE", cases(parts[[1L]], parts[[2L]]), if (length(parts) == 3L) paste("ELSE", parts[[3L]]), "END"),
    match = paste("CASE", parts[[1L]], cases(parts[-1L], seq_along(parts[-1L])), "END"),
    choose = paste("CASE", parts[[1L]], cases(seq_along(parts[-1L]), parts[-1L]), "END"),
    if (name %in% sql_folds) sql_fold(template, parts) else do.call(sprintf, as.list(unname(c(template, parts))))
  )
}

#' @param operator String: an infix operator, or the name of a function.
#' @param parts Character vector.
#' @return A string that joins them, a hundred at a time, since engines limit both depth and arguments.
#' @noRd
sql_fold <- function(operator, parts) {
  join <- function(parts) {
    if (length(parts) == 1L) {
      parts
    } else if (operator %in% c("+", "AND")) {
      paste0("(", paste(parts, collapse = paste0(" ", operator, " ")), ")")
    } else {
      paste0(operator, "(", toString(parts), ")")
    }
  }
  join(vapply(split(parts, (seq_along(parts) - 1L) %/% 100L), join, "", USE.NAMES = FALSE))
}

#' @param names Character vector: columns of the user's.
#' @inheritParams sql_term
#' @return A character vector of identifiers.
#' @noRd
sql_names <- function(names, database) {
  vapply(names, function(name) as.character(DBI::dbQuoteIdentifier(database$connection, name)), "", USE.NAMES = FALSE)
}

#' @inheritParams sql_term
#' @param stages A list of stages.
#' @param columns A named list of terms: the result's columns.
#' @param where,group,descending Terms or `NULL`: which rows count, how they are grouped, and how sorted.
#' @param limit Number or `NULL`: the most rows.
#' @param keep Character vector: columns of the user's to put first.
#' @return A string.
#' @noRd
sql_query <- function(database, stages, columns, where = NULL, group = NULL, descending = NULL, limit = NULL,
                      keep = NULL) {
  select <- function(terms, names, from) {
    columns <- c(sql_names(keep, database), paste(vapply(terms, sql_term, "", database), "AS", names))
    paste0("SELECT ", toString(columns), "\nFROM (", from, ") AS q")
  }
  clause <- function(words, term, end = "") if (!is.null(term)) paste0("\n", words, " ", sql_term(term, database), end)
  query <- database$query
  for (stage in link_stages(stages, c(columns, where, group, descending))) {
    query <- paste0(select(stage, paste0(database$prefix, names(stage)), query), database$templates[["fence"]])
  }
  paste0(
    select(columns, sql_names(names(columns), database), query), clause("WHERE", where), clause("GROUP BY", group),
    clause("ORDER BY", descending, " DESC"), if (!is.null(limit)) sprintf("\nLIMIT %.0f", min(limit, 2e9))
  )
}

#' @inheritParams sql_query
#' @param ... More arguments of `sql_query()`.
#' @return The result, a data frame.
#' @noRd
sql_result <- function(database, stages, columns, ...) {
  query <- sql_query(database, stages, columns, ...)
  in_engine(DBI::dbGetQuery(database$connection, query))
}

#' @param terms A list of terms that give numbers.
#' @inheritParams sql_result
#' @return The result, as a double matrix with a column for each term.
#' @noRd
sql_matrix <- function(database, stages, terms, ...) {
  result <- sql_result(database, stages, numbered("v", terms), ...)
  matrix(as.double(unlist(lapply(result, as.double), use.names = FALSE)), nrow(result), length(terms))
}
