#' @return Logical: whether long calls draw a progress bar.
#' @noRd
shows_progress <- function() {
  isTRUE(getOption("rkmeans.progress", interactive()))
}

#' Start or advance a progress bar, which cli shows only once a call has run for a while
#' @param frame The environment of a running function, with the bar's label in `task`. The bar ends with it.
#' @param done,total Numbers of steps. `total` is 0 where it is unknown.
#' @noRd
draw_progress <- function(frame, done, total) {
  if (total == 0) total <- NA
  if (is.null(frame$bar)) {
    frame$bar <- cli::cli_progress_bar(frame$task, total = total, auto_terminate = FALSE, .envir = frame)
  }
  cli::cli_progress_update(id = frame$bar, set = done, total = total, .envir = frame)
}
