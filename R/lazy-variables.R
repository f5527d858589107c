# The variables of an encoding as terms. Only code that every engine computes as R does is translated.

#' @param encoding An encoding, or `NULL` if the variables are plain columns.
#' @param names Character vector: the clustered columns.
#' @param first A data frame with the table's first rows.
#' @return A list of two stages, and the `titles` of the first one's terms. It has `v1`, `v2` and so on for the
#'   variables, which are missing unless they are finite. The second has `x1`, `x2` and so on for the clustered columns.
#' @noRd
variable_stages <- function(encoding, names, first) {
  codings <- encoding$codings %||% sapply(names, function(name) list(kind = "number"), simplify = FALSE)
  code <- encoding$code %||% lapply(names, as.name)
  values <- Map(code, codings, names(codings), f = function(code, coding, name) {
    translating(name, variable_term(code, coding, encoding$bindings, first))
  })
  values <- numbered("v", values)
  expand <- function(value, coding) {
    value <- call("or_else", value, 0)
    indicator <- function(level) bquote(when(.(value) == .(level), 1, 0))
    if (coding$kind == "levels") lapply(seq_along(coding$levels), indicator) else list(value)
  }
  columns <- unlist(Map(expand, symbols_of(values), codings), use.names = FALSE)
  list(values = values, columns = numbered("x", columns), titles = names(codings))
}

#' @param name String: a variable.
#' @param code Code that translates it.
#' @return Its value. What cannot be translated is refused in the variable's name.
#' @noRd
translating <- function(name, code) {
  tryCatch(code, rkmeans_error_untranslated = function(error) {
    abort(
      "translation", enumerate(name), " cannot be computed by the table's engine, which has no translation for ",
      conditionMessage(error), ".",
      hint = "Add it as a column with `mutate()` before you fit, or `collect()` the table."
    )
  })
}

#' @param code A symbol or a call.
#' @noRd
abort_untranslated <- function(code) {
  name <- if (is.call(code)) paste0(deparse1(code[[1L]]), "()") else as.character(code)
  abort("untranslated", enumerate(name), " as it is used here")
}

#' @inheritParams abort_untranslated
#' @param coding The variable's coding.
#' @param bindings A list: the constants and functions that the code uses.
#' @inheritParams variable_stages
#' @return A term for its number, or for the position of its level.
#' @noRd
variable_term <- function(code, coding, bindings, first) {
  if (!is.null(coding$levels)) {
    level <- level_term(code, bindings, first)
    if (level$type == "text") {
      return(term_of("match", c(call("trim", level$term, " \t\r\n"), as.list(coding$levels))))
    }
    return(number_match_term(level$term, coding$levels))
  }
  if (coding$kind %in% c("date", "time") && is.name(code)) {
    return(call(if (coding$kind == "date") "days" else "seconds", as.character(code)))
  }
  if (coding$kind != "number" || length(coding$columns) > 1L) abort_untranslated(code)
  finite_term(number_term(code, bindings, first))
}

#' @param term A term that gives a number.
#' @param levels Character vector.
#' @return A term for the position of the level that stands for it.
#' @noRd
number_match_term <- function(term, levels) {
  numbers <- suppressWarnings(as.double(ifelse(levels %in% c("TRUE", "FALSE"), levels == "TRUE", as.double(levels))))
  # A level that is text gets a number that no row will have.
  numbers[is.na(numbers)] <- .Machine$double.xmax
  if (all(numbers == round(numbers))) {
    return(term_of("match", c(term, as.list(numbers))))
  }
  # A level has only 15 digits.
  is_near <- function(number) bquote(when(abs(.(term) - .(number)) <= .(5e-15 * abs(number)), 1))
  term_of("match", c(1, lapply(numbers, is_near)))
}

#' @inheritParams variable_term
#' @return A list of the `term` whose values are the levels, and their `type`: "text", "logical", "whole" or "double".
#' @noRd
level_term <- function(code, bindings, first) {
  is_wrapped <- is.call(code) && deparse1(code[[1L]]) %in% c("factor", "ordered", "as.factor", "as.character")
  # With `labels`, the levels would not be the values.
  if (is_wrapped && sum(names(code) %in% c("levels", "ordered")) == length(code) - 2L) code <- code[[2L]]
  if (is_text_column(code, first)) {
    return(list(term = call("text", as.character(code)), type = "text"))
  }
  values <- evaluate_code(code, bindings, first)
  type <- if (is.logical(values)) "logical" else if (inherits(values, c("integer", "integer64"))) "whole" else "double"
  list(term = number_term(code, bindings, first), type = type)
}

#' @inheritParams variable_term
#' @return Logical: whether the code just names a column of text, or a factor.
#' @noRd
is_text_column <- function(code, first) {
  is.name(code) && (is.character(first[[as.character(code)]]) || is.factor(first[[as.character(code)]]))
}

#' @param term A term.
#' @return A term that is missing where that is infinite or not a number.
#' @noRd
finite_term <- function(term) {
  bquote(when(abs(.(term)) <= .(.Machine$double.xmax), .(term)))
}

#' @inheritParams variable_term
#' @return A term that gives a double, with 1 and 0 for true and false, and is missing or NaN where R's is.
#' @noRd
number_term <- function(code, bindings, first) {
  term <- if (!any(all.vars(code) %in% names(first))) {
    value <- evaluate_code(code, bindings, first)
    if (is_numbers(value) && length(value) == 1L && is.finite(value)) as.double(value)
  } else if (is.name(code)) {
    if (is_numbers(first[[as.character(code)]])) call("number", as.character(code))
  } else {
    call_term(deparse1(code[[1L]]), as.list(code)[-1L], bindings, first)
  }
  term %||% abort_untranslated(code)
}

#' @param name String: a function.
#' @param arguments A list of code.
#' @inheritParams variable_term
#' @return As for `number_term()`, or `NULL` if there is no translation.
#' @noRd
call_term <- function(name, arguments, bindings, first) {
  rule <- if (!name %in% names(bindings)) number_rules[[name]]
  parameters <- names(formals(rule %||% identity))
  if (is.null(rule) || !all(names(arguments) %in% c("", parameters)) || length(arguments) > length(parameters)) {
    return(NULL)
  }
  if (name %in% c("==", "!=") && is_text_column(arguments[[1L]], first) && is.character(arguments[[2L]])) {
    return(rule(call("text", as.character(arguments[[1L]])), arguments[[2L]]))
  }
  terms <- lapply(arguments, number_term, bindings, first)
  # Engines take NaN for the greatest of numbers, so it must be missing before it is tested.
  if (!name %in% nan_keepers) terms <- lapply(terms, function(term) if (is.call(term)) call("not_nan", term) else term)
  do.call(rule, terms, quote = TRUE)
}

#' @param test A term that is true, false or missing.
#' @return A term that is 1, 0 or missing.
#' @noRd
truth_term <- function(test) {
  bquote(when(.(test), 1, when(!.(test), 0)))
}

nan_keepers <- c("(", "I", "as.numeric", "as.double", "+", "-", "*", "/", "abs", "scale")

# Each takes the terms of a function's arguments, and gives its term or `NULL`. Engines raise an error outside a
# function's domain, so the guards come first. Infinities are kept, since code such as `pmin(a / b, 10)` mends them.
number_rules <- local({
  binary <- function(name, wrap = identity) function(x, y) wrap(call(name, x, y))
  logarithm <- function(x, base = NULL) {
    natural <- bquote(when(.(x) == 0, .(-Inf), log(when(.(x) > 0, .(x)))))
    if (is.null(base)) natural else if (is.double(base)) call("/", natural, log(base))
  }
  power <- function(x, y) {
    if (y != round(y)) x <- bquote(when(.(x) >= 0, .(x)))
    if (y < 0) bquote(when(.(x) == 0, Inf, when(.(x) != 0, .(x))^.(y))) else call("^", x, y)
  }
  extreme <- function(name) function(x, y) bquote(when(.(call(name, x, y)), .(x), when(!.(call(name, x, y)), .(y))))
  comparisons <- c("<", "<=", ">", ">=", "==", "!=")
  c(sapply(comparisons, binary, truth_term, simplify = FALSE), list(
    `(` = identity, I = identity, as.numeric = identity, as.double = identity,
    `+` = function(x, y = 0) call("+", x, y),
    `-` = function(x, y = NULL) if (is.null(y)) call("-", 0, x) else call("-", x, y),
    `*` = binary("*"),
    `/` = function(x, y) bquote(when(.(y) == 0, .(x) * Inf, .(x) / when(.(y) != 0, .(y)))),
    `^` = function(x, y) if (is.double(y)) power(x, y),
    `&` = function(x, y) truth_term(bquote(all(.(x) != 0, .(y) != 0))),
    `|` = function(x, y) truth_term(bquote(.(x) != 0 | .(y) != 0)),
    `!` = function(x) truth_term(call("==", x, 0)),
    abs = function(x) call("abs", x),
    sqrt = function(x) bquote(sqrt(when(.(x) >= 0, .(x)))),
    exp = function(x) bquote(when(.(x) < .(-708), 0, when(.(x) > 709.78, Inf, exp(when(abs(.(x)) <= 709.78, .(x)))))),
    log = logarithm,
    log2 = function(x) logarithm(x, 2),
    log10 = function(x) logarithm(x, 10),
    log1p = function(x) logarithm(call("+", 1, x)),
    pmin = extreme("<="),
    pmax = extreme(">="),
    is.na = function(x) truth_term(call("is.na", x)),
    ifelse = function(test, yes, no) bquote(when(.(test) != 0, .(yes), when(.(test) == 0, .(no)))),
    # Once it has learned its numbers, `scale()` has them as arguments. A scale of 0 stands for `FALSE`.
    scale = function(x, center = NULL, scale = NULL) {
      if (!is.null(center) && !is.null(scale)) call("/", call("-", x, center), if (identical(scale, 0)) 1 else scale)
    }
  ))
})
