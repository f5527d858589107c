# Reads a table of items, and adds one to a model's.

#' @param items A data frame, as the user gave it.
#' @param columns A list of the names of the columns `id`, `title` and `tags`, and of the flag `title_words`.
#' @param optional Character vector: which of `"title"` and `"tags"` the table need not have.
#' @param method String.
#' @return A list: each distinct item's `id`, `key` and `title`; their `keywords`; and which columns were `found`.
#' @noRd
read_items <- function(items, columns, optional, method) {
  id_column <- pull_column(items, columns$id, "items", "item_col")
  pull <- function(role) {
    used <- unlist(columns[c("id", "title", "tags")])
    pull_text_columns(items, columns[[role]], "items", paste0(role, "_col"), role %in% optional, used)
  }
  titles <- lapply(pull("title"), read_titles)
  tags <- lapply(pull("tags"), read_passages)
  ids <- read_ids(id_column)
  list(
    id = unname(with_methods(id_column$values)[ids$first]), key = ids$keys,
    title = one_title_each(if (length(titles) > 0L) titles[[1L]]$text else rep(NA_character_, nrow(items)), ids),
    keywords = item_keywords(if (columns$title_words) titles, tags, ids, method),
    found = c("title", "tags")[c(length(titles), length(tags)) > 0L]
  )
}

#' @inheritParams tokenise
#' @return What `tokenise()` returns, without the tags that only say that there are none.
#' @noRd
item_keywords <- function(titles, tags, ids, method) {
  # The lexicographic method numbers the words as it meets them, so it is given every one.
  if (method == "centroid") tags <- lapply(tags, drop_placeholders)
  tokenise(titles, tags, ids, method)
}

#' @param tags What `read_passages()` returns.
#' @return The same.
#' @noRd
drop_placeholders <- function(tags) {
  nothing <- "no[ _-](?:genre|tag|keyword|categor|label|topic)\\w*(?:[ _-](?:listed|given|available|found|yet))?"
  alone <- "^\\W*(?:n/?a|nan|null|none|unknown|undefined|unspecified|untagged|uncategori[sz]ed|not available)\\W*$"
  tags$text <- gsub(paste0("(*UCP)(?i)", alone, "|\\b(?<!-)", nothing, "\\b(?!-)"), "", tags$text, perl = TRUE)
  tags
}

#' @inheritParams read_passages
#' @return What `read_passages()` returns, with one string a row.
#' @noRd
read_titles <- function(column) {
  passages <- read_passages(column)
  row <- seq_along(column$values)
  if (identical(passages$row, row)) {
    return(passages)
  }
  is_text <- !is.na(passages$text)
  parts <- split(passages$text[is_text], factor(passages$row[is_text], row))
  list(text = vapply(parts, paste, "", collapse = " ", USE.NAMES = FALSE), row = row)
}

#' Rows that repeat an id are one item, unless their titles say otherwise
#' @param title Character vector with a value for each row of `items`.
#' @param ids What `read_ids()` returns for `items`.
#' @return A character vector with a value for each item.
#' @noRd
one_title_each <- function(title, ids) {
  repeated <- unique(ids$index[duplicated(ids$index, incomparables = NA)])
  if (length(repeated) == 0L) {
    return(title[ids$first])
  }
  titled <- which(!is.na(title) & nzchar(title) & !is.na(ids$index))
  chosen <- title[titled][match(seq_along(ids$keys), ids$index[titled])]
  clashing <- unique(ids$index[titled][title[titled] != chosen[ids$index[titled]]])
  if (length(clashing) > 0L) {
    abort(
      "duplicate_ids", "`items` has duplicate ids with different titles: ",
      enumerate(spell_numbers(ids$keys[clashing])), ".",
      hint = "Give each item an id of its own."
    )
  }
  inform(
    "duplicate_ids", "Pooled the rows of ", count_of(length(repeated), "duplicate id"), " in `items`: ",
    enumerate(spell_numbers(ids$keys[repeated])), "."
  )
  chosen
}

#' New items go after the model's, and a known one takes its new title and tags in its old place
#' @param model A model.
#' @param new What `read_items()` returns.
#' @return The model, with its `items` and `keywords` changed but not its index.
#' @noRd
merge_items <- function(model, new) {
  items <- model$items
  place <- find_ids(new$key, items$register)
  is_new <- is.na(place)
  lacking <- setdiff(model$columns$found, new$found)
  if (!all(is_new) && length(lacking) > 0L) {
    abort(
      "column", "`items` has no column ", enumerate(unlist(model$columns[lacking])),
      ", which the model would lose for ", enumerate(spell_numbers(new$key[!is_new])), ".",
      hint = "Give the whole row of each item that you change."
    )
  }
  count <- length(items$title) + sum(is_new)
  place[is_new] <- length(items$title) + seq_len(sum(is_new))
  model$items <- list(
    id = append_ids(items$id, new$id[is_new]), title = replace(items$title, place, new$title),
    register = extend_register(items$register, new$key[is_new]), founding = items$founding
  )

  # Each item's row in the old lists followed by the new. Words are then numbered as first met, as in a new model.
  source <- replace(seq_len(count), place, length(items$title) + seq_along(place))
  old <- model$keywords
  words <- union(old$words, new$keywords$words)
  added <- new$keywords$lists
  cells <- as_cells(rows = source, list(
    starts = c(old$lists$starts, length(old$lists$entries) + added$starts[-1L]),
    entries = c(old$lists$entries, match(new$keywords$words, words)[added$entries + 1L] - 1L),
    marks = c(old$lists$marks, added$marks)
  ))
  used <- unique(cells$entry)
  model$keywords <- list(words = words[used], lists = as_lists(cells$row, match(cells$entry, used), cells$mark, count))
  model$columns$found <- union(model$columns$found, new$found)
  model
}
