# Each check returns its argument in the form that the engine takes, or raises an error that names it.

#' @param name String: the argument.
#' @param expected String: what it must be.
#' @param value What the user gave.
#' @inheritParams abort
#' @noRd
abort_argument <- function(name, expected, value, hint = NULL) {
  abort("argument", "`", name, "` must be ", expected, ", not ", describe(value), ".", hint = hint)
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
  # Arithmetic such as 0.3 / 0.1 just misses a whole number.
  whole <- if (is.numeric(value) && length(value) == 1L && !is.na(value)) floor(value + 0.5)
  if (is.null(whole) || whole < min || whole > max || abs(value - whole) > 1e-12 * whole) {
    abort_argument(name, paste("a whole number from", min, "to", max), value)
  }
  as.integer(whole)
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
  if (is.null(value) || identical(value, choices)) {
    return(choices[[1L]])
  }
  found <- if (is.character(value) && length(value) == 1L && !is.na(value)) pmatch(value, choices) else NA
  if (is.na(found)) abort_argument(name, paste("one of", enumerate(choices, '"')), value)
  choices[[found]]
}

#' Refuse whatever landed in `...`, so that a misspelt argument cannot pass unseen
#' @param ... The caller's dots.
#' @param .ignored Character vector: names that may stand there.
#' @noRd
check_dots_empty <- function(..., .ignored = NULL) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- as.list(substitute(list(...)))[-1L]
  labels <- vapply(given, function(code) strtrim(deparse(code, nlines = 1L), 40L), "")
  named <- nzchar(names(given) %||% character(length(given)))
  labels[named] <- names(given)[named]
  labels <- labels[!(named & labels %in% .ignored)]
  if (length(labels) == 0L) {
    return(invisible())
  }
  entry <- entry_frame()
  callers <- c(sys.function(entry), sys.function(sys.parent()))
  meant <- meant_argument(labels[[1L]], unlist(lapply(callers, argument_names)))
  spelling <- switch(labels[[1L]],
    seed = , random_state = "For the same result every time, call `set.seed()` first.",
    "Check the spelling. Arguments that stand after `...` need their full names."
  )
  abort(
    "argument", "Unknown argument", if (length(labels) > 1L) "s", ": ", enumerate(labels), ".",
    hint = if (is.na(meant)) spelling else paste0("For `", labels[[1L]], "`, did you mean `", meant, "`?")
  )
}

#' @param f A function, or `NULL`.
#' @return A character vector.
#' @noRd
argument_names <- function(f) {
  if (!is.null(f)) setdiff(names(formals(f)), "...")
}

# What other functions for k-means call the same thing.
argument_synonyms <- list(
  c("centers", "k", "K.max", "K", "centres", "clusters", "n_clusters", "num_clusters"),
  c("nstart", "n_init", "num_init", "nrep"),
  c("iter.max", "max_iter", "max_iters", "maxit")
)

#' @param name String: an unknown argument.
#' @param known Character vector: the arguments that there are.
#' @return A string: the one that it stands for or nearly spells, or `NA`.
#' @noRd
meant_argument <- function(name, known) {
  known <- setdiff(known, name)
  synonyms <- unlist(Filter(function(names) name %in% names, argument_synonyms))
  slips <- utils::adist(name, known, ignore.case = TRUE)
  c(intersect(synonyms, known), known[slips <= min(slips, nchar(name) %/% 4L)], NA)[[1L]]
}

#' @param name String: an argument that has no default.
#' @param expected String: what it should be.
#' @noRd
abort_missing <- function(name, expected) {
  abort("argument", "`", name, "` is missing. It should be ", expected, ".")
}

#' @param first,second Strings: two settings that cannot be had together.
#' @param hint String: why, or what to do.
#' @noRd
abort_combination <- function(first, second, hint) {
  abort("combination", first, " cannot be combined with ", second, ".", hint = hint)
}
