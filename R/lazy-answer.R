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
    sift = sift_query(rows, request, job$distance, "row_id" %in% names(database$templates)),
    leavers = leavers_query(rows, request, job$distance),
    finish = finish_query(rows, request, job$distance)
  )
}

#' The rows in the space that all shards share
#' @inheritParams tally_query
#' @param centers A matrix in that space, or `NULL`.
#' @param seed Two numbers, or `NULL`.
#' @param which A term: the rows that count, among those that are usable.
#' @return A list of the symbols `z`, and functions that take more stages. `fetch()` gives a reply with the rows that
#'   pass a test. `totals()` gives a matrix with each value of `group`, and the totals of some terms for it. `sum_by()`
#'   gives those totals alone, with a row for each cluster. Terms may also use the row's weight `w`, its random `lot`,
#'   and what `nearest_stages()` gives.
#' @noRd
placed_rows <- function(database, job, centers, seed = NULL, which = quote(weight > 0)) {
  layout <- c(job$layout, call_rust("describe_space", job$layout, job$layout$ranges[0L, , drop = FALSE]))
  rows <- row_stages(database, job)
  if (!is.null(seed)) rows$stages[[1L]]$lot <- call("uniform", as.integer(seed[[2L]] %% .Machine$integer.max))
  scaled <- numbered("s", scaled_terms(symbols_of(rows$columns), layout$center, layout$scale))
  z <- symbols_of(numbered("z", scaled))
  # The survey has seen that all rows are usable, unless some may be left out.
  tests <- function(which) c(if (job$na.rm) quote(usable), if (!is.null(job$weights)) which)
  only <- function(tests, term) if (is.null(tests)) term else call("when", term_of("all", tests), term)
  counts <- tests(which)
  w <- scaled_terms(list(quote(weight)), NULL, layout$weight_unit)
  stages <- c(
    rows$stages, list(c(scaled, w = w, checksum = only(tests(quote(weight > 0)), layout$checksum$term))),
    space_stages(symbols_of(scaled), layout), if (!is.null(centers)) nearest_stages(centers, z, job$distance)
  )
  fetch <- function(more, test, weight = quote(w), ...) {
    chosen <- list(chosen = call("opaque", term_of("all", c(counts, test))))
    as_rows_reply(sql_matrix(database, c(stages, more, list(chosen)), c(weight, z), where = quote(chosen), ...))
  }
  totals <- function(more, group, terms, limit = NULL) {
    stages <- c(stages, more, list(list(group = only(counts, group))))
    terms <- lapply(c(quote(checksum), terms), function(term) call("total", term))
    found <- sql_matrix(database, stages, c(quote(group), terms), group = quote(group), limit = limit)
    if (nrow(found) < min(limit, Inf)) verify_checksum(layout$checksum, found[, 2L])
    found[, -2L, drop = FALSE]
  }
  list(z = z, fetch = fetch, totals = totals, sum_by = function(...) by_cluster(totals(...), job$k))
}

#' @param found A matrix with a row's weight, and then its values.
#' @return A reply.
#' @noRd
as_rows_reply <- function(found) {
  list(weights = found[, 1L], values = t(found[, -1L, drop = FALSE]))
}

#' @param totals A matrix whose first column names a group.
#' @param k Integer.
#' @return Its other columns, with a row for each cluster. An empty one has zeros.
#' @noRd
by_cluster <- function(totals, k) {
  totals <- totals[match(seq_len(k), totals[, 1L]), -1L, drop = FALSE]
  replace(totals, is.na(totals), 0)
}

#' @param rows A list from `placed_rows()`.
#' @inheritParams answer_query
#' @param distance String.
#' @return A reply.
#' @noRd
draw_query <- function(rows, request, distance) {
  loss <- call("*", quote(w), loss_term(quote(least), distance))
  even <- call("*", quote(w), term_of("choose", c(quote(label), as.list(request$by_cluster))))
  chance <- bquote(least(1, .(even) + least(.(loss), .(request$sure_loss)) / .(request$sure_loss)))
  rows$fetch(list(list(chance = chance)), quote(lot < chance), quote(w / chance), limit = request$most)
}

#' @param has_row_ids Logical: whether the engine can tell rows apart at no cost, so that one query will do for two.
#' @inherit draw_query params return
#' @noRd
sift_query <- function(rows, request, distance, has_row_ids) {
  k <- nrow(request$labelling$centers)
  stages <- closeness_stages(k, request$margin, distance)
  loss <- call("*", quote(w), loss_term(quote(least), distance))
  terms <- function(weight) c(1, loss, quote(w), lapply(rows$z, function(z) call("*", weight, z)))
  close <- NULL
  if (request$margin == 0) {
    sums <- rows$sum_by(list(), quote(label), terms(quote(w)))
  } else if (has_row_ids) {
    # Each close row is a group of its own, whose totals are its values.
    stages <- c(stages, list(list(id = quote(row_id()), share = quote(when(is_close, 1, w)))))
    group <- quote(when(is_close, 0L - id, label))
    found <- rows$totals(stages, group, terms(quote(share)), limit = request$most + k + 2)
    sums <- by_cluster(found, k)
    found <- found[which(found[, 1L] <= 0), , drop = FALSE]
    close <- as_rows_reply(found[order(found[, 1L]), -(1:3), drop = FALSE])
  } else {
    sums <- rows$sum_by(stages, quote(when(!is_close, label)), terms(quote(w)))
    close <- rows$fetch(stages, quote(is_close), limit = request$most + 1)
  }
  stats <- list(size = sums[, 1L], mass = sums[, 3L])
  c(close, list(totals = sums[, -(1:3), drop = FALSE], stats = stats, losses = sums[, 2L]))
}

#' @param k Integer.
#' @param margin Number.
#' @inheritParams draw_query
#' @return A list of stages that end in `is_close`: whether a second centre is within the margin of the nearest.
#' @noRd
closeness_stages <- function(k, margin, distance) {
  root <- if (distance == "kl") quote(least) else quote(sqrt(least))
  gaps <- symbols_of(numbered("d", seq_len(k)))
  within <- term_of("sum", lapply(gaps, function(gap) bquote(when(.(gap) <= limit, 1L, 0L))))
  list(
    list(reach = call("+", root, min(margin, 1e150))),
    list(limit = if (distance == "kl") quote(reach) else quote(greatest(least, reach * reach))),
    list(is_close = call(">", within, 1L))
  )
}

#' @param means A matrix.
#' @inheritParams draw_query
#' @return A term for a row's weighted loss about the mean of its cluster.
#' @noRd
own_loss_term <- function(rows, request, means, distance) {
  gaps <- apply(means, 1L, gap_term, rows$z, distance, simplify = FALSE)
  gap <- if (nrow(means) == 1L) gaps[[1L]] else term_of("choose", c(quote(label), gaps))
  # Once the centres are at rest, it has been measured already.
  if (identical(means, request$labelling$centers)) gap <- quote(least)
  call("*", quote(w), loss_term(gap, distance))
}

#' @inherit draw_query params return
#' @noRd
leavers_query <- function(rows, request, distance) {
  stages <- list(
    list(held = term_of("choose", c(quote(label), as.list(request$stats$mass * (request$stats$size > 1))))),
    list(own = own_loss_term(rows, request, request$means, distance)),
    list(gain = quote(when(held > 0, own * held / greatest(held - w, 1e-9 * held))))
  )
  rows$fetch(stages, quote(held > 0), descending = quote(gain), limit = request$most)
}

#' @inherit draw_query params return
#' @noRd
finish_query <- function(rows, request, distance) {
  stage <- lapply(request[c("means", "overall")], function(means) own_loss_term(rows, request, means, distance))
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
