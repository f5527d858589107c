# What an engine is to compute is written once, as "terms": R calls in a small language that both SQL and Arrow speak.
#   a number, a string    a literal; numbers keep all their digits
#   a symbol              a column of an earlier stage
#   number("a"), text("a"), days("a"), seconds("a")   a column of the user's table
#   match(x, a, b, ...)   the position of x among the others, or missing
#   choose(i, a, b, ...)  the one at that position
#   when(test, yes, no)   without `no`, that is missing
#   not_nan(x)            missing for NaN
#   sum(...), least(...), greatest(...), all(...), and the rest of `sql_templates`
# A "stage" is a named list of terms. Stages are nested queries, so that nothing is computed twice.

#' @param name String: a function of the language.
#' @param terms A list of its arguments.
#' @return A term.
#' @noRd
term_of <- function(name, terms) {
  as.call(c(as.name(name), unname(terms)))
}

#' @param prefix String.
#' @param terms A list of terms.
#' @return A stage that calls them by the prefix and their positions.
#' @noRd
numbered <- function(prefix, terms) {
  stats::setNames(as.list(terms), paste0(prefix, seq_along(terms)))
}

#' @param stage A stage.
#' @return A stage of the symbols by which later ones reach its columns.
#' @noRd
symbols_of <- function(stage) {
  sapply(names(stage), as.name, simplify = FALSE)
}

#' Have each stage give just what later ones need, which it computes or else passes on
#' @param stages A list of stages, of which the last is the result.
#' @return A list of stages, without those before the last that only pass columns on.
#' @noRd
link_stages <- function(stages) {
  stages <- without_renaming(stages)
  wanted <- stages[[length(stages)]]
  for (i in rev(seq_along(stages))[-1L]) {
    needed <- all.vars(term_of("c", wanted))
    stage <- stages[[i]][intersect(needed, names(stages[[i]]))]
    if (length(stage) > 0L) wanted <- c(stage, sapply(setdiff(needed, names(stage)), as.name, simplify = FALSE))
    stages[i] <- list(if (length(stage) > 0L) wanted)
  }
  Filter(Negate(is.null), stages)
}

#' Spark's optimiser takes twice as long for every column that is given a second name
#' @inheritParams link_stages
#' @return The stages, in which each column goes by its first name.
#' @noRd
without_renaming <- function(stages) {
  first_names <- list()
  for (i in seq_along(stages)) {
    stages[[i]] <- lapply(stages[[i]], function(term) do.call(substitute, list(term, first_names)))
    first_names <- c(first_names, Filter(is.name, stages[[i]]))
  }
  stages
}

#' @param table A lazy table.
#' @return A string that none of its columns begins with, in either case. It keeps our columns apart from those.
#' @noRd
private_prefix <- function(table) {
  prefix <- "rk_"
  while (any(startsWith(tolower(lazy_names(table)), prefix))) prefix <- paste0(prefix, "_")
  prefix
}
