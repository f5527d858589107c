# Messages are pasted together and never used as templates, so users' text stays text.

#' Raise a classed error in the name of the user's call
#' @param kind String: the end of the specific class, as in `rkmeans_error_<kind>`.
#' @param ... Strings, pasted into the message.
#' @param hint String or `NULL`: what to do about it.
#' @noRd
abort <- function(kind, ..., hint = NULL) {
  stop(new_condition("error", kind, paste(c(paste0(...), hint), collapse = "\n")))
}

#' @inheritParams abort
#' @noRd
warn <- function(kind, ..., hint = NULL) {
  warning(new_condition("warning", kind, paste(c(paste0(...), hint), collapse = "\n")))
}

#' @inheritParams abort
#' @noRd
inform <- function(kind, ...) {
  message(new_condition("message", kind, paste0(..., "\n")))
}

#' @param type String: "error", "warning" or "message".
#' @param kind,message Strings.
#' @return A condition.
#' @noRd
new_condition <- function(type, kind, message) {
  family <- paste0("rkmeans_", type)
  structure(
    list(message = message, call = user_call()),
    class = c(paste0(family, "_", kind), family, type, "condition")
  )
}

#' The call by which the user entered the package
#' @return A call.
#' @noRd
user_call <- function() {
  entry <- entry_frame()
  call <- sys.call(entry)
  generic <- get0(".Generic", sys.frame(entry), inherits = FALSE)
  if (!is.null(generic)) call[[1L]] <- as.name(generic)
  call
}

#' Follows the chain of callers, so that no function has to hand its call down
#' @return An integer: the number of that call's frame.
#' @noRd
entry_frame <- function() {
  package <- topenv()
  parents <- sys.parents()
  frame <- entry <- sys.nframe()
  while (frame > 0L) {
    home <- environment(sys.function(frame))
    if (identical(home, package)) {
      entry <- frame
    } else if (!is.null(home) && !environmentName(topenv(home)) %in% c("rkmeans", "base")) {
      break
    }
    frame <- if (parents[[frame]] < frame) parents[[frame]] else 0L
  }
  entry
}

#' List values in a message, cutting a long list short
#' @param values A vector.
#' @param quote String put on both sides of each value.
#' @param most Integer: how many to show.
#' @return A string.
#' @noRd
enumerate <- function(values, quote = "`", most = 10L) {
  shown <- toString(paste0(quote, utils::head(values, most), quote))
  if (length(values) > most) paste0(shown, " and ", count_of(length(values) - most, "other")) else shown
}

#' @param n A number.
#' @param noun String in the singular.
#' @return A string such as "1 row" or "2,000 rows".
#' @noRd
count_of <- function(n, noun) {
  paste0(format(n, big.mark = ",", decimal.mark = ".", scientific = FALSE), " ", noun, if (n != 1) "s")
}

#' @param value Any object that a user passed.
#' @return A string that shows it, or says what it is.
#' @noRd
describe <- function(value) {
  if (is.null(value) || (is.atomic(value) && length(value) == 1L && is.null(attributes(value)))) {
    return(strtrim(deparse(value, nlines = 1L, control = NULL), 60L))
  }
  if (is.vector(value)) {
    return(paste0("a ", mode(value), if (is.atomic(value)) " vector", " of length ", length(value)))
  }
  paste0("an object of class <", class(value)[[1L]], ">")
}
