# Lets S4 code that accepts "kmeans" accept our fits.
methods::setOldClass(c("rkmeans", "kmeans"))

#' Put the engine's result in the shape of a `kmeans` object
#' @param result A list from the engine.
#' @param table The table that was clustered.
#' @param method,starts Lists from `as_method()` and `as_starts()`.
#' @param threads Integer or `NULL`.
#' @return An object of class `"rkmeans"`.
#' @noRd
new_fit <- function(result, table, method, starts, threads = NULL) {
  k <- length(result$size)
  cluster <- if (is.null(table$rows)) result$cluster else label_all_rows(result, table, threads)
  names(cluster) <- table$row_names
  centers <- to_data_units(result$centers, table)
  dimnames(centers) <- list(seq_len(k), table$names)
  has_fault_code <- k > 1L && refiner_of(method, table$distance) == "Hartigan-Wong"
  searched <- method$algorithm == "auto" && method$effort > 0 && starts$init != "given" && result$converged
  fit <- list(
    cluster = cluster,
    centers = centers,
    totss = result$totss,
    withinss = result$withinss,
    tot.withinss = result$total,
    betweenss = result$betweenss,
    size = if (is.null(table$unweighted)) result$size else tabulate(cluster, k),
    iter = result$iter,
    ifault = if (!result$converged) 2L else if (has_fault_code) 0L,
    details = c(
      list(
        format_version = 2L,
        algorithm = method$algorithm,
        method = method,
        init = starts$init,
        candidates = starts$candidates,
        converged = result$converged,
        weighted = !is.null(table$weights),
        mean_weight = if (!is.null(table$weights)) sum(table$weights) / sum(!is.na(cluster)),
        start_totals = result$start_totals,
        gain = if (searched) result$gain
      ),
      kept_preparation(table, result$moments)
    )
  )
  if (!is.null(method$trim)) fit$trimmed <- (table$rows %||% seq_len(table$height))[is.na(result$cluster)]
  class(fit) <- c("rkmeans", "kmeans")
  fit
}

#' @param method A list from `with_rule()`.
#' @param distance String or `NULL`, as in a table.
#' @return A string: the algorithm that refines each start.
#' @noRd
refiner_of <- function(method, distance) {
  if (method$algorithm != "auto") {
    return(method$algorithm)
  }
  if (!has_rule(method) && (is.null(distance) || distance %in% squared_distances)) "Hartigan-Wong" else "Lloyd"
}

#' @param result A list with `cluster`, for the rows in use, and `centers`, in the engine's units.
#' @inheritParams new_fit
#' @return An integer vector: `NA` for an incomplete row, and the nearest centre for a row of weight 0.
#' @noRd
label_all_rows <- function(result, table, threads = NULL) {
  cluster <- for_all_rows(result$cluster, table)
  if (!is.null(table$unweighted)) {
    table$rows <- table$unweighted
    table["moments"] <- list(result$moments)
    cluster[table$rows] <- call_rust("nearest_centres", table, result$centers, threads = threads)
  }
  cluster
}

#' Say what the user should know about the fit that is returned
#' @param fit An object of class `"rkmeans"`.
#' @param refills Number: how often a centre had no rows.
#' @noRd
report_course <- function(fit, refills) {
  # Each `$` would look for a method, which a small fit notices.
  fit <- unclass(fit)
  # The means of a random partition all lie close together, so empty clusters are expected there.
  if (refills > 0 && fit$details$init != "partition") inform_refills(refills)
  if (!fit$details$converged) warn_not_converged(fit$iter - 1L)
  if (!is.finite(fit$totss)) {
    warn(
      "overflow", "The sums of squares overflow, and are reported as Inf. The clusters and centres are right.",
      hint = "Use `scale = TRUE`, or larger units."
    )
  }
}

#' @inheritParams report_course
#' @noRd
inform_refills <- function(refills) {
  subject <- if (refills == 1) "A centre" else "Several times a centre"
  inform("empty_cluster", subject, " had no rows, and was moved to the row that gained most.")
}

#' @param iterations Integer.
#' @param setting String: what allows more.
#' @noRd
warn_not_converged <- function(iterations, setting = "`iter.max`") {
  limit <- count_of(iterations, "iteration")
  warn("convergence", "The fit did not converge in ", limit, ".", hint = paste0("Raise ", setting, "."))
}
