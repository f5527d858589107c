# Reading a shard. A "shard" is an environment with a source's fields, its `home`, and what is known or kept of it:
#   data          what `read` gave, while a worker keeps it
#   handle        the engine's copy of the rows, while that is kept
#   fingerprint, height, cells, count, has_unweighted   from its first table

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
    abort_argument("shards", "a lazy table, or a list or vector with at least one element", shards)
  }
  lapply(seq_along(shards), function(index) {
    value <- shards[[index]]
    known_as <- c(names(shards)[index], if (is.character(value) && length(value) == 1L) value)
    list(index = index, value = value, name = known_as[nzchar(known_as)][1L])
  })
}

#' What the shards of one process share
#' @param read,threads As the user gave them to [rkmeans_shards()].
#' @param keeps_all Logical: whether every shard is kept, whatever `memory` says.
#' @param noun String: what messages call a shard.
#' @return An environment, whose `used` counts the bytes of the shards that are kept.
#' @noRd
new_home <- function(read, threads, keeps_all = FALSE, noun = "shard") {
  list2env(list(read = read, threads = threads, keeps_all = keeps_all, noun = noun, used = 0), parent = emptyenv())
}

#' @param source A source.
#' @param home An environment from `new_home()`.
#' @return A shard.
#' @noRd
new_shard <- function(source, home) {
  list2env(c(source, list(home = home)), parent = emptyenv())
}

#' Evaluate code, and have any error in it name a shard
#' @param source A source or a shard.
#' @param code Any code.
#' @return Its value.
#' @noRd
naming_shard <- function(source, code) {
  withCallingHandlers(code, rkmeans_error = function(error) {
    name <- if (isFALSE(is.na(source$name))) paste0(" (", encodeString(source$name, quote = '"'), ")")
    error$message <- paste0("In ", source$home$noun %||% "shard", " ", source$index, name, ": ", error$message)
    class(error) <- c("rkmeans_error_shard", class(error))
    stop(error)
  })
}

#' @param shard A shard.
#' @return What `read` gives, in a class that the package knows, or `NULL` if that has no rows.
#' @noRd
shard_data <- function(shard) {
  home <- shard$home
  if (isTRUE(shard$was_read) && home$keeps_all) {
    return(shard$data)
  }
  # Whatever `read` has to say, it said the first time.
  hush <- if (isTRUE(shard$was_read)) function(code) suppressMessages(suppressWarnings(code)) else identity
  x <- as_known_class(keeping_cause(hush(home$read(shard$value)), "read", "`read` failed: "))
  if (is.character(x) && length(x) > 0L && identical(home$read, identity)) {
    abort("data", "This is text, not a table.", hint = "To read files, give a function such as `read = readRDS`.")
  }
  if (NROW(x) == 0L) x <- NULL
  shard$was_read <- TRUE
  if (home$keeps_all) list2env(list(data = x, value = NULL), shard)
  x
}

#' Run code that is not ours
#' @param code Any code.
#' @param kind,opening Strings: the kind of the error that one in it becomes, and how its message begins.
#' @param call The user's call, which the handler could not trace from where it runs.
#' @return Its value. Our error keeps the first as its `parent`.
#' @noRd
keeping_cause <- function(code, kind, opening, call = user_call()) {
  withCallingHandlers(code, error = function(cause) {
    if (!is_time_limit(cause)) {
      error <- new_condition("error", kind, paste0(opening, conditionMessage(cause)))
      error[c("parent", "call")] <- list(cause, call)
      stop(error)
    }
  })
}

#' @param error A condition.
#' @return Logical: whether it comes from [setTimeLimit()], and so is no fault of the code that it struck in.
#' @noRd
is_time_limit <- function(error) {
  conditionMessage(error) %in% gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
}

#' Read a shard as `training_table()` would, but for the scaling, which takes all shards to know
#' @inheritParams shard_data
#' @param job A list from `as_job()`.
#' @return A table with all its `case_weights`, whose rows in use are complete if `na.rm` is set. Or `NULL`.
#' @noRd
shard_table <- function(shard, job) {
  x <- shard_data(shard)
  weights <- if (!is.null(x) && !is.null(job$weights)) check_weights(weight_column(x, job$weights), nrow(x), job$na.rm)
  table <- if (!is.null(x)) selected_table(x, job)
  check_unchanged(shard, table, weights)
  if (is.null(table)) {
    return(NULL)
  }
  # The pieces of a data frame keep its row numbers, which are no names.
  if (is.data.frame(x) && !is.character(attr(x, "row.names"))) table["row_names"] <- list(NULL)
  table <- in_distance(table, job$distance)
  if (job$na.rm && job$distance == "euclidean") {
    table <- drop_incomplete(table, which(is.na(weights)))
  } else if (job$na.rm) {
    table <- drop_rows(table, c(unmeasurable_rows(table), which(is.na(weights))))
  } else if (!is.null(table$encoding)) {
    check_complete(table)
  }
  table$case_weights <- weights
  if (is.null(table$encoding)) table else expand_levels(table)
}

#' @param x A shard's data.
#' @param name String: the name of a column.
#' @return Its values.
#' @noRd
weight_column <- function(x, name) {
  check_weight_column(name, colnames(x))
  if (is.data.frame(x)) x[[name]] else x[, name]
}

#' @inheritParams weight_column
#' @param names Character vector or `NULL`: the columns that there are.
#' @noRd
check_weight_column <- function(name, names) {
  if (sum(names == name, na.rm = TRUE) != 1L) {
    abort("columns", "`weights` must name one column, but there is not just one called ", enumerate(name), ".")
  }
}

#' @param table A table from `shard_table()`.
#' @inheritParams shard_table
#' @return The table with only its rows of positive weight in use, which may be none.
#' @noRd
weigh_shard <- function(table, job) {
  if (is.null(job$weights)) {
    return(table)
  }
  rows <- table$rows %||% seq_len(table$height)
  if (any(table$case_weights[rows] > 0)) {
    return(weigh_rows(table, table$case_weights, job$na.rm))
  }
  if (!job$na.rm) check_complete(table)
  replace(table, c("rows", "unweighted"), list(integer(), rows))
}

#' Lloyd's algorithm would never settle on rows that change, and labels would belong to no known order
#' @inheritParams shard_data
#' @param table A table, or `NULL`.
#' @param weights Double vector or `NULL`.
#' @noRd
check_unchanged <- function(shard, table, weights) {
  parts <- Filter(Negate(is.null), list(table, if (!is.null(weights)) as_table(weights)))
  fingerprint <- c(table$names, vapply(parts, function(part) call_rust("fingerprint_shard", part), ""))
  height <- table$height %||% 0L
  if (is.null(shard$height)) {
    list2env(list(height = height, cells = as.double(height) * table$width, fingerprint = fingerprint), shard)
  }
  hint <- "It must give the same rows in the same order each time, so a query needs an `ORDER BY`."
  if (height != shard$height) {
    abort("changed", "`read` gave ", count_of(shard$height, "row"), " at first, and then ", height, ".", hint = hint)
  }
  if (!identical(fingerprint, shard$fingerprint)) {
    abort("changed", "`read` gave other values than at first, or gave them in another order.", hint = hint)
  }
}
