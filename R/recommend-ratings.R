# Turns ratings on any scale into weights from 0 to 1, as the section "Ratings" of ?recommender describes.

#' @param column A list of `values` and `label`, as from `pull_column()`.
#' @return A double vector, with `NA` where a row has no rating.
#' @noRd
read_ratings <- function(column) {
  values <- with_methods(column$values)
  refuse <- function(...) {
    abort(
      "ratings", column$label, " must hold numbers, ", ..., ".",
      hint = "Convert it to numbers or to an ordered factor, or set `rating_col = NULL` to ignore it."
    )
  }
  if (is.numeric(values) || is.logical(values) || inherits(values, "difftime")) {
    ratings <- as.double(values)
    is_bad <- is.infinite(ratings)
  } else if (is.character(values) || is.factor(values)) {
    text <- id_keys(values, column$label)
    distinct <- unique(text)
    ratings <- read_numbers(sub("^([-+]?)\\.", "\\10.", distinct))[match(text, distinct)]
    is_bad <- is.na(ratings) & !text %in% c(NA, "NA")
    if (any(is_bad) && is.ordered(values)) {
      return(as.double(unclass(values)))
    }
  } else {
    refuse("not ", describe(values))
  }
  if (any(is_bad)) refuse("but has ", enumerate(unique(as.character(values[is_bad]))), " in ", name_rows(which(is_bad)))
  ratings
}

#' @param ratings Double vector or `NULL`.
#' @return `NULL` if nothing is rated, or else a list: whether the ratings `are_counts`; their `lowest` and `top`; the
#'   `floor`, up to which a rating has no weight; and the weight of an `unrated` row.
#' @noRd
fit_rating_scale <- function(ratings) {
  ratings <- ratings[!is.na(ratings)]
  if (length(ratings) == 0L) {
    return(NULL)
  }
  lowest <- min(ratings)
  top <- max(ratings)
  is_long <- length(ratings) >= 50L
  # Stars crowd in the middle or at the top of a short range. Counts crowd at the foot of a long one.
  are_counts <- lowest >= 0 && top >= 3 * lowest && (is_long || top > 10) &&
    any(ratings > lowest & ratings < top) && stats::median(ratings) - lowest < (top - lowest) / 5
  floor <- if (!are_counts) {
    min(lowest, top / 2)
  } else if (is_long && mean(ratings == lowest) > 0.2) {
    0
  } else {
    lowest
  }
  scale <- list(are_counts = are_counts, lowest = lowest, top = top, floor = floor, unrated = 1)
  scale$unrated <- mean(weigh_ratings(ratings, scale))
  scale
}

#' The scale for ratings that come after the model was built, which keeps its own scale where it has one
#' @param scale What `fit_rating_scale()` returns.
#' @inheritParams fit_rating_scale
#' @return The same.
#' @noRd
stretch_rating_scale <- function(scale, ratings) {
  if (is.null(scale) || scale$lowest == scale$top) {
    return(fit_rating_scale(c(scale$top, ratings)))
  }
  scale$top <- max(scale$top, ratings, na.rm = TRUE)
  scale
}

#' @param ratings Double vector.
#' @param scale What `fit_rating_scale()` returns, but not `NULL`.
#' @return A double vector: how far each rating lies from the floor to the top.
#' @noRd
place_ratings <- function(ratings, scale) {
  if (scale$lowest == scale$top) {
    return(as.double(ratings >= scale$top))
  }
  # Halving keeps the range of the largest doubles finite.
  even_out <- if (scale$are_counts) log1p else function(value) value / 2
  (even_out(pmax(ratings, scale$floor)) - even_out(scale$floor)) / (even_out(scale$top) - even_out(scale$floor))
}

#' @inheritParams place_ratings
#' @return A double vector of weights.
#' @noRd
weigh_ratings <- function(ratings, scale) {
  weights <- place_ratings(ratings, scale)^if (scale$are_counts) 0.5 else 2
  replace(weights, is.na(ratings), scale$unrated)
}

#' @param ratings Double vector or `NULL`.
#' @param scale What `fit_rating_scale()` returns.
#' @param count Integer: the number of rows.
#' @return A raw vector: the weights as the engine takes them, where only a weight of 0 becomes 0.
#' @noRd
mark_ratings <- function(ratings, scale, count) {
  if (is.null(scale) || is.null(ratings)) {
    return(rep(as.raw(ceiling(255 * if (is.null(scale)) 1 else scale$unrated)), count))
  }
  as.raw(ceiling(255 * weigh_ratings(ratings, scale)))
}
