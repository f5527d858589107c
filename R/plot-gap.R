#' Plot and tidy the gap statistic
#'
#' @param object,x A result of [rclusGap()] or [cluster::clusGap()].
#' @param method,SE.factor The rule that picks k, and its number of standard errors, as for [cluster::maxSE()].
#' @param ... Must be empty.
#'
#' @return `autoplot()` returns a ggplot like [that of a sweep][autoplot.rkmeans_sweep]. `tidy()` returns a tibble with
#'   a row for each `k`: `logW`, `E.logW`, `gap`, `SE.sim`, and whether that k is `suggested`.
#'
#' @examples
#' set.seed(1)
#' gap <- rclusGap(scale(faithful), K.max = 6, B = 20)
#' tidy(gap)
#' ggplot2::autoplot(gap, method = "firstmax")
#' @exportS3Method ggplot2::autoplot
autoplot.clusGap <- function(object, method = "firstSEmax", SE.factor = 1, ...) { # nolint: object_name_linter.
  check_dots_empty(...)
  method <- check_gap_rule(method)
  table <- tidy.clusGap(object, method, SE.factor)
  suggested <- table$k[table$suggested]
  curve <- list(
    title = sweep_measures$gap$title, k = table$k, values = table$gap, errors = table$SE.sim, suggested = suggested,
    doubt = if (suggested == max(table$k)) "end" else "none"
  )
  plot_curves(list(curve)) + ggplot2::labs(subtitle = paste0("The rule \"", method, "\" suggests k = ", suggested))
}

#' @rdname autoplot.clusGap
#' @export
tidy.clusGap <- function(x, method = "firstSEmax", SE.factor = 1, ...) { # nolint: object_name_linter.
  check_dots_empty(..., .ignored = broom_arguments)
  k <- seq_len(nrow(x$Tab))
  best <- cluster::maxSE(x$Tab[, "gap"], x$Tab[, "SE.sim"], check_gap_rule(method), check_number(SE.factor))
  new_tibble(c(as.list(beside_features(list(k = k), x$Tab)), list(suggested = k == best)))
}

#' @param method As the user gave it.
#' @return A string: one of the rules of [cluster::maxSE()].
#' @noRd
check_gap_rule <- function(method) {
  check_choice(method, eval(formals(cluster::maxSE)$method))
}
