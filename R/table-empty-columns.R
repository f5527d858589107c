#' Fit a sparse table without its empty columns
#'
#' Centres are dense, so in a hashed or unpruned vocabulary those columns would take nearly all time and memory. They
#' change no distance, and every centre has 0 there.
#' @param table A table.
#' @param starts A list from `as_starts()`.
#' @param fit A function of those two that returns the engine's result.
#' @return That result, with all the table's columns in its centres.
#' @noRd
fit_stored_columns <- function(table, starts, fit) {
  kept <- if (table$sparse) stored_columns(table, starts$centers)
  if (is.null(kept)) {
    return(fit(table, starts))
  }
  width <- table$width
  table$columns <- (table$columns %||% seq_len(width))[kept]
  table$width <- length(kept)
  for (part in c("center", "scale")) table[part] <- list(table[[part]][kept])
  starts["centers"] <- list(starts$centers[, kept, drop = FALSE])
  widen <- function(part) {
    centers <- matrix(0, nrow(part$centers), width)
    centers[, kept] <- part$centers
    part$centers <- centers
    part
  }
  result <- widen(fit(table, starts))
  result$snapshots <- lapply(result$snapshots, widen)
  result
}

#' @param table A sparse table.
#' @param centers A matrix of starting centres, or `NULL`.
#' @return The positions of the columns in which the table or a centre has an entry, or `NULL` to use all.
#' @noRd
stored_columns <- function(table, centers) {
  # Other distances smooth over all columns, or break ties by their numbers.
  if (!is.null(table$distance)) {
    return(NULL)
  }
  is_stored <- diff(table$blocks[[1L]]) > 0L
  if (!is.null(table$columns)) is_stored <- is_stored[table$columns]
  if (!is.null(centers)) is_stored <- is_stored | colSums(centers != 0) > 0
  # A single column would be searched in another way.
  if (sum(is_stored) > 1L && mean(is_stored) < 0.9) which(is_stored)
}
