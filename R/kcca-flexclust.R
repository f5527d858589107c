# What only flexclust's R code can do.

#' @param settings A list of the checked arguments of [rkcca()].
#' @param group,weights As the user gave them.
#' @return A string that names what the engine cannot do, or `NULL`.
#' @noRd
flexclust_reason <- function(settings, group, weights) {
  control <- settings$control
  if (control@classify == "weighted" && is.null(weights)) abort("argument", '`classify = "weighted"` needs `weights`.')
  if (!runs_in_engine(settings$family)) {
    "This family"
  } else if (!is.null(group)) {
    "`group`"
  } else if (control@classify == "simann") {
    "Simulated annealing"
  } else if (!control@initcent %in% c("randomcent", "kmeanspp")) {
    if (!exists(control@initcent, asNamespace("flexclust"), mode = "function")) {
      abort_argument("initcent", '"randomcent", "kmeanspp" or the name of a function', control@initcent)
    }
    "A custom `initcent`"
  }
}

#' @return A string, as for `flexclust_reason()`.
#' @noRd
warn_jaccard_range <- function() {
  warn(
    "jaccard", "Jaccard distances are for values from 0 to 1. These lie outside, so distances may be negative.",
    hint = "To cluster on presence and absence, pass `x > 0`."
  )
  "The ejaccard family on such values"
}

#' Fit with `flexclust::kcca()`, and say what it would pass over in silence
#' @param x,k,group As the user gave them.
#' @inheritParams flexclust_reason
#' @param reason String from `flexclust_reason()`.
#' @param refused Character vector: arguments that the user gave, and that flexclust cannot honour.
#' @return An object of class `"kcca"` or `"kccasimple"`.
#' @noRd
hand_over <- function(x, k, group, settings, reason, refused) {
  if (length(refused) > 0L) abort("argument", reason, " needs flexclust, which cannot honour ", enumerate(refused), ".")
  start <- list(k = if (is_cluster_count(k)) check_count(k) else if (is.null(dim(k))) max(as.integer(k)) else nrow(k))
  table <- NULL
  # A family that makes its distance from the data may know what to do with factors and missing values.
  if (is.null(body(attr(settings$family, "genDist") %||% function() NULL))) {
    table <- as_table(x)
    if (is.null(settings$start)) remark_on_columns(table)
    if (table$sparse) abort("sparse", reason, " needs flexclust, which would destroy the sparsity of `x`.")
    check_complete(table, hint = "Leave those rows out.")
    if (!is.null(group) && length(group) != table$height) abort_argument("group", "a value for each row", group)
    x <- table_matrix(table)
    start <- settings$start %||% as_start(k, table)
  }
  run <- function() {
    flexclust::kcca(
      x, start$centers %||% start$labels %||% k, settings$family,
      group = group, control = settings$control, simple = settings$simple, save.data = settings$save.data
    )
  }
  fit <- NULL
  for (attempt in seq_len(if (is_cluster_count(k)) settings$nstart else 1L)) {
    found <- withCallingHandlers(run(), error = function(error) {
      abort("flexclust", reason, " needs flexclust, which failed: ", conditionMessage(error))
    })
    if (is.null(fit) || isTRUE(total_distance(found) < total_distance(fit))) fit <- found
  }
  fit@call <- settings$call
  fit@clusinfo <- info_for_every_center(fit)
  attr(fit, "details") <- list(prescaling = table$prescaling, nstart = settings$nstart)
  if (fit@k < start$k) warn("empty_cluster", "flexclust dropped empty clusters, leaving ", fit@k, " of ", start$k, ".")
  if (!fit@converged) warn_not_converged(fit@iter, "`iter.max` in `control`")
  fit
}

#' A fit that ran out can leave a centre without rows, which flexclust then omits from `clusinfo` alone
#' @inheritParams total_distance
#' @return A data frame: that slot, with a row for each centre.
#' @noRd
info_for_every_center <- function(fit) {
  if (nrow(fit@clusinfo) == fit@k) {
    return(fit@clusinfo)
  }
  info <- list2DF(lapply(fit@clusinfo, `[`, match(seq_len(fit@k), sort(unique(fit@cluster)))))
  info$size <- tabulate(fit@cluster, fit@k)
  info
}

#' @param fit An object of class `"kccasimple"`.
#' @return A number: the sum of the rows' distances from their centres.
#' @noRd
total_distance <- function(fit) {
  sum(fit@cldist[, 1L], na.rm = TRUE)
}

#' Silhouette widths under a distance that only R can measure, a block of rows at a time
#' @param family A `"kccaFamily"` object.
#' @param table A table.
#' @param labels Integer vector for the rows in use, with every label from 1 to at least 2.
#' @param scored Integer vector: positions among those rows.
#' @return A list of the vectors `neighbor` and `width`.
#' @noRd
family_widths <- function(family, table, labels, scored) {
  points <- family_points(family, table)
  sizes <- tabulate(labels)
  blocks <- lapply(split(scored, ceiling(seq_along(scored) * nrow(points) / 2e6)), function(rows) {
    distances <- family@dist(points, points[rows, , drop = FALSE])
    distances[cbind(rows, seq_along(rows))] <- 0
    sums <- rowsum(distances, labels)
    own <- cbind(labels[rows], seq_along(rows))
    within <- sums[own] / (sizes[labels[rows]] - 1L)
    means <- replace(sums / sizes, own, Inf)
    neighbor <- max.col(-t(means), "first")
    between <- means[cbind(neighbor, seq_along(rows))]
    cbind(neighbor, ifelse(is.nan(within) | within == between, 0, (between - within) / pmax(within, between)))
  })
  found <- do.call(rbind, blocks)
  list(neighbor = found[, 1L], width = unname(found[, 2L]))
}

#' @inheritParams family_widths
#' @return The rows in use, as a matrix for the family's distance.
#' @noRd
family_points <- function(family, table) {
  if (table$sparse) {
    abort("sparse", "This family needs flexclust, which would destroy the sparsity of `", table$argument, "`.")
  }
  family@preproc(to_engine_units(table_matrix(table), table))
}
