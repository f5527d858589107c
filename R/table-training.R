#' The table that a fit is made from
#' @param x,weights,scale,na.rm,columns,column_weights As the user gave them to [rkmeans()].
#' @param distance String: one of `distances`.
#' @return A table. Rows of weight 0 are not in use, and are listed in `unweighted`.
#' @noRd
training_table <- function(x, weights = NULL, scale = NULL, na.rm = FALSE, distance = "euclidean", columns = NULL,
                           column_weights = NULL) {
  table <- if (is.null(columns)) as_table(x) else select_columns(x, columns)
  remark_on_columns(table)
  by_cells <- is.character(na.rm)
  if (by_cells && !identical(na.rm, "cells")) abort_argument("na.rm", 'TRUE, FALSE or "cells"', na.rm)
  na.rm <- by_cells || check_flag(na.rm)
  scale <- if (is.null(scale)) !is.null(columns) && scales_by_default(table, distance) else check_flag(scale)
  if (by_cells || distance != "euclidean") {
    check_distance_suits(distance, table, scale, by_cells, column_weights)
    table <- in_distance(table, if (by_cells) "cells" else distance)
  }
  if (!is.null(weights)) weights <- check_weights(weights, table$height, na.rm)
  if (na.rm) {
    table <- drop_unusable(table, also = which(is.na(weights)))
  } else if (!is.null(table$encoding)) {
    # Once it has indicators, a missing level would be reported for each of them.
    check_training_complete(table)
  }
  if (scale) table <- standardise(table)
  if (!is.null(column_weights)) table <- weigh_columns(table, column_weights)
  if (!is.null(columns)) table <- expand_levels(table)
  if (is.null(weights)) table else weigh_rows(table, weights, na.rm)
}

#' A level and a number have no common unit, so one of them would decide the clusters alone
#' @param table A coded table.
#' @inheritParams training_table
#' @return Logical.
#' @noRd
scales_by_default <- function(table, distance) {
  is_factor <- vapply(table$encoding$codings, function(coding) !is.null(coding$levels), NA)
  is_mixed <- any(is_factor) && !all(has_levels(table$encoding)) && table$width > 1L &&
    distance %in% c("euclidean", if (!any(has_levels(table$encoding))) c("manhattan", "cosine"))
  if (is_mixed) inform("scaled", "Factors and numbers are mixed, so columns are standardised, as with `scale = TRUE`.")
  is_mixed
}

#' @inheritParams scales_by_default
#' @param scale,by_cells Logicals.
#' @noRd
check_distance_suits <- function(distance, table, scale, by_cells, column_weights) {
  named <- paste0('`distance = "', distance, '"`')
  takes_distributions <- distance %in% distribution_distances
  if (by_cells) {
    if (distance != "euclidean") abort_combination('`na.rm = "cells"`', named, "Use `na.rm = TRUE`.")
    if (table$sparse) abort_combination('`na.rm = "cells"`', "a sparse `x`", "Use `na.rm = TRUE`, or `as.matrix(x)`.")
    return(invisible())
  }
  if (any(has_levels(table$encoding)) && (distance != "mahalanobis" || table$encoding$sparse)) {
    abort_combination("Factors in `columns`", named, "Its centres would not hold the levels' shares.")
  }
  if (scale && takes_distributions) abort_combination("`scale`", named, "Standardised rows are no distributions.")
  if (scale && distance == "cosine" && table$sparse) {
    abort_combination("`scale`", paste(named, "on a sparse `x`"), "Centring would fill in its zeros.")
  }
  if (!is.null(column_weights) && (takes_distributions || distance == "mahalanobis")) {
    abort_combination("`column_weights`", named, "That distance sets the columns' scales itself.")
  }
}

#' Like `check_complete()`, where `na.rm = "cells"` may be on offer
#' @param table A table.
#' @noRd
check_training_complete <- function(table) {
  has_cells <- is.null(table$distance) && !table$sparse && table$width > 1L
  cells <- if (has_cells) ', or `na.rm = "cells"` to use the values that they have'
  check_complete(table, paste0("Use `na.rm = TRUE` to leave those rows out", cells, "."))
}

#' Leave out the rows that the table's distance cannot measure
#' @param table A table.
#' @param also Integer vector: more rows to leave out.
#' @return A table.
#' @noRd
drop_unusable <- function(table, also) {
  if (identical(table$distance, "cells")) {
    for (j in which(lengths(missing_rows(table)) == table$height)) {
      title <- column_titles(table, j)
      check_filled(table_values(table, j), title, table$argument)
      abort("missing", title, " of `", table$argument, "` has no finite value.", hint = "Leave it out.")
    }
  }
  usable <- if (is.null(table$distance)) {
    drop_incomplete(table, also)
  } else {
    drop_rows(table, c(unmeasurable_rows(table), also))
  }
  if (rows_in_use(usable) == 0L) {
    check_complete(table, hint = "No row is complete, so `na.rm = TRUE` leaves nothing to cluster.")
    check_measurable(table, hint = "So `na.rm = TRUE` leaves nothing to cluster.")
  }
  usable
}

#' A column of weight 2 counts as two copies of it would
#' @param table A table, which may be coded.
#' @inheritParams training_table
#' @return A table.
#' @noRd
weigh_columns <- function(table, column_weights) {
  given <- names(column_weights)
  is_valid <- is.numeric(column_weights) && all(is.finite(column_weights) & column_weights > 0)
  if (!is_valid || is.null(given) || anyDuplicated(given)) {
    hint <- if (is.numeric(column_weights) && 0 %in% column_weights) "To leave a column out, use `columns`."
    abort_argument("column_weights", "positive numbers, each named after a column", column_weights, hint)
  }
  codings <- table$encoding$codings
  widths <- ifelse(has_levels(table$encoding), 1L, lengths(lapply(codings, `[[`, "columns")))
  variables <- if (is.null(codings)) table$names else rep(names(codings), widths)
  if (!all(given %in% variables)) {
    abort(
      "columns", "`column_weights` names ", enumerate(setdiff(given, variables)), ", which is not clustered on.",
      hint = if (!is.null(variables)) paste0("The columns are ", enumerate(unique(variables)), ".")
    )
  }
  weights <- replace(unname(column_weights[match(variables, given)]), !variables %in% given, 1)
  stretch <- if (identical(table$distance, "manhattan")) weights else sqrt(weights)
  table$column_weights <- column_weights
  with_scaling(table, list(center = table$center %||% numeric(table$width), scale = (table$scale %||% 1) / stretch))
}

#' @param weights As the user gave them.
#' @param height Integer: the number of rows.
#' @param na.rm Logical: whether missing weights are allowed.
#' @return A double vector.
#' @noRd
check_weights <- function(weights, height, na.rm) {
  if (!is_numbers(weights) || length(weights) != height) {
    abort_argument("weights", paste("a numeric vector with a value for each of the", count_of(height, "row")), weights)
  }
  weights <- as.double(plain_numbers(weights))
  bad <- which(weights < 0 | is.infinite(weights) | (is.na(weights) & !na.rm))
  if (length(bad) > 0L) {
    abort(
      "argument", "`weights` must be finite and not negative, but row ", bad[[1L]], " has ", weights[[bad[[1L]]]], ".",
      hint = if (is.na(weights[[bad[[1L]]]])) "Use `na.rm = TRUE` to leave such rows out."
    )
  }
  weights
}

#' @param table A table.
#' @param weights Double vector, one for each row of the data.
#' @param na.rm Logical: whether incomplete rows have been left out.
#' @return A table.
#' @noRd
weigh_rows <- function(table, weights, na.rm) {
  rows <- table$rows %||% seq_len(table$height)
  if (!is.null(table$rows)) weights <- weights[rows]
  positive <- weights > 0
  if (!any(positive)) abort("argument", "`weights` must be positive for at least one complete row.")
  if (!all(positive)) {
    # The engine will not see these rows, so it cannot check them.
    if (!na.rm) check_complete(table)
    if (!na.rm && !is.null(table$distance)) check_measurable(table)
    table$unweighted <- rows[!positive]
    table$rows <- rows[positive]
    weights <- weights[positive]
  }
  table$weights <- weights
  table
}

#' Turns the engine's failures into errors that speak of the user's data
#' @param table A table.
#' @param argument String: the argument that gave the number of clusters.
#' @return A function for the `explain` of `call_rust()`.
#' @noRd
explain_failure <- function(table, argument = "centers") {
  function(failure) {
    if (failure$kind == "missing") if (argument == "centers") check_training_complete(table) else check_complete(table)
    if (failure$kind == "unmeasurable") {
      if (is.null(table$rows)) check_complete(table)
      check_measurable(
        table, hint = if (argument != "k") "Use `na.rm = TRUE` to leave them out." else "Leave them out."
      )
    }
    if (failure$kind == "too_few_rows") abort_too_few_rows(failure$facts[[1L]], failure$facts[[2L]], table, argument)
  }
}

#' @param k,distinct Numbers: the clusters asked for, and the distinct rows.
#' @inheritParams explain_failure
#' @noRd
abort_too_few_rows <- function(k, distinct, table, argument = "centers") {
  kind <- if (!is.null(table$unweighted)) " of positive weight" else if (!is.null(table$rows)) " with no missing value"
  what <- switch(table$distance %||% "", cosine = "direction", hellinger = , kl = , wasserstein = "distribution", "row")
  abort(
    "too_few_rows", "`", argument, "` asks for ", count_of(k, "cluster"), ", but `", table$argument, "` has only ",
    count_of(distinct, paste("distinct", what)), kind, "."
  )
}
