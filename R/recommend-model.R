# The layout of a model that this release writes. A release that changes it must still read the earlier ones.
recommender_format <- 1L

#' Build a recommender from a table of items
#'
#' Reads the items' keywords, and optionally who has seen what, into a model for [recommend()].
#'
#' @param items A data frame with a row for each item: its id, and its title, its tags or both.
#' @param seen A data frame with a row for each item that a user has seen (or read, bought or liked), or `NULL`.
#' @param method String: `"centroid"`, or `"lexicographic"`, which recommends much worse. See [recommender-methods].
#' @param ... Must be empty.
#' @param item_col String: the column of item ids. Give two where `items` and `seen` name it differently.
#' @param title_col String or `NULL`: the column of titles. The table need not have the default.
#' @param tags_col Character vector or `NULL`: the columns of tags. The table need not have the default.
#' @param user_col String: the column of user ids in `seen`.
#'
#' @section Keywords:
#' Text is lower-cased and split at white space. Tags and users' keywords are also split at commas, semicolons and
#' bars, and may be a list column. Punctuation is stripped from both ends of each piece, except a closing `+` or `#`:
#' `"C++ and (C#): POSIX-threads, .NET!"` gives `c++`, `and`, `c#`, `posix-threads` and `net`. An item's keywords are
#' those of its title and then those of its tags, each once. Missing and empty text has none.
#'
#' A tag of several words gives several keywords; join them with hyphens to keep them together. Any script works, but
#' text without spaces, such as Chinese, must be cut into words first. Accents count, and words are not stemmed.
#' Strings must be UTF-8, or marked as Latin-1 (see [Encoding()]).
#'
#' @section Ids:
#' Ids may be numbers, text, factors, dates or 64-bit integers, and the type may differ from table to table: `7`,
#' `"7"` and `factor(7)` are one id, and the number 7 also finds `"007"`. White space around an id is ignored.
#'
#' * Rows without an id are skipped, with a warning. So are rows of `seen` whose item is not in `items`.
#' * Rows of `items` with the same id pool their tags, with a message. It is an error if their titles differ.
#' * Repeated rows of `seen` count once.
#'
#' @return A list of class `"rkmeans_recommender"`. It is plain data, which [saveRDS()] keeps and later releases of
#'   the package can read. It holds the ids, titles, keywords and histories; weights are worked out by [recommend()].
#' @seealso [recommend()], [recommender-methods] and `vignette("recommendations", package = "rkmeans")`.
#' @inherit recommender-methods references
#' @examples
#' articles <- data.frame(
#'   item = 1:4,
#'   title = c("Threads in Linux", "Linked lists in Rust", "Java streams", "A web server in Rust"),
#'   tags = c("posix, c", "memory", "web; functional", "linux|threads")
#' )
#' read <- data.frame(user = c("ann", "ann", "bo"), item = c(1, 4, 2))
#' model <- recommender(articles, read)
#' model
#' recommend(model, "bo", n = 2)
#'
#' # Other column names
#' films <- data.frame(
#'   id = c("a", "b"), name = c("Storm at Sea", "Desert Storm"), genres = c("Drama", "War|Drama")
#' )
#' recommender(films, item_col = "id", title_col = "name", tags_col = "genres")
#' @export
recommender <- function(items, seen = NULL, method = c("centroid", "lexicographic"), ...,
                        item_col = "item", title_col = "title", tags_col = "tags", user_col = "user") {
  check_dots_empty(...)
  if (missing(items)) abort_missing("items", "a data frame with a row for each item")
  check_table(items, "items")
  if (!is.null(seen)) check_table(seen, "seen")
  method <- check_choice(method, c("centroid", "lexicographic"))
  item_col <- rep_len(check_column_names(item_col, most = 2L), 2L)
  user_col <- check_column_names(user_col)
  check_column_names(title_col, optional = TRUE)
  check_column_names(tags_col, most = Inf, optional = TRUE)

  id_column <- pull_column(items, item_col[[1L]], "items", "item_col")
  used <- c(item_col[[1L]], title_col, tags_col)
  titles <- lapply(pull_text_columns(items, title_col, "items", "title_col", missing(title_col), used), read_titles)
  tags <- lapply(pull_text_columns(items, tags_col, "items", "tags_col", missing(tags_col), used), read_passages)
  ids <- read_ids(id_column)
  if (length(ids$keys) == 0L) abort("data", "`items` has no items.")
  title <- one_title_each(if (length(titles) > 0L) titles[[1L]]$text else rep(NA_character_, nrow(items)), ids)

  keywords <- tokenise(titles, tags, ids)
  if (length(keywords$words) == 0L && (is.null(seen) || method == "lexicographic")) {
    abort("data", "No item has a keyword.", hint = "Name the columns of text with `title_col` and `tags_col`.")
  }
  histories <- no_histories()
  if (!is.null(seen)) histories <- add_histories(histories, seen, ids$keys, user_col, item_col[[2L]])
  structure(
    list(
      format_version = recommender_format,
      method = method,
      items = list(id = unname(id_column$values[ids$first]), key = ids$keys, title = title),
      keywords = keywords,
      histories = histories,
      columns = list(user = user_col, item = item_col[[2L]])
    ),
    class = "rkmeans_recommender"
  )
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

#' @param model Any object.
#' @noRd
check_recommender <- function(model) {
  if (!inherits(model, "rkmeans_recommender")) abort_argument("model", "the result of `recommender()`", model)
  if (!is_number(model$format_version) || model$format_version != recommender_format) {
    abort(
      "format", "`model` is in format ", describe(model$format_version), ", but this release of rkmeans reads format ",
      recommender_format, ".",
      hint = "Update rkmeans, or build the model again with `recommender()`."
    )
  }
}

#' @param x A model.
#' @rdname recommender
#' @export
print.rkmeans_recommender <- function(x, ...) {
  check_recommender(x)
  histories <- x$histories
  writeLines(c(
    paste0("Recommender (", x$method, " method)"),
    paste0("  ", count_of(length(x$items$key), "item"), " with ", count_of(length(x$keywords$words), "keyword")),
    if (length(histories$item) == 0L) {
      "  No histories"
    } else {
      paste0(
        "  Histories of ", count_of(length(histories$users), "user"), ", with ",
        count_of(length(histories$item), "seen item"), " in all"
      )
    }
  ))
  invisible(x)
}
