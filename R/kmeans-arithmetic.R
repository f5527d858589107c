# Among equally good starts, `kmeans()` keeps the one whose total rounds lowest. How it rounds depends on how this R was
# compiled, so that is found out by trial, once in a session.

observed <- new.env(parent = emptyenv())

#' @return A logical vector: whether `sum()` adds in plain doubles, as on Apple Silicon, and whether multiply-adds are
#'   fused in R's Fortran (Hartigan-Wong) and in its C (Lloyd and MacQueen).
#' @noRd
kmeans_arithmetic <- function() {
  if (is.null(observed$arithmetic)) {
    is_plain <- sum(c(1, 2^-53, 2^-53)) == 1
    observed$arithmetic <- c(plain = is_plain, fortran = fuses_squares("Hartigan-Wong"), c = fuses_squares("Lloyd"))
  }
  observed$arithmetic
}

#' The two small squares add up to half a last digit of `1 + 2^-26`. They round away, unless the tail of the next square
#' is still there to tip the balance.
#' @param algorithm String, as for [stats::kmeans()].
#' @return Logical.
#' @noRd
fuses_squares <- function(algorithm) {
  values <- c(-2^-27, 2^-27, -1 - 2^-27, 1 + 2^-27, 100)
  stats::kmeans(values, c(0, 100), algorithm = algorithm)$withinss[[1L]] > 2 + 2^-25
}
