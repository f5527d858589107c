#' Fill a flexclust object
#' @param table The table that was clustered, from `in_distance()`.
#' @param found A list of `cluster` (for all rows), `centers` (in the engine's units), `iter` and `converged`.
#' @param settings A list of `family`, `control`, `call`, `simple`, `save.data` and `threads`.
#' @return An object of class `"kcca"` or `"kccasimple"`.
#' @noRd
new_kcca <- function(table, found, settings) {
  labelled <- table
  if (!is.null(table$weights)) {
    labelled["weights"] <- list(NULL)
    if (!is.null(table$unweighted)) labelled$rows <- sort(c(table$rows, table$unweighted))
  }
  place <- function(labels) place_rows(labelled, found$centers, labels, !settings$simple, settings$threads)
  # A fit that ran out has since moved its centres. Its rows follow them, unless that would empty a cluster.
  placed <- place(if (found$converged) found$cluster)
  if (any(placed$clusinfo$size == 0L)) placed <- place(found$cluster)

  in_data_units <- function(points) `colnames<-`(to_data_units(points, table), table$names)
  slots <- c(
    list(k = nrow(found$centers), centers = in_data_units(found$centers)),
    found[c("iter", "converged")], settings[c("family", "control", "call")],
    placement_slots(placed, settings$simple),
    if (settings$save.data) list(data = saved_data(labelled, settings$family))
  )
  if (!settings$simple) {
    survey <- function(table, center) call_rust("survey_rows", table, center, threads = settings$threads)
    whole <- survey(labelled, if (!is.null(table$weights)) survey(table, NULL)$xcent)
    slots[c("xrange", "xcent", "totaldist")] <-
      list(in_data_units(whole$xrange), in_data_units(whole$xcent)[1L, ], whole$totaldist)
  }
  fit <- blank(if (settings$simple) "kccasimple" else "kcca")
  for (name in names(slots)) methods::slot(fit, name, check = FALSE) <- slots[[name]]
  # flexclust has no slots for these.
  if (!is.null(table$weights)) attr(fit, "weights") <- pmax(for_all_rows(table$weights, table), 0, na.rm = TRUE)
  if (!is.null(table$scale)) attr(fit, "scaling") <- table[c("center", "scale")]
  attr(fit, "details") <- list(prescaling = table$prescaling, nstart = settings$nstart, effort = settings$effort)
  fit
}

#' How a table's rows lie among centres
#' @param table A table from `in_distance()`, whose rows in use are complete.
#' @param centers A matrix in the engine's units.
#' @param labels Integer vector for all rows, or `NULL`. A row without a label goes to the nearest centre.
#' @param with_similarities Logical.
#' @param threads Integer or `NULL`.
#' @return A list named like flexclust's slots, with `NA` for the rows that are not in use.
#' @noRd
place_rows <- function(table, centers, labels = NULL, with_similarities = FALSE, threads = NULL) {
  placed <- call_rust(
    "place_rows", table, centers, if (is.null(table$rows)) labels else labels[table$rows], with_similarities,
    threads = threads, task = "Assigning rows", explain = explain_failure(table, "k")
  )
  by_row <- c("cluster", "second", "cldist")
  placed[by_row] <- lapply(placed[by_row], for_all_rows, table)
  names(placed$cluster) <- table$row_names
  placed
}

#' @param placed A list from `place_rows()`.
#' @param simple Logical.
#' @return A list of slots.
#' @noRd
placement_slots <- function(placed, simple) {
  if (simple) {
    own <- placed$cldist[, 1L, drop = FALSE]
    return(list(cluster = placed$cluster, cldist = own, clusinfo = list2DF(placed$clusinfo[c("size", "av_dist")])))
  }
  if (length(placed$clusinfo$size) == 1L) {
    placed$second[] <- NA
    placed$cldist[, 2L] <- placed$clusinfo$separation <- NA_real_
  }
  placed$clusinfo <- list2DF(placed$clusinfo)
  placed
}

#' @param table A table.
#' @noRd
check_savable <- function(table) {
  if (table$sparse) {
    abort("sparse", "`save.data` keeps a dense copy, which would destroy the sparsity of `", table$argument, "`.")
  }
}

#' @inheritParams check_savable
#' @param family A `"kccaFamily"` object.
#' @return A `"ModelEnv"` object with all rows, as the family sees them.
#' @noRd
saved_data <- function(table, family) {
  table["rows"] <- list(NULL)
  modeltools::ModelEnvMatrix(designMatrix = family@preproc(table_matrix(table)))
}

#' Convert a fit to a flexclust object
#'
#' The method of [flexclust::as.kcca()] for a fit from [rkmeans()]. It gives flexclust's plots and summaries to any
#' fit, without clustering again.
#'
#' @param object A fit from [rkmeans()].
#' @param data The table that was clustered. Other columns are ignored.
#' @param ... Must be empty.
#' @inheritParams rkcca
#'
#' @return An object of class `"kcca"` with the fit's labels and centres. After `scale = TRUE` its centres are in the
#'   data's own units, and its distances in standard deviations.
#'
#' @examples
#' set.seed(1)
#' fit <- rkmeans(iris[, 1:4], centers = 3)
#' summary(flexclust::as.kcca(fit, iris))
#' @exportS3Method flexclust::as.kcca
as.kcca.rkmeans <- function(object, data, save.data = FALSE, ..., threads = NULL) { # nolint: object_name_linter.
  check_dots_empty(...)
  name <- names(which(family_distances == fit_distance(object)))
  is_altered <- isTRUE(object$details$by_cells) || !is.null(object$details$scaling) && !identical(name, "kmeans")
  if (length(name) == 0L || is_altered) abort("client", "flexclust has no family for the distance of this fit.")
  table <- clustered_table(object, data)
  object <- in_units_of(object, table) %||% abort("data", "`data` does not hold the values that were clustered.")
  table <- with_scaling(table, object$details$scaling)
  table$prescaling <- if (is.null(object$details$conversion)) object$details$prescaling else table$prescaling
  table["rows"] <- list(if (anyNA(object$cluster)) which(!is.na(object$cluster)))
  if (check_flag(save.data)) check_savable(table)
  call <- match.call()
  call[[1L]] <- quote(as.kcca)
  # The labels stand as they are, even if the fit ran out.
  found <- list(cluster = object$cluster, centers = to_engine_units(unname(object$centers), table), converged = TRUE)
  settings <- list(
    family = scaled_family(name, table$scale), control = blank("flexclustControl"), call = call, simple = FALSE,
    save.data = save.data, threads = threads
  )
  fit <- new_kcca(table, c(found, iter = object$iter - !object$details$converged), settings)
  fit@converged <- object$details$converged
  if (object$details$weighted) attr(fit, "weights") <- NA_real_
  fit
}

#' @param name String: one of `engine_families`.
#' @param scale Double vector or `NULL`: each column's standard deviation.
#' @return That family, with distances in those units.
#' @noRd
scaled_family <- function(name, scale) {
  family <- engine_family(name)
  if (is.null(scale)) {
    return(family)
  }
  euclidean <- family@dist
  scaled <- function(x, centers) euclidean(t(t(x) / scale), t(t(centers) / scale))
  with_distance(family, self_contained(scaled, euclidean = euclidean, scale = scale))
}
