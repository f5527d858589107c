#' How many threads a call may use
#' @param threads Integer or `NULL`, as the user gave it.
#' @return An integer vector: the number asked for (0 for one a core), and the most that the default may be.
#' @noRd
thread_count <- function(threads) {
  if (is.null(threads)) threads <- getOption("rkmeans.threads")
  if (!is.null(threads)) {
    return(rep(check_count(threads, max = 1024L), 2L))
  }
  limits <- Sys.getenv(c("OMP_THREAD_LIMIT", "_R_CHECK_LIMIT_CORES_"), names = FALSE)
  most <- 1024L
  if (nzchar(limits[[1L]])) most <- max(1L, min(most, strtoi(limits[[1L]], 10L), na.rm = TRUE))
  if (nzchar(limits[[2L]]) && tolower(limits[[2L]]) != "false") most <- min(most, 2L)
  c(0L, most)
}
