# The coordinator's requests as queries. `Task` in the core's shard/message.rs says what each asks for.

#' @inheritParams tally_query
#' @param request A list from the coordinator.
#' @return A reply.
#' @noRd
answer_query <- function(database, job, request) {
  rows <- placed_rows(database, job, request$labelling$centers, request$seed)
  switch(request$task,
    pick = rows$fetch(list(), call("<", quote(lot), request$share)),
    draw = draw_query(rows, request, job$distance),
    sift = sift_query(rows, request, job$distance),
    leavers = leavers_query(rows, request, job$distance),
    finish = finish_query(rows, request, job$distance)
  )
}

#' The rows in the space that all shards share
#' @inheritParams tally_query
#' @param centers A matrix in that space, or `NULL`.
#' @param seed Two numbers, or `NULL`.
#' @param which A term: the rows that count, among those that are usable.
#' @return A list of the symbols `z`, and two functions that take more stages. `fetch()` gives a reply with the rows
#'   that pass a test. `sum_by()` gives a matrix with the totals of some terms for each cluster that `group` names.
#'   Terms may also use the row's weight `w`, its random `lot`, and what `nearest_stages()` gives.
#' @noRd
placed_rows <- function(database, job, centers, seed = NULL, which = quote(weight > 0)) {
  layout <- c(job$layout, call_rust("describe_space", job$layout, job$layout$ranges[0L, , drop = FALSE]))
  rows <- row_stages(database, job)
  if (!is.null(seed)) rows$stages[[1L]]$lot <- call("uniform", as.integer(seed[[2L]] %% .Machine$integer.max))
  scaled <- numbered("s", scaled_terms(symbols_of(rows$columns), layout$center, layout$scale))
  z <- symbols_of(numbered("z", scaled))
  stages <- c(
    rows$stages, list(c(scaled, w = scaled_terms(list(quote(weight)), NULL, layout$weight_unit))),
    space_stages(symbols_of(scaled), layout), if (!is.null(centers)) nearest_stages(centers, z, job$distance)
  )
  # The survey has seen that all rows are usable, unless some may be left out.
  counts <- c(if (job$na.rm) quote(usable), if (!is.null(job$weights)) which)
  fetch <- function(more, test, weight = quote(w), ...) {
    chosen <- list(chosen = call("opaque", term_of("all", c(counts, test))))
    found <- sql_matrix(database, c(stages, more, list(chosen)), c(weight, z), where = quote(chosen), ...)
    list(weights = found[, 1L], values = t(found[, -1L, drop = FALSE]))
  }
  sum_by <- function(more, group, terms) {
    group <- list(group = if (is.null(counts)) group else call("when", term_of("all", counts), group))
    totals <- lapply(terms, function(term) call("total", term))
    found <- sql_matrix(database, c(stages, more, list(group)), c(quote(group), totals), group = quote(group))
    found <- found[match(seq_len(job$k), found[, 1L]), -1L, drop = FALSE]
    replace(found, is.na(found), 0)
  }
  list(z = z, fetch = fetch, sum_by = sum_by)
}

#' @param rows A list from `placed_rows()`.
#' @inheritParams answer_query
#' @param distance String.
#' @return A reply.
#' @noRd
draw_query <- function(rows, request, distance) {
  loss <- call("*", quote(w), loss_term(quote(least), distance))
  by_cluster <- call("*", quote(w), term_of("choose", c(quote(label), as.list(request$by_cluster))))
  chance <- bquote(least(1, .(by_cluster) + least(.(loss), .(request$sure_loss)) / .(request$sure_loss)))
  rows$fetch(list(list(chance = chance)), quote(lot < chance), quote(w / chance), limit = request$most)
}

#' @inherit draw_query params return
#' @noRd
sift_query <- function(rows, request, distance) {
  margin <- request$margin
  root <- if (distance == "kl") quote(least) else quote(sqrt(least))
  gaps <- symbols_of(numbered("d", seq_len(nrow(request$labelling$centers))))
  within <- term_of("sum", lapply(gaps, function(gap) bquote(when(.(gap) <= limit, 1L, 0L))))
  stages <- list(
    list(reach = call("+", root, min(margin, 1e150))),
    list(limit = if (distance == "kl") quote(reach) else quote(greatest(least, reach * reach))),
    list(is_close = call(">", within, 1L))
  )
  terms <- c(1, quote(w), lapply(rows$z, function(z) call("*", quote(w), z)))
  sums <- rows$sum_by(stages, if (margin > 0) quote(when(!is_close, label)) else quote(label), terms)
  close <- if (margin > 0) rows$fetch(stages, quote(is_close), limit = request$most + 1)
  c(close, list(totals = sums[, -(1:2), drop = FALSE], stats = list(size = sums[, 1L], mass = sums[, 2L])))
}

#' @param means A matrix.
#' @inheritParams draw_query
#' @return A term for a row's weighted loss about the mean of its cluster.
#' @noRd
own_loss_term <- function(rows, means, distance) {
  gaps <- apply(means, 1L, gap_term, rows$z, distance, simplify = FALSE)
  gap <- if (nrow(means) == 1L) gaps[[1L]] else term_of("choose", c(quote(label), gaps))
  call("*", quote(w), loss_term(gap, distance))
}

#' @inherit draw_query params return
#' @noRd
leavers_query <- function(rows, request, distance) {
  stages <- list(
    list(held = term_of("choose", c(quote(label), as.list(request$stats$mass * (request$stats$size > 1))))),
    list(own = own_loss_term(rows, request$means, distance)),
    list(gain = quote(when(held > 0, own * held / greatest(held - w, 1e-9 * held))))
  )
  rows$fetch(stages, quote(held > 0), descending = quote(gain), limit = request$most)
}

#' @inherit draw_query params return
#' @noRd
finish_query <- function(rows, request, distance) {
  stage <- lapply(list(own = request$means, overall = request$overall), own_loss_term, rows = rows, distance = distance)
  losses <- rows$sum_by(list(stage), quote(label), symbols_of(stage))
  list(losses = c(losses[, 1L], sum(losses[, 2L])))
}

#' @inheritParams tally_query
#' @inheritParams unweighted_step
#' @return As for `unweighted_step()`.
#' @noRd
unweighted_query <- function(database, job, fit) {
  centers <- call_rust("describe_space", job$layout, to_engine_units(fit$centers, job$layout))$points
  list(size = c(placed_rows(database, job, centers, which = quote(weight == 0))$sum_by(list(), quote(label), list(1))))
}
