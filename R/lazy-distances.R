# The stages that take a row from its clustered columns to its nearest centre, as the engine in memory does.

# A query has a term for each cluster and column, and engines limit both their columns and what they will plan.
most_lazy_side <- 600L
most_lazy_terms <- 50000L

#' @param k,width Integers: the clusters and the clustered columns.
#' @noRd
check_query_size <- function(k, width) {
  if (max(k, width) > most_lazy_side || k * width > most_lazy_terms) {
    abort(
      "limit", "A query cannot measure ", count_of(k, "cluster"), " in ", count_of(width, "column"), ". ",
      "The limits are ", most_lazy_side, " of each, and ", count_of(most_lazy_terms, "product"), ".",
      hint = "Read the table in pieces, for `rkmeans_shards()` with `read`, or for `predict()`."
    )
  }
}

#' @param x A list of terms: a row.
#' @param distance String.
#' @return A list of the tests that the distance can measure it, if it is finite.
#' @noRd
measurable_terms <- function(x, distance) {
  has_direction <- call(">", term_of("sum", lapply(x, function(x) call("abs", x))), 0)
  c(list(), if (distance %in% distribution_distances) lapply(x, function(x) call(">=", x, 0)),
    if (distance %in% c("cosine", distribution_distances)) has_direction)
}

#' @inheritParams measurable_terms
#' @param center,scale Double vectors, or `NULL`.
#' @return A list of terms for `(x - center) / scale`.
#' @noRd
scaled_terms <- function(x, center, scale) {
  Map(x, center %||% 0, scale %||% 1, f = function(x, center, scale) {
    if (center != 0) x <- call("-", x, center)
    if (scale != 1) call("/", x, scale) else x
  })
}

#' The distance's transform, and then the frame
#' @param s A list of symbols: a scaled row.
#' @param layout A list from `shared_layout()`, or one like it.
#' @return A list of stages that end in `z1`, `z2` and so on. They fail on no row, though it cannot be measured.
#' @noRd
space_stages <- function(s, layout) {
  divisor <- function(term) bquote(when(.(term) > 0, .(term), 1))
  over <- function(x, by) lapply(x, function(x) call("/", x, by))
  u <- symbols_of(numbered("u", s))
  shares <- list(
    list(mass = term_of("sum", lapply(s, function(s) call("abs", s)))),
    numbered("u", over(lapply(s, function(s) call("abs", s)), divisor(quote(mass))))
  )
  switch(layout$distance %||% "euclidean",
    cosine = list(
      list(largest = term_of("greatest", lapply(s, function(s) call("abs", s)))),
      numbered("u", over(s, divisor(quote(largest)))),
      list(length = call("sqrt", term_of("sum", lapply(u, function(u) call("*", u, u))))),
      numbered("z", over(u, divisor(quote(length))))
    ),
    hellinger = c(shares, list(numbered("z", lapply(u, function(u) call("sqrt", u))))),
    kl = c(shares, list(numbered("z", u))),
    wasserstein = c(shares, list(numbered("z", lapply(seq_along(u), function(j) term_of("sum", u[seq_len(j)]))))),
    mahalanobis = {
      # The map is linear about the mean, so the unit vectors show its coefficients.
      about_zero <- replace(layout, "moments", list(replace(layout$moments, "mean", list(0 * layout$moments$mean))))
      axes <- call_rust("describe_space", about_zero, diag(1, length(s)))$points
      centered <- scaled_terms(s, layout$moments$mean, NULL)
      list(numbered("u", centered), numbered("z", apply(axes, 2L, dot_term, u, simplify = FALSE)))
    },
    list(numbered("z", scaled_terms(s, layout$shift, 1 / layout$factor)))
  )
}

#' @param coefficients Double vector.
#' @param z A list of symbols.
#' @return A term.
#' @noRd
dot_term <- function(coefficients, z) {
  term_of("sum", Map(function(z, coefficient) call("*", z, coefficient), z, coefficients))
}

#' @param center Double vector, in the same space as `z`.
#' @inheritParams dot_term
#' @inheritParams measurable_terms
#' @return A term for the row's "gap" from the centre: its loss, or twice that under cosine and Hellinger.
#' @noRd
gap_term <- function(center, z, distance) {
  if (distance == "kl") {
    # The engine's stand-in for the logarithm of 0.
    return(call("-", quote(entropy), dot_term(pmax(log(pmax(center, 0)), -750), z)))
  }
  is_absolute <- distance %in% c("manhattan", "wasserstein")
  term_of("sum", Map(z, center, f = function(z, center) {
    if (is_absolute) call("abs", call("-", z, center)) else call("squared_gap", z, center)
  }))
}

#' @param gap A term from `gap_term()`.
#' @inheritParams measurable_terms
#' @return A term.
#' @noRd
loss_term <- function(gap, distance) {
  switch(distance, cosine = , hellinger = call("/", gap, 2), kl = call("greatest", gap, 0), gap)
}

#' @param centers A matrix, in the same space as `z`.
#' @inheritParams gap_term
#' @return A list of stages that give the gaps `d1`, `d2` and so on, the `least` of them, and the `label`.
#' @noRd
nearest_stages <- function(centers, z, distance) {
  gap_from <- function(center) call("apart", gap_term(center, z, distance))
  gaps <- numbered("d", apply(unname(centers), 1L, gap_from, simplify = FALSE))
  entropy <- term_of("sum", lapply(z, function(z) bquote(.(z) * log(when(.(z) > 0, .(z), 1)))))
  d <- symbols_of(gaps)
  label <- term_of("match", c(quote(least), d))
  list(list(entropy = entropy), gaps, list(least = term_of("least", d)), list(label = label))
}
