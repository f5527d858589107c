# An id is the same id whatever type a table holds it in. It is compared by its key: a plain number or string.
#
# One reader of files keeps "007" where another makes it 7, and 100000 is "1e+05" to `factor()` and "100,000" to a
# spreadsheet. So a register of ids has the `text` of each that came as text, and the `number` that each is or spells.

#' The distinct ids of a column
#' @param column A list of `values` and `label`, as from `pull_column()`.
#' @return A list: the distinct `keys`; the `first` row of each; and for each row, the `index` of its key, which is
#'   `NA` where the id is missing.
#' @noRd
read_ids <- function(column) {
  keys <- id_keys(column$values, column$label)
  is_missing <- is.na(keys)
  if (any(is_missing)) {
    warn("missing_ids", "Skipped ", name_rows(which(is_missing)), ", where ", column$label, " is missing.")
  }
  first <- which(!duplicated(keys) & !is_missing)
  list(keys = keys[first], first = first, index = match(keys, keys[first]))
}

#' @param ids A vector of any class.
#' @param label String: what to call it in messages.
#' @return A plain numeric or character vector. Text loses its padding, and blank text is `NA`.
#' @noRd
id_keys <- function(ids, label) {
  if (is.list(ids) && !inherits(ids, c("POSIXlt", "vctrs_rcrd"))) {
    abort("column", label, " must hold one id a row, not a list.", hint = "Unnest it, as with `tidyr::unnest()`.")
  }
  if (is.numeric(ids) && !inherits(ids, "integer64")) {
    keys <- as.vector(unclass(ids))
    if (is.double(keys) && any(abs(keys) >= 2^53 & is.finite(keys))) {
      warn(
        "long_ids", label, " has ids with more digits than a double holds, so different ids may have become equal.",
        hint = "Read the column as text."
      )
    }
    return(keys)
  }
  keys <- as_text(ids, label)
  distinct <- unique(keys)
  if (!any(grepl("^[\\h\\v]|[\\h\\v]$|^$", distinct, perl = TRUE))) {
    return(keys)
  }
  trimmed <- trimws(distinct, whitespace = "[\\h\\v]")
  replace(trimmed, !nzchar(trimmed), NA)[match(keys, distinct)]
}

#' @param keys A vector of distinct keys.
#' @return A register. Its `text` is `NULL` if all are numbers.
#' @noRd
new_register <- function(keys) {
  list(text = if (is.character(keys) && length(keys) > 0L) keys, number = as.double(read_numbers(keys)))
}

#' @param register A register.
#' @param keys A vector of distinct keys that it lacks.
#' @return A register.
#' @noRd
extend_register <- function(register, keys) {
  added <- new_register(keys)
  text <- function(part) if (is.null(part$text)) rep(NA_character_, length(part$number)) else part$text
  list(
    text = if (!is.null(register$text) || !is.null(added$text)) c(text(register), text(added)),
    number = c(register$number, added$number)
  )
}

#' Like `match()`. Text finds the same text, or else an id that came as the number that it spells.
#' @param keys A vector of keys.
#' @param register A register.
#' @return An integer vector.
#' @noRd
find_ids <- function(keys, register) {
  if (is.null(register$text)) {
    return(match_few(as.double(read_numbers(keys)), register$number))
  }
  found <- match_few(spell_numbers(keys), register$text)
  numbers <- replace(rep(NA_real_, length(keys)), is.na(found), read_numbers(keys[is.na(found)]))
  if (all(is.na(numbers))) {
    return(found)
  }
  alike <- which(register$number %in% numbers[!is.na(numbers)])
  if (is.character(keys)) alike <- alike[is.na(register$text[alike])]
  is_ambiguous <- register$number[alike] %in% register$number[alike][duplicated(register$number[alike])]
  if (any(is_ambiguous)) {
    abort(
      "ambiguous_ids", "The ids ", enumerate(register$text[alike[is_ambiguous]]),
      " differ as text, but another table holds them as numbers, which cannot tell them apart.",
      hint = "Read the ids of every table as text."
    )
  }
  ifelse(is.na(found), alike[match(numbers, register$number[alike])], found)
}

#' Like `match()`, but `NA` matches nothing, and a few values do not cause a long table to be hashed
#' @param values,table Vectors of one type. Text is as from `as_text()`.
#' @return An integer vector.
#' @noRd
match_few <- function(values, table) {
  wanted <- values[!is.na(values)]
  hits <- if (length(wanted) == 0L) {
    integer()
  } else if (is.character(table) && length(wanted) <= 20L) {
    call_rust("find_strings", wanted, table, threads = 1L)
  } else if (length(wanted) == 1L) {
    match(wanted, table)
  } else {
    which(table %in% wanted)
  }
  hits <- hits[!is.na(hits)]
  hits[match(values, table[hits])]
}

#' @param keys A vector of keys.
#' @return A numeric vector, with `NA` for text that is not a decimal number that a double holds.
#' @noRd
read_numbers <- function(keys) {
  if (!is.character(keys)) {
    # A fraction is known by the digits that it prints with.
    fractions <- which(keys != round(keys))
    return(if (length(fractions) == 0L) keys else replace(keys, fractions, as.double(spell_numbers(keys[fractions]))))
  }
  keys <- chartr("\uff10-\uff19", "0-9", keys)
  is_grouped <- grepl("^[0-9]{1,3}(,[0-9]{3})+$", keys, perl = TRUE)
  keys[is_grouped] <- gsub(",", "", keys[is_grouped], fixed = TRUE)
  keys[!grepl("^[-+]?[0-9]+(\\.[0-9]*)?(e[-+][0-9]+)?$", keys, perl = TRUE)] <- NA
  numbers <- as.double(keys)
  long <- which(abs(numbers) >= 2^53)
  replace(numbers, long[spell_numbers(numbers[long]) != keys[long]], NA)
}

#' @param ids,more Vectors of ids, of any class.
#' @return Both in one vector: of the class of `ids` where that can hold `more`, and else text.
#' @noRd
append_ids <- function(ids, more) {
  ids <- with_methods(ids)
  if (length(more) == 0L) {
    return(ids)
  }
  if (identical(class(ids), class(more))) {
    return(c(ids, more))
  }
  text <- spell_numbers(more)
  if (is.factor(ids)) {
    return(c(ids, factor(text)))
  }
  numbers <- read_numbers(id_keys(more, "`items`"))
  if (!is.numeric(ids) || !identical(spell_numbers(numbers), text)) {
    return(c(spell_numbers(ids), text))
  }
  is_whole <- all(numbers == round(numbers))
  if (inherits(ids, "integer64")) {
    return(if (is_whole) c(ids, numbers) else c(spell_numbers(ids), text))
  }
  c(ids, if (is_whole && all(abs(numbers) <= .Machine$integer.max)) as.integer(numbers) else numbers)
}

#' A table or a model that was read from a file does not bring bit64 along, and without it 64-bit ids are garbled
#' @param values A vector of any class.
#' @return `values`.
#' @noRd
with_methods <- function(values) {
  if (inherits(values, "integer64")) loadNamespace("bit64")
  values
}
