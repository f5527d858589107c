# The steps that run wherever a shard is. Each takes the shard and the job, and gives its answer or `NULL`.

#' @param shard A shard.
#' @param step String: "peek", "tally", "survey", "answer" or "unweighted".
#' @param job A list from `as_job()`.
#' @param ... The step's other arguments.
#' @return Its answer.
#' @noRd
take_step <- function(shard, step, job, ...) {
  was_open <- !is.null(shard$handle)
  run <- switch(step,
    peek = peek_step, tally = tally_step, survey = survey_step, answer = answer_step, unweighted = unweighted_step
  )
  answer <- naming_shard(shard, run(shard, job, ...))
  # R might let gigabytes of shards that are done with pile up. What a worker has kept is old by now.
  if (!was_open && isTRUE(shard$cells > 1e6)) gc(full = shard$home$keeps_all && step == "answer")
  answer
}

#' @inheritParams take_step
#' @return The first rows, from which `columns` learns what the columns are.
#' @noRd
peek_step <- function(shard, job) {
  x <- shard_data(shard)
  if (!is.null(x)) utils::head(x, peeked_rows)
}

peeked_rows <- 100L

#' @inheritParams take_step
#' @param variables A list from `as_variables()`, with only those that have levels.
#' @return A list with each one's counts, named by its values.
#' @noRd
tally_step <- function(shard, job, variables) {
  x <- shard_data(shard)
  if (!is.null(x)) lapply(evaluate_variables(variables, as.list(as.data.frame(x)), "shard"), function(values) {
    distinct <- unique(values)
    stats::setNames(as.double(tabulate(match(values, distinct), length(distinct))), as.character(distinct))
  })
}

#' @inheritParams take_step
#' @return A "survey", as described in shards-survey.R, with the shard's `source`. If labels are wanted, its `outline`
#'   has the `height`, the `row_names`, and the positions of the rows that are `left_out` or `unweighted`.
#' @noRd
survey_step <- function(shard, job) {
  table <- shard_table(shard, job)
  shard$count <- 0
  shard$has_unweighted <- FALSE
  if (is.null(table)) {
    return(NULL)
  }
  survey <- table[c("width", "names", "sparse", "argument", "geometry")]
  survey$source <- list(index = shard$index, name = shard$name)
  # A handful of rows may count up by chance.
  if (table$height >= 10L) survey$numbered <- row_number_columns(replace(table, "rows", list(NULL)))
  if (rows_in_use(table) == 0L) {
    # One shard may have no complete row. If all have none, this says why.
    survey$cause <- tryCatch(check_complete(table, hint = NULL), rkmeans_error_missing = conditionMessage)
  } else if (job$scale) {
    if (!job$na.rm) check_complete(table)
    moments <- table_moments(table)
    survey$spread <- list(n = as.double(rows_in_use(table)), mean = moments[, 1L], sd = moments[, 2L])
  }
  table <- weigh_shard(table, job)
  shard$count <- as.double(rows_in_use(table))
  shard$has_unweighted <- length(table$unweighted) > 0L
  shard$stored <- if (table$sparse) length(table$blocks[[3L]]) else shard$count * table$width
  survey$sums <- c(
    count = shard$count, stored = shard$stored, unweighted = length(table$unweighted), mass = sum(table$weights)
  )
  survey$heaviest <- max(table$weights, 0)
  if (job$labels) {
    left_out <- if (!is.null(table$rows)) which(tabulate(table$rows, table$height) == 0L)
    survey$outline <- c(table[c("height", "row_names")], list(left_out = left_out, unweighted = table$unweighted))
  }
  if (shard$count == 0) {
    return(survey)
  }
  c(survey, call_rust("summarise_shard", table, threads = shard$home$threads, explain = explain_failure(table)))
}

#' @inheritParams take_step
#' @param request A list from the coordinator.
#' @return The engine's reply.
#' @noRd
answer_step <- function(shard, job, request) {
  if (isTRUE(shard$count == 0)) {
    return(NULL)
  }
  threads <- shard$home$threads
  if (is.null(shard$handle)) {
    table <- laid_out_table(shard, job)
    if (is.null(table) || rows_in_use(table) == 0L) {
      return(NULL)
    }
    shard$handle <- call_rust("open_shard", table, job$layout, threads = threads, explain = explain_failure(table))
    if (!find_room(shard, job)) on.exit(close_shard(shard))
    # The engine has its own copy now, and R's should not stay beside it.
    if (!isTRUE(shard$has_unweighted)) shard$data <- NULL
  }
  call_rust("answer_request", shard$handle, request, shard$index, threads = threads, task = "Clustering")
}

#' @inheritParams take_step
#' @param fit A list: the fit.
#' @return A list of the `size` that the rows of weight 0 add to each cluster, and any `labels` of theirs.
#' @noRd
unweighted_step <- function(shard, job, fit) {
  table <- if (!isFALSE(shard$has_unweighted)) laid_out_table(shard, job)
  if (length(table$unweighted) > 0L) {
    table[c("rows", "moments")] <- list(table$unweighted, fit$details$moments)
    labels <- unname(nearest_centers(fit, table, shard$home$threads)[table$rows])
    list(size = as.double(tabulate(labels, job$k)), labels = if (job$labels) labels)
  }
}

#' @inheritParams take_step
#' @return A table with the columns and the scaling of all shards, or `NULL`.
#' @noRd
laid_out_table <- function(shard, job) {
  table <- shard_table(shard, job)
  if (!is.null(table)) {
    with_scaling(match_columns(weigh_shard(table, job), columns_of(job$layout)), if (job$scale) job$layout)
  }
}

#' @inheritParams take_step
#' @return Logical: whether the engine's copy of the shard may be kept. It then counts against `memory`.
#' @noRd
find_room <- function(shard, job) {
  home <- shard$home
  # A batch of a stream has not been surveyed, and will not be seen again.
  bytes <- if (is.null(shard$count)) Inf else (if (job$layout$sparse) 12 else 8) * shard$stored + 16 * shard$count
  has_room <- home$keeps_all || home$used + bytes <= job$spare
  if (has_room) home$used <- home$used + bytes
  has_room
}

#' @inheritParams take_step
#' @noRd
close_shard <- function(shard) {
  if (!is.null(shard$handle)) call_rust("close_shard", shard$handle, threads = shard$home$threads)
  shard$handle <- NULL
}
