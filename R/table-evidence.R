# Whether new rows plainly are in other units than the clustered data, judged from a few of them. To convert rows that
# were right is worse than to miss rows that were not, so every test asks for a wide margin.
#
# Distances here are squared, Euclidean and in the engine's coordinates.

#' @param fit A list from `as_fit()`.
#' @param table A table from `table_for()`.
#' @return `NULL` if there is nothing to judge. Otherwise the fit's `cloud`, the `conversions` that are known, some
#'   complete `rows`, each in a column, and the `scaling` that takes rows in the fit's units to the engine's.
#' @noRd
gather_evidence <- function(fit, table) {
  # A lone far row is just far, and `scale()` leaves nothing sparse.
  if ((table$height < 2L || table$sparse) && is.null(fit$details$prescaling %||% table$prescaling)) {
    return(NULL)
  }
  cloud <- fit_cloud(fit)
  if (is.null(cloud)) {
    return(NULL)
  }
  scaling <- fit$details$scaling %||% no_scaling
  evidence <- list(cloud = cloud, conversions = known_conversions(fit, table), scaling = scaling)
  # A wide row tells more, and costs more, so two that look ordinary settle the matter.
  is_wide <- table$width > 256L
  if (is_wide && length(evidence$conversions) == 0L && look_ordinary(evidence, spread_rows(table, 2L))) {
    return(NULL)
  }
  evidence$rows <- spread_rows(table, if (is_wide) 10L else 32L)
  if (length(evidence$rows) > 0L) evidence
}

#' @inheritParams read_offsets
#' @param rows A matrix from `spread_rows()`.
#' @return Logical: whether there are several, and they are neither far from the cloud nor huddled in it.
#' @noRd
look_ordinary <- function(evidence, rows) {
  offsets <- read_offsets(c(evidence, list(rows = rows)))
  cloud <- evidence$cloud
  isTRUE(ncol(rows) > 1L && sum(offsets^2) < 6 * cloud$total && scatter(offsets) > cloud$within / 4)
}

#' @inheritParams gather_evidence
#' @param most Integer.
#' @return A matrix with a column for each complete one of up to `most` rows, from the whole length of the table.
#' @noRd
spread_rows <- function(table, most) {
  count <- rows_in_use(table)
  if (count > most) {
    picked <- as.integer(seq.int(1, count, length.out = most))
    table$rows <- if (is.null(table$rows)) picked else table$rows[picked]
  }
  values <- if (table$sparse) as.matrix(table_sparse_matrix(table)) else table_values(table)
  rows <- matrix(as.double(values), table$width, byrow = TRUE)
  if (is.finite(sum(rows))) rows else rows[, is.finite(colSums(rows)), drop = FALSE]
}

#' Where the clustered rows lay, as far as a fit tells
#' @inheritParams gather_evidence
#' @return `NULL` if it does not tell. Otherwise a list of the `middle`; the `centers`, each in a column; each cluster's
#'   `share` of the rows and its `spread`, their mean distance from its centre; the mean of those, `within`; the mean
#'   distance from the middle, `total`; and the `count` of rows.
#' @noRd
fit_cloud <- function(fit) {
  width <- ncol(fit$centers)
  details <- fit$details
  centers <- t.default(fit$centers)
  if (!is.null(details$scaling)) centers <- (centers - details$scaling$center) / details$scaling$scale
  size <- fit$size %||% tabulate(fit$cluster, ncol(centers))
  distance <- fit_distance(fit)
  if (has_plain_centers(fit) && distance != "mahalanobis") {
    spread <- if (is.null(fit$distances)) {
      loss <- fit$withinss / size / if (isTRUE(details$weighted)) details$mean_weight %||% NA else 1
      if (distance == "manhattan") loss^2 else loss
    } else {
      sum_by_cluster(fit$distances^2, fit) / size
    }
    # The ratio of Euclidean to Manhattan distances, for normal columns of like spread.
    if (distance == "manhattan") spread <- spread / (1 + (width - 1) * 2 / pi)
  } else if (distance == "mahalanobis") {
    centers <- matrix(details$moments$mean)
    size <- sum(size)
    spread <- sum(details$moments$sd^2)
  } else {
    # Other families' centres need not lie among the rows, so all that is known is what `scale()` leaves.
    centers <- matrix(0, width)
    size <- sum(size)
    spread <- if (is.null(details$prescaling) && !isTRUE(details$is_standardised)) NA else width
  }
  share <- size / sum(size)
  middle <- c(centers %*% share)
  within <- sum(share * spread)
  total <- within + sum((centers - middle)^2 %*% share)
  if (is.finite(total) && total > 0) {
    list(
      middle = middle, centers = centers, share = share, spread = spread, within = within, total = total,
      count = sum(size)
    )
  }
}

#' @param evidence A list from `gather_evidence()`.
#' @param conversion A conversion, or `no_scaling` to read the rows as they are.
#' @return A matrix with each row's offset from the cloud's middle in a column.
#' @noRd
read_offsets <- function(evidence, conversion = no_scaling) {
  convert <- function(rows, by) if (identical(by, no_scaling)) rows else (rows - by$center) / by$scale
  convert(convert(evidence$rows, conversion), evidence$scaling) - evidence$cloud$middle
}

#' @param offsets A matrix from `read_offsets()`.
#' @param cloud A list from `fit_cloud()`.
#' @return A list of each row's nearest `cluster`, its `distance`, and whether it `is_stray`: much further than that
#'   cluster's own rows, which in a cluster of outliers may lie far apart.
#' @noRd
nearest_in_cloud <- function(offsets, cloud) {
  centers <- cloud$centers - cloud$middle
  gains <- t(2 * crossprod(centers, offsets) - colSums(centers^2))
  cluster <- max.col(gains, "first")
  distance <- colSums((offsets - centers[, cluster, drop = FALSE])^2)
  distance[is.na(distance)] <- Inf
  list(cluster = cluster, distance = distance, is_stray = !is.finite(distance) | distance > 3 * cloud$spread[cluster])
}

#' @inheritParams nearest_in_cloud
#' @return A number: the rows' mean distance from their own mean.
#' @noRd
scatter <- function(offsets) {
  shape <- dim(offsets)
  sum((offsets - .rowMeans(offsets, shape[[1L]], shape[[2L]]))^2) / max(1L, shape[[2L]] - 1L)
}

#' @param verdicts Logical vector with a value for each row.
#' @return Logical: whether three quarters hold.
#' @noRd
mostly <- function(verdicts) {
  sum(verdicts, na.rm = TRUE) >= 0.75 * length(verdicts)
}

#' @inheritParams read_offsets
#' @inheritParams gather_evidence
#' @return Logical: whether the rows plainly need the conversion.
#' @noRd
shows_conversion <- function(evidence, conversion, fit, table) {
  cloud <- evidence$cloud
  converted <- read_offsets(evidence, conversion)
  # Small counts and zeros lie where standardised rows do, but those have negative values too.
  is_possible <- conversion$kind != "standardised" || ncol(converted) > 1L && any(evidence$rows < 0)
  if (!is_possible || !mostly(colSums(converted^2) < 16 * cloud$total)) {
    return(FALSE)
  }
  before <- reading(read_offsets(evidence), cloud)
  after <- reading(converted, cloud)
  is_near <- after$distance < pmax(4 * cloud$within + cloud$total / 2, pmin(4 * cloud$total, before$distance / 100))
  if (!mostly(is_near)) {
    return(FALSE)
  }
  is_declared <- conversion$kind == "declared" &&
    (!is.null(fit$details$prescaling) || isTRUE(before$mismatch > 0.1 + 4 * after$mismatch))
  zeros <- replace(evidence, "rows", 0)
  is_shift <- sum((read_offsets(zeros, conversion) - read_offsets(zeros))^2) > 2 * cloud$total
  (is_declared || is_much_nearer(before, after, cloud, is_shift)) && !has_stale_prescaling(fit, cloud) ||
    restores_rows(conversion, fit, table)
}

#' How rows lie in the cloud
#' @inheritParams nearest_in_cloud
#' @return A list like that of `nearest_in_cloud()`, with the `offsets`; the `shift` of their mean from the middle, as a
#'   share of the cloud's `total`; and a `mismatch` that also counts a difference in scatter.
#' @noRd
reading <- function(offsets, cloud) {
  shift <- sum(rowMeans(offsets)^2) / cloud$total
  mismatch <- shift + log(scatter(offsets) / cloud$total)^2 / 4
  c(nearest_in_cloud(offsets, cloud), list(offsets = offsets, shift = shift, mismatch = mismatch))
}

#' @param before,after Lists from `reading()`: of the rows as they are, and once converted.
#' @inheritParams nearest_in_cloud
#' @param is_shift Logical: whether the conversion moves the origin by more than the cloud is wide.
#' @return Logical: whether the rows were far one by one, or shifted all together, or huddled, and no longer are.
#' @noRd
is_much_nearer <- function(before, after, cloud, is_shift) {
  count <- length(before$distance)
  limit <- cloud$total + 2 * after$distance
  # A conversion that only shrinks would bring any outlier home, so a few rows must then be very far indeed.
  if (count < 5L) limit <- limit * if (is_shift) 2 else 100
  were_far <- mostly(before$is_stray & before$distance > limit)
  were_shifted <- count >= 10L && before$shift > 1 + 4 * after$shift && mean(before$is_stray) > 0.5 &&
    stats::median(before$distance) > 2 * stats::median(after$distance)
  were_huddled <- is_huddled(before$offsets, cloud, by = 4) && scatter(after$offsets) > cloud$within / 4
  isTRUE(were_far || were_shifted || were_huddled)
}

#' Attributes outlive arithmetic, as when a column of `scale(x)` is doubled to make it count for more
#' @inheritParams gather_evidence
#' @inheritParams nearest_in_cloud
#' @return Logical: whether the clustered data was centred and divided, yet its variances are not 1.
#' @noRd
has_stale_prescaling <- function(fit, cloud) {
  divisors <- fit$details$prescaling$scale
  is.null(fit$details$scaling) && !is.null(divisors) && all(divisors != 1) &&
    sum(cloud$middle^2) < 1e-20 * cloud$total && abs(cloud$total / length(divisors) - 1) > 1.01 / cloud$count
}

#' Rows in smaller units are not far from the cloud: they all sit on one spot in it
#' @inheritParams nearest_in_cloud
#' @param by Number: the least ratio of the cluster's spread to the rows' scatter.
#' @return Logical: whether many rows lie much closer together than those of the cluster that they fall in.
#' @noRd
is_huddled <- function(offsets, cloud, by) {
  spread <- scatter(offsets)
  if (ncol(offsets) < 10L || !isTRUE(spread > 0 && spread < cloud$total / by)) {
    return(FALSE)
  }
  cluster <- nearest_in_cloud(matrix(rowMeans(offsets)), cloud)$cluster
  # With heavy tails, most rows do huddle, in a cluster that has nearly all of them.
  isTRUE(spread < cloud$spread[cluster] / by && (cloud$share[cluster] < 0.8 || length(cloud$share) == 1L))
}

#' @inheritParams read_offsets
#' @return Logical: whether several rows are all far from the cloud, or huddle in it where one side is standardised.
#' @noRd
shows_other_units <- function(evidence) {
  cloud <- evidence$cloud
  offsets <- read_offsets(evidence)
  shape <- dim(offsets)
  if (shape[[2L]] > 1L && mostly(.colSums(offsets^2, shape[[1L]], shape[[2L]]) > 6 * cloud$total)) {
    nearest <- nearest_in_cloud(offsets, cloud)
    return(mostly(nearest$is_stray & nearest$distance > cloud$total))
  }
  is_standard <- function(middle, total) sum(middle^2) < total / 4 && abs(log(total / length(middle))) < 0.7
  # Where a conversion is known and does not apply, rows that huddle are merely alike.
  length(evidence$conversions) == 0L && is_huddled(offsets, cloud, by = 10) &&
    (is_standard(rowMeans(evidence$rows), scatter(evidence$rows)) || is_standard(cloud$middle, cloud$total))
}
