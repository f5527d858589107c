#' Have a lazy table's engine label its rows
#' @param fit An object of class `"rkmeans"`.
#' @param table A lazy table.
#' @param is_new Logical: whether it was given as `newdata`, and not as the rows that were clustered.
#' @return A lazy table with `.cluster` and `.distance`, which are missing where `predict()` gives `NA`.
#' @noRd
augment_lazy <- function(fit, table, is_new) {
  details <- fit$details
  if (!is_new && !is.null(details$method$size %||% details$method$trim)) {
    abort(
      "translation", "The table's engine gives each row its nearest centre, unlike a fit with `size` or `trim`.",
      hint = "Pass the table as `newdata` if that will do. For the fit's own labels, `collect()` it before you fit."
    )
  }
  distance <- fit_distance(fit)
  if (isTRUE(details$by_cells)) {
    abort("translation", 'The table\'s engine has no translation for `na.rm = "cells"`.', hint = "Use `predict()`.")
  }
  check_query_size(nrow(fit$centers), ncol(fit$centers))
  names <- matchable_names(fit$centers)
  first <- collect_lazy(table, details$encoding$inputs %||% names, peeked_rows)
  # The first rows show whether the columns are there, with the right types and units. They cannot list all new levels.
  checked <- new_rows(unclass(fit), first) |>
    suppressMessages("rkmeans_message_new_level") |>
    suppressWarnings("simpleWarning")
  variables <- variable_stages(details$encoding, names %||% names(first), first)
  layout <- scoring_layout(checked$fit)

  scaled <- numbered("s", scaled_terms(symbols_of(variables$columns), layout$center, layout$scale))
  is_present <- lapply(symbols_of(variables$values), function(value) call("!", call("is.na", value)))
  stages <- c(
    list(variables$values, variables$columns, scaled),
    list(list(usable = term_of("all", c(is_present, measurable_terms(symbols_of(scaled), distance))))),
    space_stages(symbols_of(scaled), layout),
    nearest_stages(layout$points, symbols_of(numbered("z", scaled)), distance)
  )
  loss <- loss_term(quote(least), distance)
  shown <- call("/", if (distance %in% squared_distances) call("sqrt", loss) else loss, layout$factor)
  label <- if (is.null(details$names)) quote(integer(label)) else term_of("choose", c(quote(label), cluster_names(fit)))
  columns <- lapply(list(.cluster = label, .distance = shown), \(x) bquote(opaque(when(usable, .(x)))))
  extend <- if (inherits(table, "tbl_sql")) sql_table else arrow_query
  scored <- in_engine(extend(table, stages, columns))
  do.call(dplyr::group_by, c(list(scored), lapply(dplyr::group_vars(table), as.name)))
}

#' @param fit A list from `as_fit()`.
#' @return A layout like that of shards, with the fit's centres as its `points`.
#' @noRd
scoring_layout <- function(fit) {
  distance <- fit_distance(fit)
  layout <- c(fit$details$scaling, list(distance = distance, moments = fit$details$moments, count = 1, heaviest = 1))
  centers <- unname(to_engine_units(fit$centers, layout))
  layout$ranges <- apply(centers, 2L, range)
  if (distance == "wasserstein") {
    cumulative <- as_compared(centers, distance) %*% upper.tri(diag(ncol(centers)), diag = TRUE)
    return(c(layout, list(factor = 1, points = cumulative)))
  }
  keeps_units <- distance %in% c("euclidean", "manhattan")
  space <- call_rust("describe_space", if (keeps_units) replace(layout, "distance", "euclidean") else layout, centers)
  # Differences lose no digits to an offset, so only the factor that keeps squares within range is needed.
  c(layout, list(factor = space$factor, points = if (keeps_units) centers * space$factor else space$points))
}

#' @param table A lazy table of dbplyr.
#' @inheritParams sql_query
#' @return A lazy table with its columns, and then those that are computed.
#' @noRd
sql_table <- function(table, stages, columns) {
  database <- as_database(table)
  query <- sql_query(database, stages, columns, keep = setdiff(lazy_names(table), names(columns)))
  dplyr::tbl(database$connection, dbplyr::sql(query))
}
