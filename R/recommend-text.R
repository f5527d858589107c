# Turns columns of text into lists of keywords.

#' Text is UTF-8 unless marked as Latin-1, so that the C locale of many servers reads it as others do
#' @param values A vector of any class.
#' @param label String: what to call it in messages.
#' @param rows Integer vector: the row of each value.
#' @return A plain character vector in UTF-8.
#' @noRd
as_text <- function(values, label, rows = seq_along(values)) {
  text <- spell_numbers(values)
  is_latin1 <- Encoding(text) == "latin1"
  text[is_latin1] <- enc2utf8(text[is_latin1])
  is_valid <- validUTF8(text)
  if (!all(is_valid)) {
    abort(
      "encoding", label, " is not valid UTF-8 in ", name_rows(unique(rows[!is_valid])), ".",
      hint = "Give the file's encoding when you read it, as in `read.csv(file, encoding = \"latin1\")`."
    )
  }
  # Marking a string copies it, which is slow enough to spare those in ASCII.
  needs_mark <- grepl("[^[:ascii:]]", text, perl = TRUE, useBytes = TRUE)
  if (any(needs_mark)) Encoding(text[needs_mark]) <- "UTF-8"
  text
}

#' Like `as.character()`, but whole numbers keep all their digits
#' @param values A vector of any class.
#' @return A plain character vector.
#' @noRd
spell_numbers <- function(values) {
  if (is.double(values) && is.numeric(values) && !inherits(values, "integer64")) {
    values <- as.vector(unclass(values))
    text <- sprintf("%.*g", ifelse(is.finite(values) & values == round(values), 17L, 15L), values)
    return(replace(text, is.na(values), NA))
  }
  as.vector(as.character(with_methods(values)))
}

#' @param column A list of `values` and `label`, as from `pull_column()`. The values may be a list.
#' @return A list: the column's `text`, and the `row` of each string.
#' @noRd
read_passages <- function(column) {
  values <- column$values
  row <- seq_along(values)
  if (is.list(values) && !inherits(values, "POSIXlt")) {
    cells <- unclass(values)
    is_other <- !vapply(cells, is.character, NA)
    cells[is_other] <- lapply(cells[is_other], function(cell) rapply(list(cell), spell_numbers, how = "unlist"))
    row <- rep(row, lengths(cells))
    values <- unlist(cells, use.names = FALSE)
  }
  list(text = as_text(values, column$label, row), row = row)
}

#' @param titles,tags Lists of what `read_passages()` returns.
#' @param ids What `read_ids()` returns for the same table. Rows of one id pool their text.
#' @param method String: the model's method.
#' @return A list: the distinct `words`, as first met, and the `lists` of each id's words.
#' @noRd
tokenise <- function(titles, tags, ids, method) {
  gather <- function(passages, part) unlist(lapply(passages, `[[`, part))
  text <- as.character(gather(c(titles, tags), "text"))
  owner <- ids$index[gather(c(titles, tags), "row")]
  owner[is.na(text)] <- NA
  kept <- order(owner, na.last = NA, method = "radix")
  is_title <- kept <= length(gather(titles, "row"))
  call_rust(
    "tokenise", text[kept], owner[kept], is_title, length(ids$keys), method == "lexicographic",
    threads = 1L, task = "Reading keywords"
  )
}
