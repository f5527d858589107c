# The one rule for units. People cluster `scale(x)` and then bring `x`, or the reverse, under the same column names.
# Rows are taken as they are, unless they plainly are in other units. They are then converted where the conversion is
# known, and get a warning where it is not.
#
# A conversion is a list of `center`, `scale` and `kind`: a row is `center + scale * x`, for x in the fit's units. It is
# applied to the fit, so the rows are never copied. The rows that were clustered are recognised by their distances from
# their centres. Of new rows there is only the evidence in table-evidence.R.

#' The conversions that the fit and the table tell of
#' @param fit A list from `as_fit()`.
#' @param table A table from `table_for()`.
#' @return A list of conversions, the best attested first.
#' @noRd
known_conversions <- function(fit, table) {
  before <- fit$details$prescaling
  own <- if (is.null(fit$details$column_weights %||% fit$details$encoding)) fit$details$scaling
  declared <- table$prescaling
  # Only distances that ignore a shift can do without centring sparse rows.
  if (is.null(before %||% own %||% declared) || table$sparse && !has_plain_centers(fit)) {
    return(list())
  }
  between <- function(from, to, kind) {
    list(center = (from$center - to$center) / to$scale, scale = from$scale / to$scale, kind = kind)
  }
  conversions <- list(
    if (!is.null(declared)) between(before %||% no_scaling, declared, "declared"),
    if (!is.null(before)) between(before, no_scaling, "unscaled"),
    if (!is.null(own) && !table$sparse) between(no_scaling, own, "standardised")
  )
  changes_rows <- function(one) !is.null(one) && any(abs(one$center) > 1e-8, abs(one$scale - 1) > 1e-8)
  conversions[vapply(conversions, changes_rows, NA)]
}

#' The conversions that hold if the fit is of `scale()` of this very table, which need have left no attributes
#' @inheritParams known_conversions
#' @return A list of conversions.
#' @noRd
implied_conversions <- function(fit, table) {
  if (table$sparse || !is.null(fit$details$encoding)) {
    return(list())
  }
  # Incomplete rows may have been left out before `scale()`, or after it.
  lapply(c(list(NULL), if (anyNA(fit$cluster)) list(which(!is.na(fit$cluster)))), function(rows) {
    c(as_scaling(finite_moments(replace(table, "rows", list(rows))), sparse = FALSE), kind = "unscaled")
  })
}

#' @inheritParams known_conversions
#' @param conversion A conversion.
#' @return The fit, with its centres and scaling in the units of the rows, and the `conversion` in its `details`.
#' @noRd
convert_fit <- function(fit, conversion) {
  own <- fit$details$scaling %||% no_scaling
  fit$centers <- to_data_units(fit$centers, conversion)
  fit$details$scaling <-
    list(center = conversion$center + conversion$scale * own$center, scale = conversion$scale * own$scale)
  fit$details$conversion <- conversion
  fit
}

#' Express a fit in the units of the rows that it was made from
#' @param fit A list from `as_fit()`.
#' @param table A table from `clustered_table()`.
#' @return The fit, converted if need be; or `NULL` if the table does not hold those rows in their order.
#' @noRd
in_units_of <- function(fit, table) {
  if (suits(fit, table)) {
    return(fit)
  }
  converted <- lapply(c(known_conversions(fit, table), implied_conversions(fit, table)), convert_fit, fit = fit)
  converted <- Filter(function(fit) all(is.finite(fit$centers)), converted)
  found <- Find(function(fit) suits(fit, table), converted)
  if (is.null(found)) {
    is_moved <- has_moved_names(fit, table$row_names) ||
      !is.null(Find(function(fit) is_shuffled(fit, table), c(list(fit), converted)))
    if (is_moved) warn_row_order(table$argument)
  }
  found
}

#' Express a fit in the units of any rows
#' @inheritParams known_conversions
#' @return The fit, converted if need be.
#' @noRd
in_units_of_new <- function(fit, table) {
  evidence <- gather_evidence(fit, table)
  conversion <- if (!is.null(evidence)) {
    evident_conversion(evidence, fit, table)
  } else if (fit_distance(fit) == "cosine" && !table$sparse && table$height == length(fit$cluster)) {
    # Such a fit does not tell where its rows lay, but it can still recognise them.
    candidates <- if (!suits(fit, table)) c(known_conversions(fit, table), implied_conversions(fit, table))
    Find(function(one) restores_rows(one, fit, table), candidates)
  }
  if (is.null(conversion)) {
    return(fit)
  }
  inform_converted(conversion, table$argument)
  convert_fit(fit, conversion)
}

#' @param evidence A list from `gather_evidence()`.
#' @inheritParams in_units_of
#' @return The conversion that new rows plainly need, or `NULL`, with a warning if they need one that is not known.
#' @noRd
evident_conversion <- function(evidence, fit, table) {
  conversion <- Find(function(one) shows_conversion(evidence, one, fit, table), evidence$conversions)
  if (!is.null(conversion) || !shows_other_units(evidence)) {
    return(conversion)
  }
  implied <- if (table$height == length(fit$cluster)) implied_conversions(fit, table)
  conversion <- Find(function(one) restores_rows(one, fit, table), implied)
  if (is.null(conversion)) {
    warn(
      "units", "The rows of `", table$argument, "` lie apart from the clustered data, and may be in other units.",
      hint = "They are used as they are. If you scaled or transformed that data, do just the same to them."
    )
  }
  conversion
}

#' @inheritParams table_for
#' @return A list of the `fit` in the units of the rows, and the `table` of those.
#' @noRd
new_rows <- function(fit, data, argument = "newdata") {
  table <- table_for(fit, data, argument)
  fit <- in_units_of_new(fit, table)
  list(fit = fit, table = with_scaling(table, fit$details$scaling))
}

#' @inheritParams convert_fit
#' @param argument String: the rows' name in messages.
#' @noRd
inform_converted <- function(conversion, argument) {
  state <- switch(conversion$kind,
    declared = "has been through a `scale()` that the clustered data had not",
    unscaled = "is in the units that the clustered data had before `scale()`",
    standardised = "is standardised, but the fit takes the data's own units"
  )
  inform("units", "`", argument, "` ", state, ", so it was converted.")
}

#' @inheritParams convert_fit
#' @param table A table from `table_for()`.
#' @return Logical: whether the table holds the clustered rows once converted, and only then.
#' @noRd
restores_rows <- function(conversion, fit, table) {
  converted <- convert_fit(fit, conversion)
  table$height == length(fit$cluster) && all(is.finite(converted$centers)) && suits(converted, table) &&
    !suits(fit, table)
}

#' @inheritParams in_units_of
#' @return Logical: whether the table's rows lie where the fit says that they do.
#' @noRd
suits <- function(fit, table) {
  labels <- fit_labels(fit)
  table <- with_scaling(table, fit$details$scaling)
  if (!is.null(fit$distances)) {
    distances <- measure_rows(fit, drop_incomplete(table, also = which(is.na(labels))), labels)$distance
    return(isTRUE(all.equal(distances, fit$distances, tolerance = 1e-3)))
  }
  if (isTRUE(fit$details$weighted) || !is.finite(fit$totss) || fit$totss == 0) {
    # The sums of squares cannot be had again.
    least <- if (is.null(fit$details$method$size)) 0.9 else 0.5
    return(isTRUE(mean((nearest_centers(fit, table) == labels)[!is.na(labels)]) > least))
  }
  total <- sum(as_losses(center_distances(fit, table, labels)[!is.na(labels)], fit))
  isTRUE(abs(total - fit$tot.withinss) <= 1e-3 * fit$tot.withinss + 1e-9 * fit$totss)
}

#' Rows that fill the clusters as the labels do, but are not the same rows, have been put in another order
#' @inheritParams in_units_of
#' @return Logical.
#' @noRd
is_shuffled <- function(fit, table) {
  table <- with_scaling(table, fit$details$scaling)
  is_kcca <- !is.null(fit$distances)
  nearest <- if (is_kcca) measure_rows(fit, drop_incomplete(table))$cluster else nearest_centers(fit, table)
  if (has_rule(fit$details$method) && !isTRUE(fit$details$weighted)) {
    # Nearest centres do not give such a fit's sizes, but they give the same rows no higher total.
    losses <- function(labels) sort(as_losses(center_distances(fit, table, labels), fit))
    total <- function(labels) sum(utils::head(losses(labels), sum(fit$size))) / fit$tot.withinss
    return(isTRUE(total(nearest) < 1.001 && total(fit$cluster) > 1.1))
  }
  k <- nrow(fit$centers)
  nearest[fit$trimmed] <- NA
  misfits <- sum(abs(tabulate(nearest, k) - tabulate(fit$cluster, k)))
  sum(nearest != fit$cluster, na.rm = TRUE) > 30 * misfits + if (misfits > 0L) 0.1 * length(nearest) else 3
}

#' @inheritParams in_units_of
#' @param names Character vector or `NULL`: the names of as many rows as were clustered.
#' @return Logical: whether they are the names of the labels, in another order.
#' @noRd
has_moved_names <- function(fit, names) {
  labelled <- names(fit$cluster)
  !is.null(names) && !is.null(labelled) && !identical(names, labelled) && setequal(names, labelled)
}

#' @inheritParams inform_converted
#' @noRd
warn_row_order <- function(argument) {
  warn(
    "row_order", "The rows of `", argument, "` seem to be in another order than when they were clustered.",
    hint = "The labels then belong to other rows. Pass the rows as they were, or label them with `predict()`."
  )
}
