# A database as a pool of one shard, whose steps are queries. Only sums, and a bounded number of rows, come back.

#' @param has_read,has_cluster,has_labels Logicals: what the user gave to [rkmeans_shards()] with a lazy table.
#' @noRd
check_lazy_arguments <- function(has_read, has_cluster, has_labels) {
  refuse <- function(argument, hint) abort_combination("A lazy table as `shards`", argument, hint)
  if (has_read || has_cluster) refuse(if (has_read) "`read`" else "`cluster`", "Its own engine reads it.")
  if (has_labels) refuse("`labels = TRUE`", "Its rows have no order. Use `augment()` on the table.")
}

#' @param table A lazy table.
#' @param columns,weights,threads As the user gave them to [rkmeans_shards()].
#' @return A pool.
#' @noRd
lazy_pool <- function(table, columns, weights, threads) {
  if (!is.null(weights)) check_weight_column(weights, lazy_names(table))
  needed <- if (!is.null(columns)) c(columns_needed(columns, lazy_names(table)), weights)
  first <- collect_for_columns(table, columns %||% ~., peeked_rows, also = weights)
  if (nrow(first) == 0L) abort("data", "`shards` has no rows.")
  # The first rows show whether the columns hold numbers.
  if (!is.null(weights) && !is_numbers(first[[weights]])) {
    abort("argument", "`weights` must name a column of numbers, which ", enumerate(weights), " is not.")
  }
  if (is.null(columns)) as_table(if (is.null(weights)) first else without_column(first, weights), "shards")
  pool <- if (inherits(table, "tbl_sql")) query_pool(table, first) else stream_pool(table, needed, threads)
  run <- pool$run
  pool$run <- function(step, job, ...) if (step == "peek") iterator_over(list(first)) else run(step, job, ...)
  pool
}

#' @param table A lazy table of dbplyr.
#' @param first A data frame with its first rows.
#' @return A pool.
#' @noRd
query_pool <- function(table, first) {
  database <- c(as_database(table), list(first = first))
  run <- function(step, job, ...) {
    query <- switch(step,
      tally = tally_query, survey = survey_query, answer = answer_query, unweighted = unweighted_query
    )
    iterator_over(list(query(database, job, ...)))
  }
  list(run = run, release = tune_engine(database$connection))
}

# Without these, Spark interprets long methods, infers constraints that no query here can use, and meets a `LIMIT` by
# reading one partition at first.
spark_settings <- c(
  spark.sql.codegen.hugeMethodLimit = "8000", spark.sql.constraintPropagation.enabled = "false",
  spark.sql.limit.initialNumPartitions = "1000000"
)

#' @param connection A connection.
#' @return A function that undoes any change to its settings.
#' @noRd
tune_engine <- function(connection) {
  if (!inherits(connection, "spark_connection")) {
    return(function() NULL)
  }
  settings <- sparklyr::invoke(sparklyr::spark_session(connection), "conf")
  unset <- "<undefined>"
  put <- function(name, value) {
    if (value == unset) sparklyr::invoke(settings, "unset", name) else sparklyr::invoke(settings, "set", name, value)
  }
  former <- sapply(names(spark_settings), function(name) sparklyr::invoke(settings, "get", name, unset))
  Map(put, names(spark_settings), spark_settings)
  function() Map(put, names(former), former)
}

#' @param database A database, with its `first` rows.
#' @inheritParams tally_step
#' @return As for `tally_step()`.
#' @noRd
tally_query <- function(database, job, variables) {
  Map(variables$code, names(variables$code), f = function(code, name) {
    level <- translating(name, level_term(code, variables$bindings, database$first))
    columns <- list(level = quote(level), n = quote(total(1)))
    stages <- list(list(level = level$term))
    found <- sql_result(database, stages, columns, group = quote(level), limit = most_shared_levels + 2)
    text <- switch(level$type,
      logical = as.character(found$level != 0),
      whole = ifelse(is.na(found$level), NA, sprintf("%.0f", found$level)),
      as.character(found$level)
    )
    declared <- declared_levels(code, variables$bindings, database$first)
    stats::setNames(as.double(found$n), text)[length(declared) == 0L | text %in% declared]
  })
}

#' @inheritParams tally_query
#' @return A list from `variable_stages()`, with the `names` of the clustered columns, and `stages` that also give each
#'   row's `weight` and whether it is `present` in full, and `usable`.
#' @noRd
row_stages <- function(database, job) {
  encoded <- unlist(lapply(job$encoding$codings, `[[`, "columns"), use.names = FALSE)
  names <- encoded %||% job$selected %||% setdiff(names(database$first), job$weights)
  check_query_size(job$k, length(names))
  rows <- variable_stages(job$encoding, names, database$first)
  weight <- if (is.null(job$weights)) 1 else call("not_nan", call("number", job$weights))
  present <- lapply(c(symbols_of(rows$values), quote(weight)), function(value) call("!", call("is.na", value)))
  # As in memory, scaling comes before a direction is taken, but after rows are left out.
  measurable <- if (job$na.rm || !job$scale) measurable_terms(symbols_of(rows$columns), job$distance)
  stages <- list(
    c(rows$values, weight = weight), c(rows$columns, present = term_of("all", present)),
    list(usable = term_of("all", c(quote(present), measurable)))
  )
  c(rows, list(names = names, stages = stages))
}

#' @inheritParams tally_query
#' @return A survey.
#' @noRd
survey_query <- function(database, job) {
  rows <- row_stages(database, job)
  x <- symbols_of(rows$columns)
  in_use <- quote(all(usable, weight > 0))
  count <- function(test) bquote(total(when(.(test), 1, 0)))
  found <- aggregate_terms(database, rows$stages, list(
    missing = lapply(c(symbols_of(rows$values), quote(weight)), function(value) count(call("is.na", value))),
    counts = lapply(list(in_use, quote(all(usable, weight == 0)), quote(all(present, !usable))), count),
    weights = list(quote(min(weight)), quote(max(weight)), quote(total(when(usable, weight)))),
    least = lapply(x, function(x) bquote(min(when(.(in_use), .(x))))),
    greatest = lapply(x, function(x) bquote(max(when(.(in_use), .(x))))),
    totals = lapply(c(x, quote(weight)), function(x) bquote(total(when(.(in_use), .(x)))))
  ))
  check_surveyed(found, c(rows$titles, job$weights), job)
  counts <- found$counts
  survey <- list(
    width = length(x), names = rows$names, sparse = FALSE, heaviest = found$weights[[2L]],
    sums = c(count = counts[[1L]], stored = 0, unweighted = counts[[2L]], mass = found$weights[[3L]])
  )
  if (counts[[1L]] > 0) {
    survey$ranges <- rbind(found$least, found$greatest)
    sizes <- c(pmax(-found$least, found$greatest), survey$heaviest)
    survey$checksum <- as_checksum(c(x, quote(weight)), found$totals, sizes, counts[[1L]])
    if (job$scale) survey$spread <- moments_query(database, rows, survey$ranges, quote(usable), FALSE)
    if (job$distance == "mahalanobis") survey$moments <- moments_query(database, rows, survey$ranges, in_use, TRUE)
  }
  survey
}

#' @inheritParams sql_query
#' @param groups A named list of lists of terms, each of which sums up all rows.
#' @return A list of double vectors in the same shape.
#' @noRd
aggregate_terms <- function(database, stages, groups, where = NULL) {
  terms <- unlist(groups, use.names = FALSE)
  values <- lapply(split(terms, seq_along(terms) %/% 1500L), \(some) sql_matrix(database, stages, some, where = where))
  split(unlist(values, use.names = FALSE), factor(rep(names(groups), lengths(groups)), names(groups)))
}

#' @param found A list of what `survey_query()` has counted.
#' @param titles Character vector: the variables, and any weights.
#' @inheritParams tally_query
#' @noRd
check_surveyed <- function(found, titles, job) {
  weights <- found$weights[1:2]
  if (any(weights < 0 | is.infinite(weights), na.rm = TRUE)) {
    abort("argument", "`weights` must be finite and not negative, but they reach ", paste(weights, collapse = " and "))
  }
  hint <- "Use `na.rm = TRUE` to leave those rows out."
  bad <- utils::head(which(found$missing > 0), 10L)
  if (!job$na.rm && length(bad) > 0L) {
    lines <- paste0("* Column `", titles[bad], "`: ", vapply(found$missing[bad], count_of, "", "value"), ".")
    abort("missing", "`shards` has missing or infinite values.", hint = c(lines, hint))
  }
  if (!job$na.rm && found$counts[[3L]] > 0) {
    rows <- count_of(found$counts[[3L]], "row")
    hint <- c("They are all zeros, or have negative values where shares are needed.", hint)
    abort("zero_row", "The ", job$distance, " distance cannot measure ", rows, " of `shards`.", hint = hint)
  }
}

#' @param rows A list from `row_stages()`.
#' @param ranges A matrix with each column's least value above its greatest.
#' @param where A term: the rows that count.
#' @param with_correlations Logical.
#' @inheritParams tally_query
#' @return A list of `n`, `mean`, `sd` and perhaps `cor`.
#' @noRd
moments_query <- function(database, rows, ranges, where, with_correlations) {
  # These keep the squares within range, and the digits of columns that lie far from zero.
  unit <- ranges[2L, ] / 2 - ranges[1L, ] / 2
  unit[unit == 0] <- 1
  about <- function(origin) numbered("u", scaled_terms(symbols_of(rows$columns), origin, unit))
  u <- symbols_of(about(0))
  totals <- function(origin, terms) {
    terms <- lapply(terms, function(term) call("total", term))
    aggregate_terms(database, c(rows$stages, list(about(origin))), list(all = terms), where)$all
  }
  sums <- totals(ranges[1L, ], c(1, u))
  n <- sums[[1L]]
  mean <- ranges[1L, ] + unit * sums[-1L] / n
  products <- diag(1, length(u))
  pairs <- which(products == 1 | with_correlations & upper.tri(products), arr.ind = TRUE)
  terms <- Map(function(a, b) call("*", a, b), u[pairs[, 1L]], u[pairs[, 2L]])
  products[pairs] <- products[pairs[, 2:1, drop = FALSE]] <- totals(mean, terms)
  lengths <- sqrt(diag(products))
  cor <- if (with_correlations) products / pmax(outer(lengths, lengths), .Machine$double.xmin)
  list(n = n, mean = mean, sd = unit * lengths / sqrt(max(1, n - 1)), cor = cor)
}
