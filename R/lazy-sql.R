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
    squared_gap = "((%1$s - %2$s) * (%1$s - %2$s))", not_nan = "NULLIF(%s, CAST('NaN' AS DOUBLE PRECISION))",
    infinity = "CAST('Infinity' AS DOUBLE PRECISION)", total = "SUM(%s)", min = "MIN(%s)", max = "MAX(%s)",
    sum = "+", all = "AND", least = "LEAST", greatest = "GREATEST",
    # A low-discrepancy sequence, whose step is the golden ratio. Unlike RANDOM(), it follows `set.seed()`.
    uniform = "((ROW_NUMBER() OVER () %% 2147483647 * 1327217884 + %s) %% 2147483647 / 2147483647e0)",
    # An optimiser copies a term into every place that uses it, which multiplies the work with each stage. A `fence`
    # after a stage keeps it from merging stages, and an `opaque` term from moving a filter down through them.
    fence = " OFFSET 0", opaque = "%s", apart = "%s"
  ),
  duckdb_connection = c(seconds = "(EPOCH_US(%s) / 1e6)", fence = "", opaque = "CASE WHEN RANDOM() < 2 THEN %s END"),
  SQLiteConnection = c(
    # Any column may hold text, which a cast would turn into 0. Dates and times are stored as numbers or as text.
    number = "CASE WHEN TYPEOF(%1$s) IN ('integer', 'real') THEN CAST(%1$s AS REAL) END",
    days = "CASE WHEN TYPEOF(%1$s) = 'text' THEN JULIANDAY(%1$s) - 2440587.5 ELSE CAST(%1$s AS REAL) END",
    seconds = "CASE WHEN TYPEOF(%1$s) = 'text' THEN UNIXEPOCH(%1$s, 'subsec') ELSE CAST(%1$s AS REAL) END",
    not_nan = "%s", infinity = "9e999", log = "LOG(%s)", least = "MIN", greatest = "MAX", fence = " LIMIT -1 OFFSET 0"
  ),
  spark_connection = c(
    number = "CAST(%s AS DOUBLE)", text = "CAST(%s AS STRING)", trim = "BTRIM(%s, %s)",
    days = "CAST(UNIX_DATE(%s) AS DOUBLE)", seconds = "(UNIX_MICROS(CAST(%s AS TIMESTAMP)) / 1e6)",
    not_nan = "NANVL(%s, NULL)", infinity = "CAST('Infinity' AS DOUBLE)", uniform = "RAND(%s)", fence = "",
    opaque = "CASE WHEN SPARK_PARTITION_ID() >= 0 THEN %s END", row_id = "MONOTONICALLY_INCREASING_ID()",
    # Spark makes one Java method of a query, which is not compiled if it is long. But whatever is written twice gets
    # a method of its own: that is wanted for a term that is set `apart`, and wasteful for each difference in it.
    apart = "LEAST(%1$s, %1$s)", squared_gap = "((%1$s - %2$s) * (%1$s + -%2$s))"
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
      double = sql_number(term, database),
      symbol = paste0(database$prefix, as.character(term)),
      character = sql_text(term, database),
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

#' @param number A double.
#' @inheritParams sql_term
#' @return A string.
#' @noRd
sql_number <- function(number, database) {
  size <- if (is.finite(number)) sprintf("%.16e", abs(number)) else database$templates[["infinity"]]
  if (number < 0) paste0("(-", size, ")") else size
}

#' @param text String.
#' @inheritParams sql_term
#' @return A string: its literal.
#' @noRd
sql_text <- function(text, database) {
  # Spark reads escapes and `${variables}` within quotes, and sparklyr neither guards against them
  # nor can parse its own escaped quotes.
  if (inherits(database$connection, "spark_connection") && grepl('[\\$"]', text)) {
    return(paste0("CAST(X'", paste(charToRaw(enc2utf8(text)), collapse = ""), "' AS STRING)"))
  }
  as.character(DBI::dbQuoteString(database$connection, text))
}

#' @param names Character vector: columns of the user's.
#' @inheritParams sql_term
#' @return A character vector of identifiers.
#' @noRd
sql_names <- function(names, database) {
  unsafe <- if (inherits(database$connection, "spark_connection")) grep("`|\\$\\{", names, value = TRUE)
  if (length(unsafe) > 0L) {
    abort("translation", "sparklyr cannot quote the name ", enumerate(unsafe, '"'), ".", hint = "Rename the column.")
  }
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
    columns <- vapply(terms, sql_term, "", database)
    columns <- c(sql_names(keep, database), ifelse(columns == names, names, paste(columns, "AS", names)))
    paste0("SELECT ", toString(columns), "\nFROM (", from, ") AS q")
  }
  clauses <- c(WHERE = where, `GROUP BY` = group, `ORDER BY` = descending)
  stages <- link_stages(c(stages, list(c(columns, clauses))))
  query <- database$query
  for (stage in stages[-length(stages)]) {
    query <- paste0(select(stage, paste0(database$prefix, names(stage)), query), database$templates[["fence"]])
  }
  result <- stages[[length(stages)]]
  clauses <- paste(names(clauses), vapply(result[-seq_along(columns)], sql_term, "", database))
  paste(collapse = " ", c(
    select(result[seq_along(columns)], sql_names(names(columns), database), query), clauses,
    if (!is.null(descending)) "DESC", if (!is.null(limit)) sprintf("LIMIT %.0f", min(limit, 2e9))
  ))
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
