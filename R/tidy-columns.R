# The columns of a user's table that a profile or a plot can show, whether they were clustered on or not.

most_levels <- 1000L

#' @param data A data frame.
#' @return A named list of its columns, with nested data frames flattened, and without sf's geometry.
#' @noRd
plain_columns <- function(data) {
  Filter(function(values) !inherits(values, "sfc"), flatten_columns(.subset(data, seq_along(data))))
}

#' Turn a column into numbers, as `columns` would in [rkmeans()]
#' @param values A column of a data frame.
#' @param name String: its name.
#' @param fit A list from `as_fit()`. A factor that it was made from keeps the levels that it had then.
#' @return A coding, with the column's numbers or codes as `values`. Ordered factors have levels like any other. It is
#'   `NULL` for an identifier, for more than `most_levels`, and for a type such as a list.
#' @noRd
coded_column <- function(values, name, fit) {
  known <- if (is.factor(values) || is.character(values)) fit$details$encoding$codings[[name]]$levels
  if (!is.null(known)) {
    coding <- list(levels = union(known, stats::na.omit(level_text(as.character(unique(values))))))
  } else if ((is.factor(values) || is.character(values)) && length(unique(values)) > most_levels) {
    return(NULL)
  } else {
    coding <- tryCatch(suppressMessages(learn_coding(values, name, NROW(values))), rkmeans_error = function(error) NULL)
  }
  if (!is.null(coding$levels)) coding[c("kind", "columns")] <- list("levels", paste0(name, "_", coding$levels))
  if (!is.null(coding)) c(coding, list(values = apply_coding(values, coding, name, NROW(values))))
}

#' @param numbers Double vector.
#' @param coding A coding without levels, or `NULL`.
#' @return The numbers as the dates, date-times or durations that they stand for.
#' @noRd
decode_numbers <- function(numbers, coding) {
  if (is.null(coding)) {
    return(numbers)
  }
  coding$columns <- "value"
  shown_centers(cbind(value = numbers), list(codings = list(value = coding)))$value
}
