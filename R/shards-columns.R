# `columns` for rows that are never all in one place. The first rows show what the variables are, and a pass finds
# their levels.

# A centre holds a number for each level, and so do the sums of every shard.
most_shared_levels <- 100000L

#' @param pool A pool.
#' @param job A list from `as_job()`.
#' @param columns As the user gave it.
#' @return The job, with the `selected` names if the variables are plain columns of numbers, and else their `encoding`.
#' @noRd
learn_columns <- function(pool, job, columns) {
  x <- pool$run("peek", job)() %||% abort("data", "No shard has any rows.")
  if (!is.null(job$weights) && !job$weights %in% if (is.character(columns)) columns else all.vars(columns)) {
    x <- without_column(x, job$weights)
  }
  if (!is.data.frame(x)) {
    table <- as_table(x, "shard")
    if (is.character(columns) || table$sparse) {
      return(c(job, list(selected = select_by_name(table, columns)$names)))
    }
    x <- as.data.frame(table_matrix(table))
  }
  encoding <- as_variables(columns, x)
  values <- evaluate_variables(encoding, as.list(x), "shard")
  check_nothing_learned(encoding, values, x)
  check_row_wise(encoding, as.list(x), values, nrow(x))
  is_levels <- vapply(values, function(one) is.character(one) || is.factor(one) && !is.ordered(one), NA)
  if (any(is_levels)) {
    with_levels <- replace(encoding, "code", list(encoding$code[is_levels]))
    tallies <- fold_answers(pool$run("tally", job, with_levels), add_tallies)
    values[is_levels] <- Map(stand_in_levels, tallies, values[is_levels])
  }
  encoding$codings <- Map(learn_coding, values, names(values), lapply(values, NROW))
  is_plain <- vapply(encoding$code, is.name, NA) & vapply(values, function(one) is_numbers(one) && !is.matrix(one), NA)
  c(job, if (all(is_plain)) list(selected = names(values)) else list(encoding = lay_out(encoding)))
}

#' Calls such as `scale()`, `poly()` and `ordered()` would learn from the first rows alone
#' @param encoding A list from `as_variables()`, whose `code` is named as the user wrote it.
#' @param values A list from `evaluate_variables()`.
#' @param first A data frame with the first rows.
#' @noRd
check_nothing_learned <- function(encoding, values, first) {
  learns <- function(code, name) {
    name != deparse1(code) ||
      is.ordered(values[[name]]) && length(declared_levels(code, encoding$bindings, first)) == 0L
  }
  code <- Filter(is.call, encoding$code)
  learners <- names(code)[as.logical(Map(learns, code, names(code)))]
  if (length(learners) > 0L) {
    abort(
      "columns", enumerate(learners), " would have to learn from all rows at once.",
      hint = "Write it out with fixed numbers or `levels`, or use `scale = TRUE`."
    )
  }
}

#' @param code A symbol or a call.
#' @param bindings A list: the constants and functions that the code uses.
#' @inheritParams check_nothing_learned
#' @return What R makes of the code on those rows.
#' @noRd
evaluate_code <- function(code, bindings, first) {
  inputs <- intersect(all.vars(code), names(first))
  variables <- list(code = stats::setNames(list(code), deparse1(code)), inputs = inputs, bindings = bindings)
  suppressWarnings(evaluate_variables(variables, as.list(first), "newdata"))[[1L]]
}

#' @inheritParams evaluate_code
#' @return A character vector or `NULL`: the levels that the code gives whatever the rows.
#' @noRd
declared_levels <- function(code, bindings, first) {
  levels(evaluate_code(code, bindings, first[0L, , drop = FALSE]))
}

#' @param all,more Lists from `tally_step()`. `all` may be `NULL`.
#' @return Their sum.
#' @noRd
add_tallies <- function(all, more) {
  Map(names(more), f = function(name) {
    counts <- c(all[[name]], more[[name]])
    counts <- counts[!is.na(names(counts))]
    counts <- rowsum(counts, names(counts), reorder = FALSE)
    if (nrow(counts) > most_shared_levels) {
      abort(
        "identifier", "`", name, "` has more than ", count_of(most_shared_levels, "level"), ", which is the limit.",
        hint = "Leave it out of `columns`."
      )
    }
    stats::setNames(c(counts), rownames(counts))
  })
}

#' @param counts Double vector, named by a variable's values.
#' @param first Its values in the first rows.
#' @return A short vector from which `learn_coding()` learns what it would from all rows.
#' @noRd
stand_in_levels <- function(counts, first) {
  text <- as.character(names(counts))
  # The counts only matter where most values occur once.
  values <- rep(text, if (sum(counts) < 2 * length(counts)) counts else 2L)
  if (!is.factor(first)) {
    return(values)
  }
  sorted <- text[order(utils::type.convert(text, as.is = TRUE), method = "radix")]
  factor(values, if (all(text %in% levels(first))) levels(first) else sorted)
}

#' @param x A shard's data.
#' @inheritParams learn_columns
#' @return A table of the columns to cluster on, which is coded if the job has an encoding.
#' @noRd
selected_table <- function(x, job) {
  if (!is.null(job$encoding)) {
    if (!is.data.frame(x)) x <- as.data.frame(table_matrix(as_table(x, "shard")))
    return(coded_table(evaluate_variables(job$encoding, as.list(x), "shard"), job$encoding, x, "shard"))
  }
  if (!is.null(job$selected)) {
    return(as_table(x, "shard", like = matrix(0, 0L, length(job$selected), dimnames = list(NULL, job$selected))))
  }
  as_table(if (is.null(job$weights)) x else without_column(x, job$weights), "shard")
}

#' @param x A data frame, or a dense or sparse matrix.
#' @param name String.
#' @return It without the column of that name.
#' @noRd
without_column <- function(x, name) {
  check_weight_column(name, colnames(x))
  if (is.data.frame(x)) `[[<-`(x, name, value = NULL) else x[, !colnames(x) %in% name, drop = FALSE]
}
