# Talking to the workers of a cluster, through parallel's own functions.
#
# mirai gives a node's task to any of its processes, so nothing here depends on which node answers: every reply says
# who sent it.

#' @param cluster As the user gave it.
#' @return A "crew": an environment with the `cluster` and, once they are known, the `ids` of its workers.
#' @noRd
new_crew <- function(cluster) {
  if (!inherits(cluster, "cluster") || length(cluster) == 0L) {
    abort_argument("cluster", "workers from `parallel::makeCluster()` or `mirai::make_cluster()`", cluster)
  }
  list2env(list(cluster = cluster, ids = NULL))
}

#' Load the package on every worker, and give them the job
#' @param crew A crew.
#' @param job A list of the checked arguments of [rkmeans_shards()].
#' @noRd
enlist <- function(crew, job) {
  version <- getNamespaceVersion(topenv())
  introduce <- self_contained(function(library) {
    found <- tryCatch(loadNamespace("rkmeans", c(library, .libPaths())), error = function(error) NULL)
    list(host = Sys.info()[["nodename"]], version = if (!is.null(found)) getNamespaceVersion(found))
  })
  replies <- gather(crew, envoy(introduce), list(dirname(getNamespaceInfo(topenv(), "path"))))
  unfit <- Filter(function(reply) !identical(reply$version, version), replies)
  if (length(unfit) > 0L) {
    abort("worker", "rkmeans ", version, " is not installed for ", enumerate(names(unfit), ""), ".")
  }
  crew$ids <- names(replies)
  broadcast(crew, "hold_job", list(job, vapply(replies, `[[`, "", "host")))
}

#' @inheritParams enlist
#' @param task String: the name of a function of this package.
#' @param arguments A list.
#' @return The lists that the workers return, joined.
#' @noRd
broadcast <- function(crew, task, arguments) {
  unlist(unname(gather(crew, envoy(task), arguments)), recursive = FALSE)
}

#' Have workers read and keep shards
#' @inheritParams enlist
#' @param sources A list of sources, no more than there are workers.
#' @return A list with each one's survey.
#' @noRd
deal <- function(crew, sources) {
  unname(exchange(crew, parallel::clusterApply(crew$cluster, lapply(sources, list), envoy("hold_shard"))))
}

#' Run a task until every worker has answered. Tasks must do no harm when repeated.
#' @inheritParams broadcast
#' @param task A function from `envoy()`.
#' @return A list of the workers' values, named by their ids.
#' @noRd
gather <- function(crew, task, arguments) {
  values <- list()
  for (attempt in 1:20) {
    found <- exchange(crew, parallel::clusterCall(crew$cluster, task, arguments))
    values[names(found)] <- found
    if (length(values) >= length(crew$cluster)) {
      return(values)
    }
  }
  abort_lost_workers(crew)
}

#' @param task A function that needs only base R, or the name of one in this package.
#' @return A function that runs it on a list of arguments, and returns the worker's `id` with its `value` and
#'   `warnings`, or its `error`.
#' @noRd
envoy <- function(task) {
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
#' @inheritParams enlist
#' @param replies Code that sends functions from `envoy()`, and collects their replies.
#' @return A list of the values, named by the workers' ids.
#' @noRd
exchange <- function(crew, replies) {
  if (reachable_workers(crew$cluster) < length(crew$cluster)) abort_lost_workers(crew)
  replies <- tryCatch(replies, error = function(error) {
    if (is_time_limit(error)) stop(error) else abort_lost_workers(crew, conditionMessage(error))
  })
  if (!all(vapply(replies, is_reply, NA))) abort_lost_workers(crew)
  for (reply in replies) for (text in unique(reply$warnings)) warn("worker", "In ", reply$id, ": ", text)
  for (reply in Filter(function(reply) !is.null(reply$error), replies)) {
    if (!inherits(reply$error, "rkmeans_error")) abort("worker", "In ", reply$id, ": ", conditionMessage(reply$error))
    reply$error$call <- user_call()
    stop(reply$error)
  }
  stats::setNames(lapply(replies, `[[`, "value"), vapply(replies, `[[`, "", "id"))
}

#' @param reply Any object.
#' @return Logical: whether a function from `envoy()` made it.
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

#' @inheritParams enlist
#' @param cause String or `NULL`: what the cluster reported.
#' @noRd
abort_lost_workers <- function(crew, cause = NULL) {
  ids <- crew$ids
  lost <- which(!ids %in% dismiss(crew))
  who <- if (length(lost) > 0L) enumerate(paste0("Worker ", lost, " (", ids[lost], ")"), "") else "A worker"
  abort(
    "worker", who, " died, or cannot be reached", if (!is.null(cause)) paste0(": ", cause), ".",
    hint = "Stop the cluster and make a new one. If a worker ran out of memory, use more workers or none."
  )
}

#' Have every living worker drop what it holds
#' @inheritParams enlist
#' @return A character vector: the ids of those that did.
#' @noRd
dismiss <- function(crew) {
  if (is.null(crew$ids)) {
    return(character())
  }
  crew$ids <- NULL
  nodes <- utils::head(unclass(crew$cluster), reachable_workers(crew$cluster))
  unlist(lapply(nodes, function(node) tryCatch(dismiss_node(node), error = function(error) NULL)))
}

#' @param node A node of a cluster.
#' @return A string: the id of the worker.
#' @noRd
dismiss_node <- function(node) {
  reply <- parallel::clusterCall(structure(list(node), class = "cluster"), envoy("release_held"), list())[[1L]]
  # A call that was cut off left its reply waiting. That must be read, or every later reply would be one behind.
  if (!identical(reply$value, "released")) reply <- utils::getFromNamespace("recvData", "parallel")(node)$value
  reply$id
}
