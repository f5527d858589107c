# Turns `columns` into variables, each with the code that computes it from a data frame. The code can be run again
# anywhere: what it needs of the caller's environment is copied into a plain list, its "bindings".

#' @param columns As the user gave it: names or a one-sided formula.
#' @param x A data frame.
#' @return A list of `code`, a named list of symbols and calls; the `inputs`, which are the columns that they read;
#'   their `bindings`; and, if calls read factors, their `input_levels`.
#' @noRd
as_variables <- function(columns, x) {
  if (is.character(columns) && length(columns) > 0L && !anyNA(columns) && all(nzchar(columns))) {
    check_known_columns(setdiff(columns, names(x)))
    return(list(code = sapply(unique(columns), as.name, simplify = FALSE), inputs = unique(columns), bindings = list()))
  }
  if (!inherits(columns, "formula") || length(columns) != 2L) {
    hint <- if (inherits(columns, "formula")) "Clustering has no response, so leave out the left side."
    abort_argument("columns", "column names, or a one-sided formula such as `~ . - id + log(income)`", columns, hint)
  }
  code <- formula_variables(columns, x)
  bindings <- list()
  is_call <- vapply(code, is.call, NA)
  if (any(is_call)) {
    home <- environment(columns) %||% baseenv()
    check_known_columns(setdiff(unlist(lapply(code, all.vars)), names(x)), home, nrow(x))
    formula <- stats::as.formula(call("~", Reduce(function(a, b) call("+", a, b), code[is_call])), home)
    frame <- computing("`columns`", stats::model.frame(formula, x, na.action = stats::na.pass))
    # These hold what calls such as `scale()` and `poly()` have learned from the rows.
    code[is_call] <- as.list(attr(attr(frame, "terms"), "predvars"))[-1L]
    for (call in code[is_call]) {
      bindings <- bind_names(setdiff(all.names(call), intersect(all.vars(call), names(x))), home, bindings)
    }
  }
  variables <- list(code = code, inputs = inputs_of(code, names(x)), bindings = bindings)
  factors <- Filter(is.factor, unclass(x)[inputs_of(code[is_call], names(x))])
  if (length(factors) > 0L) variables$input_levels <- lapply(factors, function(column) column[0L])
  variables
}

#' @param code A list of symbols and calls.
#' @param columns Character vector: the names of a table's columns.
#' @return A character vector: those that the code reads.
#' @noRd
inputs_of <- function(code, columns) {
  intersect(unlist(lapply(code, all.vars)), columns)
}

#' @param formula A one-sided formula.
#' @inheritParams as_variables
#' @return A named list of the symbols and calls that it adds up.
#' @noRd
formula_variables <- function(formula, x) {
  usable <- new_tibble(Filter(function(column) !inherits(column, "sfc"), c(unclass(x))), nrow(x))
  # It warns of its own insides where a name after a minus is no column, which is reported below.
  terms <- computing("`columns`", suppressWarnings(stats::terms(formula, data = usable)))
  if (any(attr(terms, "order") > 1L) || !is.null(attr(terms, "offset"))) {
    abort("argument", "`columns` takes no interactions or offsets.", hint = "For a product, write `I(a * b)`.")
  }
  if (length(attr(terms, "order")) == 0L) abort("argument", "`columns` selects no column.")
  code <- as.list(attr(terms, "variables"))[-1L]
  if (sum(all.names(formula) == "^") > sum(unlist(lapply(code, all.names)) == "^")) {
    abort("argument", "In a formula, `^` does not raise to a power.", hint = "For a square, write `I(a^2)`.")
  }
  # A misspelt name after a minus would leave the column in.
  check_known_columns(setdiff(vapply(Filter(is.name, code), as.character, ""), names(x)))
  code <- code[apply(attr(terms, "factors") > 0L, 2L, which)]
  stats::setNames(code, vapply(code, function(one) if (is.name(one)) as.character(one) else deparse1(one), ""))
}

#' @param names Character vector: names in `columns` that the data lacks.
#' @param home Environment in which they may be constants.
#' @param height Integer: the number of rows.
#' @noRd
check_known_columns <- function(names, home = emptyenv(), height = 0L) {
  is_constant <- function(name) exists(name, home) && (height == 1L || NROW(get(name, home)) != height)
  unknown <- Filter(Negate(is_constant), names)
  if (length(unknown) > 0L) abort("columns", "`columns` names ", enumerate(unknown), ", which `x` lacks.")
}

#' Copy what names mean in an environment, unless base R has the same
#' @param names Character vector.
#' @param home An environment.
#' @param bindings A named list: those so far.
#' @return The longer list. The user's functions in it are cut off from their environments.
#' @noRd
bind_names <- function(names, home, bindings) {
  for (name in unique(names)) {
    value <- get0(name, home)
    if (is.null(value) || name %in% names(bindings) || identical(value, get0(name, baseenv()))) next
    if (!is_users_function(value)) {
      bindings[[name]] <- value
      next
    }
    bindings[[name]] <- `environment<-`(utils::removeSource(value), baseenv())
    bindings <- bind_names(codetools::findGlobals(value), environment(value), bindings)
  }
  bindings
}

#' @param value Any object.
#' @return Logical: whether it is a function that no package defines.
#' @noRd
is_users_function <- function(value) {
  is.function(value) && !is.primitive(value) && !isNamespace(environment(value))
}

#' @param variables A list from `as_variables()`.
#' @param data A named list of columns.
#' @param argument String: its name in messages.
#' @return A named list with the values of each variable.
#' @noRd
evaluate_variables <- function(variables, data, argument) {
  scope <- new.env(parent = baseenv())
  rebind <- function(value) if (is_users_function(value)) `environment<-`(value, scope) else value
  list2env(lapply(variables$bindings, rebind), scope)
  inputs <- variables$inputs
  lacking <- setdiff(inputs, names(data))
  if (length(lacking) > 0L) {
    abort("columns", "`", argument, "` lacks ", count_of(length(lacking), "column"), ": ", enumerate(lacking), ".")
  }
  repeated <- intersect(inputs, names(data)[duplicated(names(data))])
  if (length(repeated) > 0L) {
    abort("columns", "`", argument, "` has more than one column called ", enumerate(repeated), ".")
  }
  # A call such as `as.integer(grade)` reads a factor's codes, which must be those that the fit saw.
  for (name in intersect(names(variables$input_levels), inputs)) {
    known <- variables$input_levels[[name]]
    text <- as.character(data[[name]])
    data[[name]] <- factor(text, union(levels(known), text), ordered = is.ordered(known))
  }
  scope <- list2env(data[inputs], parent = scope)
  Map(function(code, name) computing(paste0("`", name, "`"), eval(code, scope)), variables$code, names(variables$code))
}

#' Refuse code such as `rank(x)`, whose value for a new row would depend on the rows that came with it
#' @inheritParams evaluate_variables
#' @param values A list from `evaluate_variables()`.
#' @param height Integer: the number of rows.
#' @noRd
check_row_wise <- function(variables, data, values, height) {
  variables$code <- Filter(is.call, variables$code)
  take <- function(column, rows) if (length(dim(column)) == 2L) column[rows, , drop = FALSE] else column[rows]
  plain <- function(column) if (is.factor(column)) as.character(column) else as.vector(unclass(column))
  # Filling in holes and capping extremes change only those rows.
  telling <- function(column) {
    is_number <- is.numeric(column) && is.null(dim(column))
    c(if (is.null(dim(column))) match(TRUE, is.na(column)), if (is_number) c(which.min(column), which.max(column)))
  }
  read <- data[inputs_of(variables$code, variables$inputs)]
  singles <- utils::head(setdiff(c(1L, height, unlist(lapply(read, telling))), NA), 60L)
  for (rows in if (length(variables$code) > 0L) c(singles, list(unique(round(seq(1, height, length.out = 7L)))))) {
    alone <- suppressWarnings(evaluate_variables(variables, lapply(data[variables$inputs], take, rows), "x"))
    is_same <- function(name) isTRUE(all.equal(plain(alone[[name]]), plain(take(values[[name]], rows))))
    for (name in Filter(Negate(is_same), names(alone))) {
      abort(
        "columns", "`", name, "` depends on the other rows, so new rows could not be prepared alike.",
        hint = "Add it to the data as a column, or give it fixed numbers."
      )
    }
  }
}

#' @param what String: what is computed.
#' @param code Any code.
#' @return Its value. An error in it gets our class, and keeps its cause.
#' @noRd
computing <- function(what, code) {
  withCallingHandlers(code, error = function(error) {
    abort("columns", what, " could not be computed: ", conditionMessage(error))
  })
}
