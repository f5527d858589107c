# Talking to the workers of a cluster, through parallel's own functions.
#
# mirai gives a node's task to any of its processes, so nothing here depends on which node answers: every reply says
# who sent it.

#' @param cluster As the user gave it.
#' @return An environment with the `cluster` and, once they are known, the `ids` of its workers.
#' @noRd
new_workers <- function(cluster) {
  if (!inherits(cluster, "cluster") || length(cluster) == 0L) {
    abort_argument("cluster", "workers from `parallel::makeCluster()` or `mirai::make_cluster()`", cluster)
  }
  list2env(list(cluster = cluster, ids = NULL))
}

#' Load the package on every worker, and tell them how to read
#' @param workers An environment from `new_workers()`.
#' @param read,threads As the user gave them to [rkmeans_shards()].
#' @noRd
start_workers <- function(workers, read, threads) {
  version <- getNamespaceVersion(topenv())
  introduce <- self_contained(function(library) {
    found <- tryCatch(loadNamespace("rkmeans", c(library, .libPaths())), error = function(error) NULL)
    list(host = Sys.info()[["nodename"]], version = if (!is.null(found)) getNamespaceVersion(found))
  })
  replies <- gather(workers, remote_task(introduce), list(dirname(getNamespaceInfo(topenv(), "path"))))
  unfit <- Filter(function(reply) !identical(reply$version, version), replies)
  if (length(unfit) > 0L) {
    abort("worker", "rkmeans ", version, " is not installed for ", enumerate(names(unfit), ""), ".")
  }
  workers$ids <- names(replies)
  broadcast(workers, "prepare_worker", list(read, threads, vapply(replies, `[[`, "", "host")))
}

#' @inheritParams start_workers
#' @param task String: the name of a function of this package.
#' @param arguments A list.
#' @return The lists that the workers return, joined.
#' @noRd
broadcast <- function(workers, task, arguments) {
  unlist(unname(gather(workers, remote_task(task), arguments)), recursive = FALSE)
}

#' Have the workers read and keep the shards, dealt in turn
#' @inheritParams start_workers
#' @param sources A list from `as_sources()`.
#' @noRd
deal <- function(workers, sources) {
  count <- length(workers$cluster)
  # In up to fifty rounds, so that a bad shard is soon reported, and Ctrl-C soon answered.
  each <- count * ceiling(length(sources) / count / 50)
  for (round in split(sources, (seq_along(sources) - 1L) %/% each)) {
    hands <- lapply(unname(split(round, (seq_along(round) - 1L) %% count)), list)
    exchange(workers, parallel::clusterApply(workers$cluster, hands, remote_task("hold_shards")))
  }
}

#' Run a task until every worker has answered. Tasks must do no harm when repeated.
#' @inheritParams broadcast
#' @param task A function from `remote_task()`.
#' @return A list of the workers' values, named by their ids.
#' @noRd
gather <- function(workers, task, arguments) {
  values <- list()
  for (attempt in 1:20) {
    found <- exchange(workers, parallel::clusterCall(workers$cluster, task, arguments))
    values[names(found)] <- found
    if (length(values) >= length(workers$cluster)) {
      return(values)
    }
  }
  abort_lost_workers(workers)
}

#' @param task A function that needs only base R, or the name of one in this package.
#' @return A function that runs it on a list of arguments, and returns the worker's `id` with its `value` and
#'   `warnings`, or its `error`.
#' @noRd
remote_task <- function(task) {
  run <- function(arguments) {
    id <- paste("process", Sys.getpid(), "on", Sys.info()[["nodename"]])
    if (is.character(task)) task <- get(task, asNamespace("rkmeans"))
    warnings <- NULL
    keep <- function(warning) {
      warnings <<- c(warnings, conditionMessage(warning))
      tryInvokeRestart("muffleWarning")
    }
    tryCatch(
      list(id = id, value = withCallingHandlers(do.call(task, arguments), warning = keep), warnings = warnings),
      error = function(error) list(id = id, error = error)
    )
  }
  # Byte code and source references would be most of what travels.
  self_contained(utils::removeSource(run), task = task)
}

#' Send tasks, and raise any error that comes back or that stops them
#' @inheritParams start_workers
#' @param replies Code that sends functions from `remote_task()`, and collects their replies.
#' @return A list of the values, named by the workers' ids.
#' @noRd
exchange <- function(workers, replies) {
  if (reachable_workers(workers$cluster) < length(workers$cluster)) abort_lost_workers(workers)
  replies <- tryCatch(in_one_piece(replies), error = function(error) {
    if (is_time_limit(error)) stop(error) else abort_lost_workers(workers, conditionMessage(error))
  })
  if (!all(vapply(replies, is_reply, NA))) abort_lost_workers(workers)
  for (reply in replies) for (text in unique(reply$warnings)) warn("worker", "In ", reply$id, ": ", text)
  for (reply in Filter(function(reply) !is.null(reply$error), replies)) {
    if (!inherits(reply$error, "rkmeans_error")) abort("worker", "In ", reply$id, ": ", conditionMessage(reply$error))
    reply$error$call <- user_call()
    stop(reply$error)
  }
  stats::setNames(lapply(replies, `[[`, "value"), vapply(replies, `[[`, "", "id"))
}

#' Put Ctrl-C off until code has run, since half a reply would be left in the socket. A second one is not put off.
#' @param code Any code.
#' @return Its value.
#' @noRd
in_one_piece <- function(code) {
  is_pending <- FALSE
  value <- withCallingHandlers(code, interrupt = function(condition) {
    if (!is_pending) {
      is_pending <<- TRUE
      tryInvokeRestart("resume")
    }
  })
  if (is_pending) resignal(NULL)
  value
}

#' @param reply Any object.
#' @return Logical: whether a function from `remote_task()` made it.
#' @noRd
is_reply <- function(reply) {
  is.list(reply) && is.character(reply$id)
}

#' A mirai task waits for ever if no process is left to take it
#' @param cluster A cluster.
#' @return An integer: at most how many of its workers are alive.
#' @noRd
reachable_workers <- function(cluster) {
  if (inherits(cluster, "miraiCluster")) mirai::status(attr(cluster, "id"))$connections else length(cluster)
}

#' @inheritParams start_workers
#' @param cause String or `NULL`: what the cluster reported.
#' @noRd
abort_lost_workers <- function(workers, cause = NULL) {
  ids <- workers$ids
  lost <- which(!ids %in% release_workers(workers))
  who <- if (length(lost) > 0L) enumerate(paste0("Worker ", lost, " (", ids[lost], ")"), "") else "A worker"
  abort(
    "worker", who, " died, or cannot be reached", if (!is.null(cause)) paste0(": ", cause), ".",
    hint = "Stop the cluster and make a new one. If a worker ran out of memory, use more workers or none."
  )
}

#' Have every living worker drop what it holds
#' @inheritParams start_workers
#' @return A character vector: the ids of those that did.
#' @noRd
release_workers <- function(workers) {
  if (is.null(workers$ids)) {
    return(character())
  }
  workers$ids <- NULL
  nodes <- utils::head(unclass(workers$cluster), reachable_workers(workers$cluster))
  in_one_piece(unlist(lapply(nodes, function(node) tryCatch(release_node(node), error = function(error) NULL))))
}

#' @param node A node of a cluster.
#' @return A string: the id of the worker.
#' @noRd
release_node <- function(node) {
  reply <- parallel::clusterCall(structure(list(node), class = "cluster"), remote_task("release_held"), list())[[1L]]
  # A call that was cut off left its reply waiting. That must be read, or every later reply would be one behind.
  if (!identical(reply$value, "released")) reply <- utils::getFromNamespace("recvData", "parallel")(node)$value
  reply$id
}
