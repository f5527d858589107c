# Arrow: terms as its expressions, and a dataset as a stream of shards.

arrow_functions <- c(
  `+` = "add", `-` = "subtract", `*` = "multiply", `/` = "divide", `^` = "power", `<` = "less", `<=` = "less_equal",
  `>` = "greater", `>=` = "greater_equal", `==` = "equal", `!=` = "not_equal", `|` = "or_kleene", `!` = "invert",
  is.na = "is_null", or_else = "coalesce", abs = "abs", sqrt = "sqrt", log = "ln", exp = "exp", sum = "add",
  all = "and_kleene", least = "min_element_wise", greatest = "max_element_wise"
)

#' @param term A term.
#' @param prefix String from `private_prefix()`.
#' @return An expression of Arrow.
#' @noRd
arrow_term <- function(term, prefix) {
  make <- arrow::Expression$create
  scalar <- arrow::Expression$scalar
  column <- arrow::Expression$field_ref
  if (!is.call(term)) {
    return(if (is.name(term)) column(paste0(prefix, as.character(term))) else scalar(term))
  }
  name <- as.character(term[[1L]])
  to_double <- function(x) x$cast(arrow::float64(), safe = FALSE)
  if (name %in% c("number", "text", "days", "seconds")) {
    x <- column(term[[2L]])
    return(switch(name,
      number = to_double(x),
      text = x$cast(arrow::utf8()),
      days = to_double(x$cast(arrow::date32())$cast(arrow::int32())),
      seconds = to_double(x$cast(arrow::timestamp("us"), safe = FALSE)$cast(arrow::int64())) / 1e6
    ))
  }
  parts <- lapply(as.list(term)[-1L], arrow_term, prefix)
  cases <- function(tests, values) {
    tests <- make("make_struct", args = tests, options = list(field_names = as.character(seq_along(tests))))
    make("case_when", args = c(tests, values))
  }
  is_first <- function(value) make("equal", parts[[1L]], value)
  positions <- if (name %in% c("match", "choose")) lapply(seq_along(parts[-1L]), scalar)
  switch(name,
    when = cases(parts[1L], parts[-1L]),
    match = cases(lapply(parts[-1L], is_first), positions),
    choose = cases(lapply(positions, is_first), parts[-1L]),
    integer = parts[[1L]]$cast(arrow::int32()),
    trim = make("utf8_trim", parts[[1L]], options = list(characters = term[[3L]])),
    squared_gap = make("multiply", args = rep(list(make("subtract", args = parts)), 2L)),
    not_nan = cases(list(make("invert", make("is_nan", parts[[1L]]))), parts),
    apart = ,
    opaque = parts[[1L]],
    sum = ,
    all = Reduce(function(a, b) make(arrow_functions[[name]], a, b), parts),
    make(arrow_functions[[name]], args = parts)
  )
}

#' @param table A lazy table of Arrow.
#' @inheritParams sql_query
#' @return A query with the table's columns, and then those that are computed.
#' @noRd
arrow_query <- function(table, stages, columns) {
  prefix <- private_prefix(table)
  query <- dplyr::select(dplyr::ungroup(table), dplyr::everything())
  add <- function(query, terms, names) {
    # After `collapse()` every name is a field, and not a copy of the expression behind it.
    query <- dplyr::collapse(query)
    expressions <- stats::setNames(lapply(terms, arrow_term, prefix), names)
    do.call(dplyr::mutate, c(list(query), expressions))
  }
  stages <- link_stages(c(stages, list(columns)))
  columns <- stages[[length(stages)]]
  for (stage in stages[-length(stages)]) {
    stage <- stage[!mapply(identical, stage, symbols_of(stage))]
    query <- add(query, stage, paste0(prefix, names(stage)))
  }
  dplyr::select(add(query, columns, names(columns)), dplyr::all_of(union(lazy_names(table), names(columns))))
}

#' A scanner gives the rows in the same order each time, which a query does not. But it ignores `arrange()`, and would
#' compute a join or a summary in memory.
#' @param table A lazy table.
#' @return Logical: whether a scanner can read it.
#' @noRd
is_scan <- function(table) {
  if (!inherits(table, "arrow_dplyr_query")) {
    return(inherits(table, "Dataset"))
  }
  !inherits(table$.data, "arrow_dplyr_query") && length(table$arrange_vars) == 0L
}

#' @inheritParams arrow_query
#' @inheritParams lazy_pool
#' @return A pool whose shards are the batches of a new scan each time. No answer depends on their order.
#' @noRd
stream_pool <- function(table, needed, threads) {
  home <- new_home(as.data.frame, threads, noun = "batch")
  table <- dplyr::select(dplyr::ungroup(select_lazy(table, needed)), dplyr::everything())
  reader <- NULL
  release <- function() if (!is.null(reader)) reader$Close()
  run <- function(step, job, ...) {
    release()
    reader <<- in_engine(arrow::as_record_batch_reader(if (is_scan(table)) arrow::Scanner$create(table) else table))
    index <- 0L
    batches <- function() {
      batch <- in_engine(reader$read_next_batch())
      if (!is.null(batch)) new_shard(list(index = index <<- index + 1L, value = batch), home)
    }
    answers_of(batches, step, job, ...)
  }
  list(run = run, release = release)
}
