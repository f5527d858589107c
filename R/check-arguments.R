# Each check returns its argument in the form that the engine takes, or raises an error that names it.

#' @param name String: the argument.
#' @param expected String: what it must be.
#' @param value What the user gave.
#' @noRd
abort_argument <- function(name, expected, value) {
  abort("argument", "`", name, "` must be ", expected, ", not ", describe(value), ".")
}

#' @param value Any object.
#' @return Logical: whether it is one number that is not missing.
#' @noRd
is_number <- function(value) {
  is.numeric(value) && length(value) == 1L && !is.na(value)
}

#' @param value Any object.
#' @param min,max Numbers: the range allowed.
#' @param name String: the argument.
#' @return An integer.
#' @noRd
check_count <- function(value, min = 1L, max = .Machine$integer.max, name = deparse(substitute(value))) {
  if (!is_number(value) || value < min || value > max || value != round(value)) {
    abort_argument(name, paste("a whole number from", min, "to", max), value)
  }
  as.integer(value)
}

#' @inheritParams check_count
#' @return A double.
#' @noRd
check_number <- function(value, min = 0, max = Inf, name = deparse(substitute(value))) {
  if (!is_number(value) || value < min || value > max) {
    abort_argument(name, paste("a number from", min, "to", max), value)
  }
  as.double(value)
}

#' @inheritParams check_count
#' @return `TRUE` or `FALSE`.
#' @noRd
check_flag <- function(value, name = deparse(substitute(value))) {
  if (!is.logical(value) || length(value) != 1L || is.na(value)) abort_argument(name, "TRUE or FALSE", value)
  value[[1L]]
}

#' Like `match.arg()`: abbreviations work, and the untouched default or `NULL` means the first choice
#' @inheritParams check_count
#' @param choices Character vector.
#' @return A string.
#' @noRd
check_choice <- function(value, choices, name = deparse(substitute(value))) {
  is_text <- is.character(value) && !anyNA(value)
  if (is.null(value) || (is_text && length(value) == length(choices) && all(value == choices))) {
    return(choices[[1L]])
  }
  found <- if (is_text && length(value) == 1L) pmatch(value, choices) else NA
  if (is.na(found)) abort_argument(name, paste("one of", enumerate(choices, '"')), value)
  choices[[found]]
}

#' Refuse whatever landed in `...`, so that a misspelt argument cannot pass unseen
#' @param ... The caller's dots.
#' @noRd
check_dots_empty <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- as.list(substitute(list(...)))[-1L]
  labels <- vapply(given, function(code) strtrim(deparse(code, nlines = 1L), 40L), "")
  named <- nzchar(names(given))
  labels[named] <- names(given)[named]
  abort(
    "argument", "Unknown argument", if (length(given) > 1L) "s", ": ", enumerate(labels), ".",
    hint = "Check the spelling. Arguments that stand after `...` need their full names."
  )
}

#' @param name String: an argument that has no default.
#' @param expected String: what it should be.
#' @noRd
abort_missing <- function(name, expected) {
  abort("argument", "`", name, "` is missing. It should be ", expected, ".")
}
