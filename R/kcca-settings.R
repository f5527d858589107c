# flexclust's families and controls, as the engine needs them.

family_distances <- c(kmeans = "euclidean", kmedians = "manhattan", angle = "cosine", ejaccard = "jaccard")
engine_families <- names(family_distances)

flexclust_cache <- new.env(parent = emptyenv())

#' flexclust takes longer to make its objects than a small fit takes, so each is made once
#' @param name String.
#' @param value Code that makes the object.
#' @return The object.
#' @noRd
cached <- function(name, value) {
  if (is.null(flexclust_cache[[name]])) flexclust_cache[[name]] <- value
  flexclust_cache[[name]]
}

#' @param class String: a class of flexclust.
#' @return An object of that class, with its defaults.
#' @noRd
blank <- function(class) {
  cached(class, methods::new(methods::getClass(class, where = asNamespace("flexclust"))))
}

#' @param name String: one of `engine_families`.
#' @return A `"kccaFamily"` object.
#' @noRd
engine_family <- function(name) {
  cached(name, with_distance(flexclust::kccaFamily(name)))
}

#' Give a family a distance, and have it assign rows by column name and with ties to the lowest label
#' @param family A `"kccaFamily"` object.
#' @param dist A function of rows and centres.
#' @return The family.
#' @noRd
with_distance <- function(family, dist = family@dist) {
  family@dist <- dist
  family@cluster <- self_contained(dist = dist, function(x, centers, n = 1, distmat = NULL) {
    if (is.null(distmat)) {
      columns <- match(colnames(centers), colnames(x))
      if (length(columns) > 0L && !anyNA(columns) && !anyDuplicated(columns)) x <- x[, columns, drop = FALSE]
      distmat <- dist(x, centers)
    }
    ranked <- vector("list", n)
    for (rank in seq_len(n)) {
      ranked[[rank]] <- max.col(-distmat, "first")
      distmat[cbind(seq_len(nrow(distmat)), ranked[[rank]])] <- Inf
    }
    if (n == 1) ranked[[1L]] else ranked
  })
  family
}

#' Cut a function off from this package and from its caller's data, so that it can be saved
#' @param f A function that needs only base R and the values in `...`.
#' @param ... Named values.
#' @return The function.
#' @noRd
self_contained <- function(f, ...) {
  environment(f) <- list2env(list(...), parent = baseenv())
  f
}

#' @param family As the user gave it.
#' @return A `"kccaFamily"` object.
#' @noRd
as_family <- function(family) {
  if (isS4(family) && methods::is(family, "kccaFamily")) {
    # Our family differs only in how it breaks ties.
    if (runs_in_engine(family)) family@cluster <- engine_family(family@name)@cluster
    return(family)
  }
  name <- check_choice(family, c(engine_families, "jaccard"))
  if (name == "jaccard") flexclust::kccaFamily(name) else engine_family(name)
}

#' The name does not settle it, since a trimmed or edited family keeps its name
#' @param family A `"kccaFamily"` object.
#' @return Logical.
#' @noRd
runs_in_engine <- function(family) {
  if (!isTRUE(family@name %in% engine_families)) {
    return(FALSE)
  }
  parts <- c("dist", "cent", "allcent", "wcent", "cluster", "preproc", "genDist")
  identical(family, engine_family(family@name)) || all(vapply(parts, is_standard_part, NA, family, family@name))
}

#' @param part String: a slot of the family.
#' @inheritParams runs_in_engine
#' @inheritParams engine_family
#' @return Logical: whether it is that of the named family, as flexclust or as `engine_family()` makes it.
#' @noRd
is_standard_part <- function(part, family, name) {
  # Slots are read as attributes, since flexclust has `genDist` only from 1.5.0.
  same_code(attr(family, part), attr(engine_family(name), part)) ||
    same_code(attr(family, part), attr(cached(paste("flexclust", name), flexclust::kccaFamily(name)), part))
}

#' @param f,g Functions or `NULL`.
#' @return Logical.
#' @noRd
same_code <- function(f, g) {
  identical(f, g, ignore.environment = TRUE)
}

#' @param control As the user gave it.
#' @return A `"flexclustControl"` object.
#' @noRd
as_control <- function(control) {
  if (is.null(control)) {
    return(blank("flexclustControl"))
  }
  if (!isS4(control) || !methods::is(control, "flexclustControl")) {
    if (!is.list(control)) abort_argument("control", "a named list", control)
    control <- fill_control(blank("flexclustControl"), control)
  }
  methods::slot(control, "iter.max", check = FALSE) <- as.double(check_count(control@iter.max, 0L, name = "iter.max"))
  check_number(control@verbose, name = "verbose")
  if (length(control@initcent) != 1L || is.na(control@initcent)) {
    abort_argument("initcent", '"randomcent", "kmeanspp" or the name of a function', control@initcent)
  }
  if (control@initcent %in% c("kmeans++", "k-means++")) control@initcent <- "kmeanspp"
  control@classify <- check_choice(control@classify, c("auto", "hard", "weighted", "simann"), "classify")
  control
}

#' @param control A `"flexclustControl"` object.
#' @param values A list, whose names may be abbreviated.
#' @return The object.
#' @noRd
fill_control <- function(control, values) {
  slots <- cached("control_slots", methods::slotNames(control))
  for (i in seq_along(values)) {
    name <- check_choice(names(values)[i] %||% "", slots, "names(control)")
    type <- mode(methods::slot(control, name))
    value <- if (type == "numeric" && is.logical(values[[i]])) as.numeric(values[[i]]) else values[[i]]
    if (mode(value) != type || is.object(value)) abort_argument(name, paste("of type", type), value)
    methods::slot(control, name, check = FALSE) <- value
  }
  control
}

#' @param table A table from `in_distance()`.
#' @param centers A matrix or `NULL`.
#' @return Logical: whether the family's distance is defined for their finite values.
#' @noRd
suits_family <- function(table, centers = NULL) {
  if (!identical(table$distance, "jaccard")) {
    return(TRUE)
  }
  strays <- function(values) {
    (min(values, 0, na.rm = TRUE) < 0 || max(values, 1, na.rm = TRUE) > 1) &&
      any(is.finite(values) & (values < 0 | values > 1))
  }
  in_table <- if (table$sparse) strays(table_sparse_matrix(table)@x) else unlist(map_columns(table, strays))
  !any(in_table, strays(centers))
}
