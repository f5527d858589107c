# A "pool" is wherever the rows are: in shards here or on workers, or in a lazy table. It is a list of two functions:
#   run(step, job, ...)   starts one of the steps of shards-steps.R, and returns an iterator over the shards' answers
#   release()             frees what is held
# An iterator is a function that gives the next answer, and then `NULL`. Shards always answer in the same order, which
# makes results the same with and without workers.

#' @param sources A list from `as_sources()`.
#' @param read,threads As the user gave them to [rkmeans_shards()].
#' @return A pool that reads each shard when it is needed, but for those that `memory` has room for.
#' @noRd
local_pool <- function(sources, read, threads) {
  home <- new_home(read, threads)
  shards <- lapply(sources, new_shard, home)
  list(
    run = function(step, job, ...) answers_of(iterator_over(shards), step, job, ...),
    release = function() for (shard in shards) close_shard(shard)
  )
}

#' @inheritParams local_pool
#' @param cluster As the user gave it.
#' @return A pool whose workers read their shards once, and keep them.
#' @noRd
worker_pool <- function(sources, read, threads, cluster) {
  force(sources)
  workers <- new_workers(cluster)
  list(
    run = function(step, job, ...) {
      if (is.null(workers$ids)) {
        start_workers(workers, read, threads)
        deal(workers, sources)
      }
      answers <- broadcast(workers, "step_held", list(step, job, ...))
      iterator_over(answers[order(as.integer(names(answers)))])
    },
    release = function() release_workers(workers)
  )
}

#' @param values A list with no `NULL`.
#' @return An iterator.
#' @noRd
iterator_over <- function(values) {
  position <- 0L
  function() if ((position <<- position + 1L) <= length(values)) values[[position]]
}

#' @param shards An iterator over shards.
#' @inheritParams take_step
#' @return An iterator over their answers, which passes over the shards that have none.
#' @noRd
answers_of <- function(shards, step, job, ...) {
  list(shards, step, job, ...)
  function() {
    while (!is.null(shard <- shards())) {
      answer <- take_step(shard, step, job, ...)
      if (!is.null(answer)) {
        return(answer)
      }
    }
  }
}

#' Like `Reduce()` from `NULL`, under a progress bar
#' @param answers An iterator.
#' @param combine A function of the result so far and the next answer.
#' @return The last result.
#' @noRd
fold_answers <- function(answers, combine) {
  frame <- environment()
  frame$task <- "Reading shards"
  result <- NULL
  done <- 0
  while (!is.null(answer <- answers())) {
    result <- combine(result, answer)
    if (shows_progress()) draw_progress(frame, done <- done + 1, 0)
  }
  result
}

# What follows runs on the workers.

# The worker's `home`, and a list of its `shards`.
held <- new.env(parent = emptyenv())

#' @inheritParams local_pool
#' @param hosts Character vector: each worker's machine.
#' @noRd
prepare_worker <- function(read, threads, hosts) {
  release_held()
  neighbours <- max(1L, sum(hosts == Sys.info()[["nodename"]]))
  held$home <- new_home(read, threads %||% max(1L, machine_threads() %/% neighbours), keeps_all = TRUE)
  NULL
}

#' @inheritParams local_pool
#' @noRd
hold_shards <- function(sources) {
  shards <- lapply(sources, new_shard, held$home)
  for (shard in shards) naming_shard(shard, shard_data(shard))
  held$shards <- c(held$shards, shards)
  NULL
}

#' @inheritParams take_step
#' @return A list of the answers, named by the shards' positions.
#' @noRd
step_held <- function(step, job, ...) {
  answers <- vector("list", length(held$shards))
  for (i in seq_along(answers)) {
    answers[i] <- list(take_step(held$shards[[i]], step, job, ...))
    if (step == "peek" && !is.null(answers[[i]])) break
  }
  Filter(Negate(is.null), stats::setNames(answers, vapply(held$shards, `[[`, 0L, "index")))
}

#' @return The string "released".
#' @noRd
release_held <- function() {
  had_shards <- length(held$shards) > 0L
  lapply(held$shards, close_shard)
  rm(list = ls(held), envir = held)
  if (had_shards) gc()
  "released"
}
