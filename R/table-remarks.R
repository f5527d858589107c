# What to tell users about columns that reading a file, or `scale()`, has left in a state that they did not intend.

#' @param table A table.
#' @param columns Integer vector.
#' @return A character vector such as ``"Column `a`"`` or `"Column 2"`.
#' @noRd
column_titles <- function(table, columns) {
  names <- table$names[columns] %||% character(length(columns))
  ifelse(is.na(names) | !nzchar(names), paste("Column", columns), paste0("Column `", names, "`"))
}

#' Say what is surprising about a table that is clustered all the same
#' @param table A table, which need not have its data.
#' @param numbered Integer vector from `row_number_columns()`.
#' @noRd
remark_on_columns <- function(table, numbered = row_number_columns(table)) {
  if (!is.null(table$geometry)) {
    inform(
      "geometry", "The geometry of `", table$argument, "`, in ", enumerate(table$geometry), ", is left out. ",
      "To cluster on places, add `sf::st_coordinates()` as columns."
    )
  }
  if (length(numbered) > 0L) {
    inform(
      "row_numbers", column_titles(table, numbered[[1L]]), " of `", table$argument, "` holds the row numbers, and is ",
      "clustered on like any other. Leave it out, as with `read.csv(row.names = 1)`, unless you mean that."
    )
  }
  before <- table$prescaling
  is_noise <- if (!is.null(before)) before$scale != 1 & is_rounding(before$scale, before$center)
  if (any(is_noise)) {
    warn(
      "noise", column_titles(table, which.max(is_noise)), " of `", table$argument, "` was constant but for rounding, ",
      "which `scale()` has blown up into noise.",
      hint = "Leave it out, or pass the unscaled data with `scale = TRUE`."
    )
  }
}

# What the header's empty first field becomes in read.csv(), readr and pandas.
row_name_headers <- c("X", "...1", "Unnamed: 0", "Unnamed..0")

#' @param table A table with all its rows and columns.
#' @return An integer vector or `NULL`: the columns that count the rows from 0 or 1, or else the first if it has the
#'   name and the values that saving some rows of a table leaves.
#' @noRd
row_number_columns <- function(table) {
  n <- table$height
  if (table$sparse || table$width < 2L || n < 3L) {
    return(NULL)
  }
  found <- NULL
  for (block in table$blocks) {
    # The last row rules out nearly every column.
    last <- if (is.matrix(block)) block[n, ] else block[[n]]
    if (any(last == n | last == n - 1L, na.rm = TRUE)) {
      found <- counting_columns(table)
      break
    }
  }
  if (is.null(found) && any(table$names[1L] == row_name_headers, na.rm = TRUE)) saved_row_names(table) else found
}

#' @inheritParams row_number_columns
#' @return An integer vector of the columns that count the rows from 0 or 1, or `NULL`.
#' @noRd
counting_columns <- function(table) {
  n <- table$height
  starts <- table_values(replace(table, "rows", 1L))
  ends <- table_values(replace(table, "rows", n))
  # One such column is enough to remark on, so a wide table's are not all read.
  suspects <- utils::head(which(starts %in% 0:1 & ends == starts + n - 1, useNames = FALSE), 20L)
  counts_rows <- function(values) isTRUE(all(values == values[[1L]] - 1 + seq_len(n)))
  found <- suspects[unlist(map_columns(table, counts_rows, suspects))]
  if (length(found) > 0L) found
}

#' @inheritParams row_number_columns
#' @return 1 if the first column holds distinct whole numbers, and is not the `X` of a pair of coordinates.
#' @noRd
saved_row_names <- function(table) {
  values <- table_values(table, 1L)
  if (!"Y" %in% table$names && isTRUE(all(values >= 0 & values == round(values))) && !anyDuplicated(values)) 1L
}

#' Why a column of text did not become numbers when it was read
#' @param values Any column.
#' @param title String from `column_titles()`.
#' @return A line for a message, or `NULL` if the column is not meant as numbers.
#' @noRd
explain_text <- function(values, title) {
  if (!is.character(values) && !is.factor(values)) {
    return(NULL)
  }
  text <- as.character(values)
  filled <- which(grepl("[^[:space:]]", text, useBytes = TRUE))
  if (length(filled) == 0L) {
    return(paste0("* ", title, " is empty."))
  }
  # Digits with at most a sign, a currency or a unit around them.
  is_figure <- grepl("^[^[:alpha:]]*[0-9]", text[utils::head(filled, 1000L)], useBytes = TRUE)
  if (mean(is_figure) < 0.5) {
    return(NULL)
  }
  text[!validEnc(text)] <- encodeString(text[!validEnc(text)])
  bad <- filled[is.na(suppressWarnings(as.numeric(text[filled])))]
  if (length(bad) == 0L) {
    return(paste0("* ", title, " holds numbers as text. Use `as.numeric(as.character())`."))
  }
  value <- text[[bad[[1L]]]]
  advice <- if (grepl("[0-9][;\t]", value)) {
    " Give the reader the file's `sep`, or use `read.csv2()`."
  } else if (grepl("^[-+ ]*[0-9.]*,[0-9]+ *$", value)) {
    ' If the comma is a decimal mark, read the file with `dec = ","`.'
  } else if (!grepl("[0-9]", value) || startsWith(value, "#")) {
    " If it marks a missing value, give it as `na.strings` when you read the file."
  }
  shown <- encodeString(strtrim(value, 40L), quote = '"')
  paste0("* ", title, " has ", shown, " in row ", bad[[1L]], ", which is not a number.", advice)
}

#' @param columns A list of columns.
#' @param names Character vector or `NULL`: their names.
#' @return A character vector with the lines of `explain_text()` for the first few.
#' @noRd
explain_text_columns <- function(columns, names) {
  first <- seq_len(min(length(columns), 100L))
  lines <- unlist(Map(explain_text, columns[first], column_titles(list(names = names), first)))
  is_preamble <- length(first) > 1L && sum(grepl("na.strings", lines, fixed = TRUE)) == length(first)
  c(utils::head(lines, 5L), if (is_preamble) "If the file has titles or units above its numbers, read it with `skip`.")
}
