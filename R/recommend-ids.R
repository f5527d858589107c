# An id is the same id whatever type a table holds it in. It is compared by its key: a plain number or string.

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
  trimmed <- trimws(distinct, whitespace = "[\\h\\v]")
  trimmed[!nzchar(trimmed)] <- NA
  if (identical(trimmed, distinct)) keys else trimmed[match(keys, distinct)]
}

#' Like `match()`, also where one side is numbers and the other text
#'
#' One reader of files keeps "007" where another makes it 7, and 100000 is "1e+05" to `factor()` and "100,000" to a
#' spreadsheet.
#' @param keys,table Vectors of keys.
#' @return An integer vector.
#' @noRd
match_ids <- function(keys, table) {
  if (is.character(keys) == is.character(table)) {
    return(match(keys, table))
  }
  found <- match(spell_numbers(keys), spell_numbers(table))
  left <- which(is.na(found))
  if (length(left) == 0L) {
    return(found)
  }
  numbers <- read_numbers(keys[left])
  table_numbers <- read_numbers(table)
  is_ambiguous <- table_numbers %in% intersect(numbers, table_numbers[duplicated(table_numbers, incomparables = NA)])
  if (any(is_ambiguous)) {
    abort(
      "ambiguous_ids", "The ids ", enumerate(table[is_ambiguous]),
      " differ as text, but another table holds them as numbers, which cannot tell them apart.",
      hint = "Read the ids of every table as text."
    )
  }
  found[left] <- match(numbers, table_numbers, incomparables = NA)
  found
}

#' @param keys A vector of keys.
#' @return A numeric vector, with `NA` for text that is not a decimal number that a double holds.
#' @noRd
read_numbers <- function(keys) {
  if (!is.character(keys)) {
    return(keys)
  }
  keys <- chartr("\uff10-\uff19", "0-9", keys)
  is_grouped <- grepl("^[0-9]{1,3}(,[0-9]{3})+$", keys, perl = TRUE)
  keys[is_grouped] <- gsub(",", "", keys[is_grouped], fixed = TRUE)
  keys[!grepl("^[-+]?[0-9]+(\\.[0-9]*)?(e[-+][0-9]+)?$", keys, perl = TRUE)] <- NA
  numbers <- as.double(keys)
  replace(numbers, which(abs(numbers) >= 2^53), NA)
}

#' @param first,second Vectors of keys.
#' @return A vector of keys: numbers if all are, or else text.
#' @noRd
combine_ids <- function(first, second) {
  if (is.character(first) || is.character(second)) c(spell_numbers(first), spell_numbers(second)) else c(first, second)
}

#' A table or a model that was read from a file does not bring bit64 along, and without it 64-bit ids are garbled
#' @param values A vector of any class.
#' @return `values`.
#' @noRd
with_methods <- function(values) {
  if (inherits(values, "integer64")) loadNamespace("bit64")
  values
}
