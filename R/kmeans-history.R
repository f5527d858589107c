#' @param result A list from the engine, whose `snapshots` are the seeds, and then the state after each iteration.
#' @param table The table that was clustered.
#' @return A list of two data frames, `centers` and `labels`.
#' @noRd
new_history <- function(result, table) {
  snapshots <- lapply(result$snapshots, c, result["moments"])
  iterations <- seq_along(snapshots) - 1L
  k <- nrow(snapshots[[1L]]$centers)
  centers <- to_data_units(do.call(rbind, lapply(snapshots, `[[`, "centers")), table)
  colnames(centers) <- table$names
  list(
    centers = beside_features(
      list(iteration = rep(iterations, each = k), cluster = rep(seq_len(k), length(snapshots))), centers
    ),
    labels = list2DF(list(
      iteration = rep(iterations, each = table$height),
      row = rep(seq_len(table$height), length(snapshots)),
      cluster = unlist(lapply(snapshots, label_all_rows, table))
    ))
  )
}

#' @param features A matrix.
#' @return Its column names, with `x1`, `x2` and so on for columns that have none.
#' @noRd
feature_names <- function(features) {
  names <- colnames(features) %||% character(ncol(features))
  ifelse(is.na(names) | !nzchar(names), paste0("x", seq_along(names)), names)
}

#' A data frame of our columns and the user's. Where names clash, the user's column gets a suffix, such as `size_1`.
#' @param ours A named list of vectors.
#' @param features A matrix or data frame.
#' @return A data frame with `ours` first.
#' @noRd
beside_features <- function(ours, features) {
  theirs <- if (is.list(features)) features else lapply(seq_len(ncol(features)), function(j) unname(features[, j]))
  columns <- c(ours, theirs)
  names(columns) <- make.unique(c(names(ours), feature_names(features)), sep = "_")
  list2DF(columns)
}

#' @param fit An object of class `"rkmeans"`.
#' @return Logical: whether the last step of its history is the search's.
#' @noRd
has_searched <- function(fit) {
  !is.null(fit$details$gain) && !isTRUE(fit$details$gain <= 0)
}

#' @inheritParams has_searched
#' @param last Integer: the number of the last step.
#' @return A character vector: what each step is called, from the seeds on.
#' @noRd
step_titles <- function(fit, last) {
  is_search <- has_searched(fit)
  c("Seeds", sprintf("Iteration %d", seq_len(last - is_search)), if (is_search) "After the search")
}

#' @param result A list from the engine, with snapshots.
#' @param fit The fit that was made of it.
#' @noRd
report_trace <- function(result, fit) {
  total <- function(value) paste("within-cluster", loss_name(fit), format(value, digits = 10L))
  lines <- character()
  if (length(result$start_totals) > 1L) {
    lines <- paste0("Start ", seq_along(result$start_totals), ": ", total(result$start_totals))
    lines <- c(lines, "The best start:")
  }
  titles <- step_titles(fit, length(result$snapshots) - 1L)
  steps <- vapply(seq_along(result$snapshots), function(i) {
    snapshot <- result$snapshots[[i]]
    step <- paste0(titles[[i]], if (i > 1L) paste0(": ", count_of(snapshot$moved, "row"), " moved"))
    paste0(step, ", ", total(snapshot$total))
  }, "")
  inform("trace", paste(c(lines, steps), collapse = "\n"))
}
