# Reading a shard, and what all shards must agree on.

#' @param shards As the user gave them.
#' @return A list with a "source" for each shard: its `index`, its `value`, and its `name` or `NULL`.
#' @noRd
as_sources <- function(shards) {
  if (!is.null(dim(shards))) {
    abort(
      "argument", "`shards` must have an element for each piece of the data, but it is one table.",
      hint = "Use `rkmeans()`, or `split()` it into a list."
    )
  }
  if (length(shards) == 0L || !(is.list(shards) || is.atomic(shards))) {
    abort_argument("shards", "a list or vector with at least one element", shards)
  }
  lapply(seq_along(shards), function(index) {
    value <- shards[[index]]
    known_as <- c(names(shards)[index], if (is.character(value) && length(value) == 1L) value)
    list(index = index, value = value, name = utils::head(known_as[nzchar(known_as)], 1L))
  })
}

#' Evaluate code, and have any error in it name a shard
#' @param source A source.
#' @param code Any code.
#' @return Its value.
#' @noRd
naming_shard <- function(source, code) {
  withCallingHandlers(code, rkmeans_error = function(error) {
    name <- if (length(source$name) > 0L) paste0(" (", encodeString(source$name, quote = '"'), ")")
    error$message <- paste0("In shard ", source$index, name, ": ", error$message)
    class(error) <- c("rkmeans_error_shard", class(error))
    stop(error)
  })
}

#' @inheritParams naming_shard
#' @param job A list of the checked arguments of [rkmeans_shards()].
#' @return A table, or `NULL` for a shard with no rows.
#' @noRd
read_shard <- function(source, job) {
  x <- withCallingHandlers(job$read(source$value), error = function(error) {
    if (!is_time_limit(error)) abort("read", "`read` failed: ", conditionMessage(error))
  })
  x <- as_known_class(x)
  if (NROW(x) == 0L) {
    return(NULL)
  }
  if (is.character(x) && identical(job$read, identity)) {
    abort("data", "This is text, not a table.", hint = "To read files, give a function such as `read = readRDS`.")
  }
  table <- as_table(x, "shard")
  # The pieces of a data frame keep its row numbers, which are no names.
  if (is.data.frame(x) && !is.character(attr(x, "row.names"))) table["row_names"] <- list(NULL)
  if (job$na.rm) drop_incomplete(table) else table
}

#' @param error A condition.
#' @return Logical: whether it comes from [setTimeLimit()], and so is no fault of the code that it struck in.
#' @noRd
is_time_limit <- function(error) {
  conditionMessage(error) %in% gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
}

#' What the others need to know of a shard
#' @param table A table from `read_shard()`.
#' @inheritParams read_shard
#' @return `NULL` for no table. Otherwise a table without its data, with the `count` of complete rows and, if there are
#'   any, their `ranges`, their `moments` if they are to be scaled, and the distinct rows if they are too `few` for k.
#' @noRd
survey_shard <- function(table, job) {
  if (is.null(table)) {
    return(NULL)
  }
  survey <- c(table[c("height", "width", "names", "sparse", "argument")], count = as.double(rows_in_use(table)))
  survey[c("geometry", "numbered")] <- list(
    # A handful of rows may count up by chance.
    table$geometry, if (table$height >= 10L) row_number_columns(replace(table, "rows", list(NULL)))
  )
  if (survey$count == 0) {
    # One shard may have no complete row. If all have none, this says why.
    survey$cause <- tryCatch(check_complete(table, hint = NULL), rkmeans_error_missing = conditionMessage)
    return(survey)
  }
  found <- call_rust("describe_shard", table, job$k, threads = job$threads, explain = explain_failure(table))
  moments <- if (job$scale) t(table_moments(table))
  if (!is.null(found$few)) table$rows <- (table$rows %||% seq_len(table$height))[found$few]
  c(survey, list(ranges = found$ranges, moments = moments, few = if (!is.null(found$few)) unname(table_matrix(table))))
}

#' Check that a shard has the columns of the first, and put its survey in their order
#' @param survey,first Lists from `survey_shard()`.
#' @return `survey`.
#' @noRd
align_survey <- function(survey, first) {
  extra <- if (!is.null(first$names)) setdiff(survey$names, first$names)
  order <- match_columns(survey, columns_of(first))$columns %||% seq_len(survey$width)
  if (length(extra) > 0L) abort("columns", "`shard` has columns that the first lacks: ", enumerate(extra), ".")
  by_column <- intersect(c("ranges", "moments", "few"), names(Filter(Negate(is.null), survey)))
  survey[by_column] <- lapply(survey[by_column], function(values) values[, order, drop = FALSE])
  survey
}

#' Add a shard's survey to those before it
#' @param surveys A list with an element for each shard before this one.
#' @param survey A list from `survey_shard()`, or `NULL`.
#' @inheritParams naming_shard
#' @return The longer list.
#' @noRd
add_survey <- function(surveys, survey, source) {
  if (!is.null(survey)) {
    survey <- naming_shard(source, align_survey(survey, leading_survey(surveys) %||% survey))
  }
  c(surveys, list(survey))
}

#' @inheritParams add_survey
#' @return The survey that sets the columns: the first with names, or else the first, if there is any.
#' @noRd
leading_survey <- function(surveys) {
  Find(function(survey) !is.null(survey$names), surveys) %||% Find(Negate(is.null), surveys)
}

#' The columns and coordinates that all shards share
#' @param surveys A list from `add_survey()`.
#' @inheritParams read_shard
#' @return A table without data, with each shard's `heights`, the columns' `ranges` after any scaling, and the engine's
#'   `frame` for those.
#' @noRd
shared_layout <- function(surveys, job) {
  heights <- vapply(surveys, function(survey) survey$height %||% 0L, 0L)
  leading <- leading_survey(surveys)
  layout <- leading[c("width", "names", "sparse")]
  surveys <- Filter(function(survey) isTRUE(survey$count > 0), surveys)
  if (length(surveys) == 0L) {
    abort("data", "No shard has any ", if (job$na.rm) "complete ", "rows.", hint = leading$cause)
  }
  remark_on_columns(leading, leading$numbered)
  each <- function(name) lapply(surveys, `[[`, name)
  if (all(lengths(each("few")) > 0L)) {
    distinct <- nrow(unique(do.call(rbind, each("few"))))
    if (distinct < job$k) abort_too_few_rows(job$k, distinct, list(argument = "shards"))
  }
  ranges <- rbind(Reduce(pmin, each("ranges"))[1L, ], Reduce(pmax, each("ranges"))[2L, ])
  layout$sparse <- any(unlist(each("sparse")))
  if (job$scale) {
    moments <- pooled_moments(each("moments"), unlist(each("count")), ranges)
    layout <- with_scaling(layout, as_scaling(moments, layout$sparse))
  }
  ranges <- to_engine_units(ranges, layout)
  c(layout, list(heights = heights, ranges = ranges, frame = call_rust("shared_frame", ranges)))
}

#' @param moments A list of matrices, each with a shard's means above its standard deviations.
#' @param counts Double vector: each shard's complete rows.
#' @param ranges A matrix with each column's least value above its greatest.
#' @return A matrix like that of `table_moments()`, for all rows.
#' @noRd
pooled_moments <- function(moments, counts, ranges) {
  # Keeps the squares within range, and the digits of columns that lie far from zero.
  origin <- ranges[1L, ]
  unit <- ranges[2L, ] / 2 - ranges[1L, ] / 2
  unit[unit == 0] <- 1
  means <- do.call(cbind, lapply(moments, function(shard) (shard[1L, ] - origin) / unit))
  deviations <- do.call(cbind, lapply(moments, function(shard) shard[2L, ] / unit))
  mean <- drop(means %*% counts) / sum(counts)
  squares <- drop(deviations^2 %*% (counts - 1) + (means - mean)^2 %*% counts)
  cbind(origin + unit * mean, unit * sqrt(squares / max(1, sum(counts) - 1)))
}

#' Hand a shard's rows to the engine
#' @inheritParams survey_shard
#' @param index Integer: the shard's position.
#' @param layout A list from `shared_layout()`.
#' @return A list of `index`, `threads`, the table's `height`, `rows` and `row_names`, and the engine's `handle`, which
#'   is `NULL` if no row is complete.
#' @noRd
open_shard <- function(table, index, layout, job) {
  heights <- c(layout$heights[[index]], table$height %||% 0L)
  if (heights[[1L]] != heights[[2L]]) {
    abort("data", "`read` gave ", count_of(heights[[1L]], "row"), " at first, and then ", heights[[2L]], ".")
  }
  table <- with_scaling(match_columns(table, columns_of(layout)), if (!is.null(layout$scale)) layout)
  handle <- if (rows_in_use(table) > 0L) {
    call_rust("open_shard", table, layout$ranges, threads = job$threads, explain = explain_failure(table))
  }
  c(table[c("height", "rows", "row_names")], list(index = index, threads = job$threads, handle = handle))
}

#' @param shard A list from `open_shard()`.
#' @noRd
close_shard <- function(shard) {
  if (!is.null(shard$handle)) shard_call(shard, "close_shard")
}

#' @inheritParams close_shard
#' @param routine String: a routine of the engine that takes a handle.
#' @param ... Its other arguments.
#' @return What it returns.
#' @noRd
shard_call <- function(shard, routine, ...) {
  call_rust(routine, shard$handle, ..., threads = shard$threads, task = "Clustering")
}

#' @inheritParams close_shard
#' @param step String: the name of a function that takes the shard first.
#' @param arguments A list of its other arguments.
#' @return What it returns. Only the last step has an answer for a shard with no complete row.
#' @noRd
take_step <- function(shard, step, arguments) {
  if (!is.null(shard$handle) || step == "finish_step") do.call(step, c(list(shard), arguments))
}
