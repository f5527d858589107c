# How many threads a call takes by default. Workers that each took every core would only get in each other's way.

# What was found out about this process, with its `id`, which a fork does not share.
process <- new.env(parent = emptyenv())

#' @return Integer: this process's share of the cores if it is one of several workers, or else `NULL`.
#' @noRd
worker_threads <- function() {
  id <- Sys.getpid()
  if (!identical(process$id, id)) {
    process$id <- id
    process$threads <- NULL
    workers <- count_workers()
    if (workers > 1) process$threads <- as.integer(max(1, machine_threads() %/% workers))
  }
  process$threads
}

#' @return Integer: the default number of threads for a process that has the machine to itself.
#' @noRd
machine_threads <- function() {
  threads <- getOption("rkmeans.threads")
  if (!is.null(threads)) {
    return(check_count(threads, max = 1024L))
  }
  call_native(routines$describe_session, list(NULL, NULL, function(...) TRUE))$threads
}

#' @return Number: how many processes like this one run side by side. It is `Inf` in a worker that cannot tell.
#' @noRd
count_workers <- function() {
  if (any(grepl("workRSOCK|workMPI|mirai::daemon", commandArgs()))) {
    return(Inf)
  }
  if (!isNamespaceLoaded("parallel") || !isTRUE(get0("isChild", asNamespace("parallel"), ifnotfound = logical)())) {
    return(1)
  }
  # A fork still has the frames of the calls that made it.
  is_fork <- vapply(seq_len(sys.nframe()), \(frame) identical(sys.function(frame), parallel::mclapply), NA)
  cores <- unlist(lapply(sys.frames()[is_fork], \(frame) as.numeric(frame$mc.cores)))
  if (prod(cores) > 1) prod(cores) else Inf
}
