# A "pool" is wherever the shards are: here, one at a time, or on workers. It is a list of functions:
#   survey()                        reads every shard, and returns the list from `add_survey()`
#   settle(layout)                  tells the shards their columns and coordinates
#   ask(step, arguments, combine)   takes a step on each shard, and folds the answers, from `NULL`, in shard order
#   release()                       frees what is held
# That order makes results the same in every pool.

#' @param sources A list from `as_sources()`.
#' @param job A list of the checked arguments of [rkmeans_shards()].
#' @param frame The environment of that call, which owns the progress bar.
#' @return A pool that reads each shard whenever it is needed.
#' @noRd
local_pool <- function(sources, job, frame) {
  advance <- step_counter(frame)
  layout <- NULL
  visit <- function(source, step, arguments) {
    # Whatever `read` has to say, it said in the survey.
    shard <- open_shard(suppressMessages(suppressWarnings(read_shard(source, job))), source$index, layout, job)
    on.exit(close_shard(shard))
    take_step(shard, step, arguments)
  }
  list(
    survey = function() {
      surveys <- list()
      for (source in sources) {
        survey <- naming_shard(source, survey_shard(read_shard(source, job), job))
        surveys <- add_survey(surveys, survey, source)
        collect_after(survey$height, survey$width)
        advance()
      }
      surveys
    },
    settle = function(shared) layout <<- shared,
    ask = function(step, arguments, combine) {
      result <- NULL
      for (source in sources[layout$heights > 0L]) {
        answer <- naming_shard(source, visit(source, step, arguments))
        if (!is.null(answer)) result <- combine(result, answer)
        collect_after(layout$heights[[source$index]], layout$width)
        advance()
      }
      result
    },
    release = function() NULL
  )
}

#' @inheritParams local_pool
#' @param cluster As the user gave it.
#' @return A pool whose workers keep their shards.
#' @noRd
worker_pool <- function(sources, job, frame, cluster) {
  advance <- step_counter(frame)
  crew <- new_crew(cluster)
  heights <- NULL
  ask_all <- function(task, arguments) {
    answers <- broadcast(crew, task, arguments)
    advance()
    answers[as.character(which(heights > 0L))]
  }
  list(
    survey = function() {
      enlist(crew, job)
      surveys <- list()
      # A shard for each worker at a time, so that a bad shard is soon reported.
      for (dealt in split(sources, (seq_along(sources) - 1L) %/% length(cluster))) {
        found <- deal(crew, dealt)
        for (i in seq_along(dealt)) surveys <- add_survey(surveys, found[[i]], dealt[[i]])
        advance()
      }
      surveys
    },
    settle = function(layout) {
      heights <<- layout$heights
      ask_all("settle_held", list(layout))
    },
    ask = function(step, arguments, combine) {
      Reduce(combine, Filter(Negate(is.null), ask_all("step_held", list(step, arguments))), NULL)
    },
    release = function() dismiss(crew)
  )
}

#' Free a large shard that is done with. R might let gigabytes of them pile up first.
#' @param height,width Integers, or `NULL` for an empty shard.
#' @param full Logical: whether the shard may be old.
#' @noRd
collect_after <- function(height, width, full = FALSE) {
  if (isTRUE(as.double(height) * width > 1e6)) gc(full = full)
}

#' @inheritParams local_pool
#' @return A function that advances the progress bar by a step. Their number is not known beforehand.
#' @noRd
step_counter <- function(frame) {
  frame$task <- "Clustering shards"
  done <- 0
  function() {
    done <<- done + 1
    if (shows_progress()) draw_progress(frame, done, 0)
  }
}

# What follows runs on the workers.

# The `job`, and a list of `shards`: each a source with its table until it is settled, and then with its handle.
held <- new.env(parent = emptyenv())

#' @inheritParams local_pool
#' @param hosts Character vector: each worker's machine.
#' @noRd
hold_job <- function(job, hosts) {
  release_held()
  neighbours <- max(1L, sum(hosts == Sys.info()[["nodename"]]))
  job$threads <- job$threads %||% max(1L, machine_threads() %/% neighbours)
  held$job <- job
  NULL
}

#' @param source A source.
#' @return A list from `survey_shard()`.
#' @noRd
hold_shard <- function(source) {
  table <- naming_shard(source, read_shard(source, held$job))
  if (!is.null(table)) held$shards[[as.character(source$index)]] <- c(source[c("index", "name")], list(table = table))
  naming_shard(source, survey_shard(table, held$job))
}

#' @param layout A list from `shared_layout()`.
#' @noRd
settle_held <- function(layout) {
  for (key in names(held$shards)) {
    source <- held$shards[[key]]
    if (is.null(source$table)) next
    held$shards[[key]] <- naming_shard(source, open_shard(source$table, source$index, layout, held$job))
    # The engine has its own copy now, and R's should not stay beside it.
    shape <- source$table[c("height", "width")]
    rm(source)
    collect_after(shape$height, shape$width, full = TRUE)
  }
  NULL
}

#' @inheritParams take_step
#' @return A list of the answers, named by the shards' positions.
#' @noRd
step_held <- function(step, arguments) {
  lapply(held$shards, take_step, step, arguments)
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
