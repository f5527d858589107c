# The only file that calls Rust. Routines never raise R errors: they return failures as values, raised here.

# The bridge's routines, by their names in Rust.
routines <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  registered <- getDLLRegisteredRoutines(pkgname)$.Call
  list2env(stats::setNames(unclass(registered), sub("^wrap__", "", names(registered))), routines)
  share_predict_with_flexclust()
  offer_engine_to_tidyclust()
}

# A routine chosen at run time goes in the dots, the one form of it that CRAN's checks accept. R still counts its
# arguments against the registration.
call_native <- function(...) .Call(...)

#' Run a routine of the engine
#' @param routine String: the name of an `#[extendr]` function of the bridge.
#' @param ... Its arguments, in order, but for the last, which is the session made here.
#' @param threads Integer or `NULL`, as the user gave it.
#' @param task String: the label of the progress bar.
#' @param explain Function of a failure (a list with `kind`, `message` and `facts`), or `NULL`. It may raise a better
#'   error than the engine's own.
#' @return What the routine returns.
#' @noRd
call_rust <- function(routine, ..., threads = NULL, task = "Working", explain = NULL) {
  frame <- environment()
  poll <- function(done, total) poll_session(frame, done, total)
  # A small fit would notice the two calls of `getOption()`.
  if (is.null(threads)) threads <- .Options[["rkmeans.threads"]]
  threads <- if (is.null(threads)) worker_threads() else check_count(threads, max = 1024L)
  session <- list(threads, .Options[["rkmeans.simd"]], poll)
  list(...) # Evaluates the arguments while they can still be interrupted.
  # No handler of the caller's reaches past the engine, so interrupts and time limits wait for `poll_session()`.
  result <- suspendInterrupts(call_native(routines[[routine]], ..., session))
  if (!is.object(result) || !inherits(result, "rkmeans_failure")) {
    return(result)
  }
  if (result$kind == "interrupted") resignal(frame$caught)
  if (!is.null(explain)) explain(result)
  abort(result$kind, result$message)
}

#' Called by the engine some twenty times a second, to draw progress and to notice Ctrl-C and time limits
#' @param frame The environment of `call_rust()`. It owns the bar, and keeps the condition that was caught.
#' @param done,total Numbers of steps. `total` is 0 where it is unknown.
#' @return Logical: whether to carry on.
#' @noRd
poll_session <- function(frame, done, total) {
  keep <- function(condition) frame$caught <- condition
  tryCatch(
    allowInterrupts({
      Sys.sleep(0)
      if (shows_progress()) draw_progress(frame, done, total)
    }),
    interrupt = keep,
    error = keep
  )
  is.null(frame$caught)
}

#' Raise a condition that was held back while the engine wound down
#' @param condition A condition, or `NULL` if R has already shown the cause, as for a corrupt `.Random.seed`.
#' @noRd
resignal <- function(condition) {
  if (inherits(condition, "error")) stop(condition)
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}
