# Seeding and iterating over shards. The engine takes each shard's step, and the answers are merged here. Everything
# is in the frame that all shards share.
#
# A "state" fixes every row's label: it has the `centers` that rows are nearest to, and `exceptions`, a matrix of the
# shard, row and label of the rows that were moved into empty clusters.

#' @param centers A matrix.
#' @return A state.
#' @noRd
new_state <- function(centers) {
  list(centers = centers, exceptions = matrix(0L, 0L, 3L))
}

#' Lloyd's algorithm
#' @param pool A pool.
#' @param centers A matrix.
#' @param limit Integer: the most iterations.
#' @return A list of the last `state`, its `means` and `size`, `iter`, `converged` and `refills`.
#' @noRd
iterate_shards <- function(pool, centers, limit) {
  refills <- 0
  for (iter in seq_len(limit)) {
    course <- refill_shards(pool, new_state(centers))
    refills <- refills + nrow(course$state$exceptions)
    # Equal labels give equal sums, so no labels need be kept to see that nothing changed.
    converged <- length(course$size) == 1L || (iter > 1L && identical(course$means, centers))
    if (converged) break
    centers <- course$means
  }
  c(course, list(iter = iter + !converged, converged = converged, refills = refills))
}

#' Sum the clusters of a state, and give each empty one the row that gains most by leaving its own
#' @inheritParams iterate_shards
#' @param state A state.
#' @return A list of the new `state`, its `means` and `size`.
#' @noRd
refill_shards <- function(pool, state) {
  sums <- sum_shards(pool, state)
  greater <- function(best, found) if (is.null(best) || found$gain > best$gain) found else best
  for (to in which(sums$size == 0)) {
    leaver <- pool$ask("leaver_step", list(state, sums$totals / pmax(sums$size, 1), sums$size), greater)
    state$exceptions <- rbind(state$exceptions, c(leaver$shard, leaver$row, to))
    changed <- c(leaver$from, to)
    sums$totals[changed, ] <- sums$totals[changed, ] + outer(c(-1, 1), leaver$point)
    sums$size[changed] <- sums$size[changed] + c(-1, 1)
  }
  list(state = state, means = sums$totals / sums$size, size = sums$size)
}

#' @inheritParams refill_shards
#' @return A list of each cluster's `totals` and `size`.
#' @noRd
sum_shards <- function(pool, state) {
  pool$ask("sum_step", list(state), function(sums, part) if (is.null(sums)) part else Map(`+`, sums, part))
}

#' k-means||
#' @inheritParams iterate_shards
#' @param job A list of the checked arguments of [rkmeans_shards()].
#' @param nstart Integer.
#' @return A matrix of `job$k` centres.
#' @noRd
seed_shards <- function(pool, job, nstart) {
  sample <- draw_from_shards(pool, NULL, 1L)
  rounds <- 0L
  # Many equal rows can make further rounds necessary.
  while (job$k > 1L && (rounds < 3L || nrow(sample) < job$k)) {
    grown <- unique(rbind(sample, draw_from_shards(pool, sample, 2L * job$k)))
    if (nrow(grown) == nrow(sample)) break
    sample <- grown
    rounds <- rounds + 1L
  }
  if (nrow(sample) == 1L && job$k == 1L) {
    return(sample)
  }
  weights <- pmax(sum_shards(pool, new_state(sample))$size, 1)
  fit <- rkmeans(sample, job$k, nstart = nstart, init = "kmeans++", weights = weights, threads = job$threads)
  unname(fit$centers)
}

#' @inheritParams iterate_shards
#' @param seeds A matrix, or `NULL` to give all rows the same chance.
#' @param count Integer.
#' @return A matrix of up to `count` rows.
#' @noRd
draw_from_shards <- function(pool, seeds, count) {
  keep_best <- function(best, found) {
    priority <- c(best$priority, found$priority)
    kept <- utils::head(order(-priority), count)
    list(priority = priority[kept], points = rbind(best$points, found$points)[kept, , drop = FALSE])
  }
  pool$ask("nominate_step", list(seeds, count, sample.int(.Machine$integer.max, 2L)), keep_best)$points
}

# The steps, each of which runs where its shard is.

#' @param shard A list from `open_shard()`.
#' @param state A state.
#' @return A list of each cluster's `totals` and `size`.
#' @noRd
sum_step <- function(shard, state) {
  assign_rows(shard, state)
  shard_call(shard, "sum_shard")
}

#' @inheritParams sum_step
#' @param means,size A matrix and a double vector, over all shards.
#' @return A list of the `gain`, `shard`, `row`, cluster (`from`) and coordinates (`point`) of the best leaver.
#' @noRd
leaver_step <- function(shard, state, means, size) {
  assign_rows(shard, state)
  c(shard_call(shard, "find_leaver", means, size), shard = shard$index)
}

#' @inheritParams sum_step
#' @inheritParams draw_from_shards
#' @param seed Two integers.
#' @return A list of the `priority` and the `points` of up to `count` rows.
#' @noRd
nominate_step <- function(shard, seeds, count, seed) {
  shard_call(shard, "nominate_rows", seeds, count, c(seed, shard$index))
}

#' @inheritParams sum_step
#' @noRd
assign_rows <- function(shard, state) {
  own <- state$exceptions[state$exceptions[, 1L] == shard$index, -1L, drop = FALSE]
  shard_call(shard, "assign_shard", state$centers, t(own))
}
