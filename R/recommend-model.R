#' Build a recommender from a table of items
#'
#' Reads the items' keywords, and optionally who has seen what, into a model for [recommend()] and [similar_items()].
#' From the histories it also learns how far to trust readers, titles, tags and popularity in this catalogue. It draws
#' no random numbers.
#'
#' @param items A data frame with a row for each item: its id, and its title, its tags or both.
#' @param seen A data frame with a row for each item that a user has seen (or read, bought or rated), or `NULL`.
#' @param method String: `"centroid"`, or `"lexicographic"`, which recommends much worse. See [recommender-methods].
#' @param ... Must be empty.
#' @param item_col String: the column of item ids. Give two where `items` and `seen` name it differently.
#' @param title_col String or `NULL`: the column of titles. The table need not have the default.
#' @param tags_col Character vector or `NULL`: the columns of tags. The table need not have the default.
#' @param user_col String: the column of user ids in `seen`.
#' @param rating_col String or `NULL`: the column of ratings or counts in `seen`. The table need not have the default.
#' @param title_words Logical: whether the words of titles are keywords. With `FALSE`, titles are for display alone.
#' @param threads Whole number, or `NULL` for the default (see [rkmeans-package]). The result does not depend on it.
#'
#' @section Ratings:
#' A rated item is never recommended to its rater, and pulls the user's centroid by a weight from 0 to 1. Without
#' ratings every row has weight 1. The scale is read from the whole column:
#'
#' | The column holds | Such as | No weight up to | From there to the top, weight grows |
#' |---|---|---|---|
#' | Ratings | 1 to 5, -1 and 1, 0 to 100, `FALSE` and `TRUE` | the lowest | as the square |
#' | High ratings only | 4 and 5 | half of the highest | as the square |
#' | Counts | plays, minutes | the lowest | as the root of the logarithm |
#' | Counts, of which over a fifth are the lowest | purchases, mostly 1 | 0 | as the root of the logarithm |
#' | One value | | | all have weight 1 |
#'
#' Counts are three or more distinct values, none negative, whose highest is at least three times the lowest, and whose
#' median lies in the lowest fifth of their range. A table of under 50 rows holds counts only if one is above 10, and
#' its lowest never has weight. Print the model to see which was found. A missing rating gets the mean weight. Numbers
#' may be stored as text, and an ordered factor of words counts its levels.
#'
#' @section Keywords:
#' Text is lower-cased, folded to Unicode's plain forms (NFKC) and split at white space. Tags and users' keywords are
#' also split at commas, semicolons and bars, and may be a list column.
#' Punctuation is stripped from both ends of each piece, except a closing `+` or `#`:
#' `"C++ and (C#): POSIX-threads, .NET!"` gives `c++`, `and`, `c#`, `posix-threads` and `net`. An item's keywords are
#' those of its title and then those of its tags, each once. Missing and empty text has none. Nor has a placeholder:
#' `"(no genres listed)"` and the like, or a cell of tags that holds only a word such as `"none"`, `"N/A"` or
#' `"unknown"`.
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
#' * Repeated rows of `seen` count once, with the last rating that they give.
#'
#' @return A list of class `"rkmeans_recommender"`. It is plain data, which [base::saveRDS()] keeps and later releases
#'   of the package can read. It holds the ids, titles, keywords and histories, and an index of them.
#' @seealso [recommend()], [assess_recommender()], [update()][update.rkmeans_recommender], [recommender-methods] and
#'   `vignette("recommendations", package = "rkmeans")`.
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
#' recommender(films, item_col = "id", title_col = "name", tags_col = "genres", title_words = FALSE)
#' @export
recommender <- function(items, seen = NULL, method = c("centroid", "lexicographic"), ...,
                        item_col = "item", title_col = "title", tags_col = "tags", user_col = "user",
                        rating_col = "rating", title_words = TRUE, threads = NULL) {
  check_dots_empty(...)
  if (missing(items)) abort_missing("items", "a data frame with a row for each item")
  check_table(items, "items")
  if (!is.null(seen)) check_table(seen, "seen")
  method <- check_choice(method, c("centroid", "lexicographic"))
  item_col <- rep_len(check_column_names(item_col, most = 2L), 2L)
  columns <- list(
    user = check_column_names(user_col), item = item_col[[2L]],
    rating = check_column_names(rating_col, optional = TRUE),
    id = item_col[[1L]], title = check_column_names(title_col, optional = TRUE),
    tags = check_column_names(tags_col, most = Inf, optional = TRUE), found = character(),
    title_words = check_flag(title_words)
  )

  read <- read_items(items, columns, c("title", "tags")[c(missing(title_col), missing(tags_col))], method)
  if (length(read$key) == 0L) abort("data", "`items` has no items.")
  if (length(read$keywords$words) == 0L && (is.null(seen) || method == "lexicographic")) {
    abort("data", "No item has a keyword.", hint = "Name the columns of text with `title_col` and `tags_col`.")
  }
  columns$found <- read$found
  items <- list(id = read$id, title = read$title, register = new_register(read$key), founding = length(read$key))
  histories <- no_histories()
  if (!is.null(seen)) {
    if (missing(rating_col)) rating_col <- first_present(seen, rating_col)
    present <- replace(columns, "rating", list(rating_col))
    histories <- add_histories(histories, read_pairs(seen, "seen", items$register, present))
  }
  new_recommender(method, items, read$keywords, histories, columns, threads = threads)
}

#' Add items and histories to a recommender
#'
#' Gives the model that [recommender()] would build from the old tables and the new together, without needing the old.
#' In one way it does better: it knows that the added items are new, where a fresh build cannot tell them from any
#' number of old ones that nobody wanted. A new item is offered to those who like the items that share its words.
#'
#' @param object A model from [recommender()].
#' @param items A data frame of items, or `NULL`. For an id that the model has, the title and tags are replaced, and
#'   its readers stay.
#' @param seen A data frame of users and items, or `NULL`. A new rating of an item replaces the user's old one.
#' @param item_col,title_col,tags_col,user_col,rating_col As in [recommender()]. Each defaults to the name that the
#'   model was built with, or else to the usual name.
#' @inheritParams recommender
#'
#' @details
#' An update indexes all histories and learns the blend again, so gather changes into batches. Until then,
#' `recommend(seen = )` takes a user's latest rows at no such cost. To withdraw items, use `recommend(among = )`.
#'
#' A model that an earlier release saved is converted on its first use in a session. `update(model)` returns the
#' converted model, for you to save.
#' @return A model. `object` is unchanged.
#' @examples
#' films <- data.frame(item = 1:3, title = c("Storm at Sea", "Lost Robots", "Desert Run"))
#' model <- recommender(films, data.frame(user = "ann", item = 2))
#' model <- update(
#'   model,
#'   items = data.frame(item = 4, title = "Lost Robots II"), seen = data.frame(user = "bo", item = 1)
#' )
#' recommend(model, "ann")
#' @importFrom stats update
#' @export
update.rkmeans_recommender <- function(object, items = NULL, seen = NULL, ..., item_col = NULL, title_col, tags_col,
                                       user_col = NULL, rating_col, threads = NULL) {
  check_dots_empty(...)
  model <- open_recommender(object)
  if (is.null(items) && is.null(seen)) {
    return(model)
  }
  item_col <- check_column_names(item_col, most = 2L, optional = TRUE)
  if (!is.null(items)) {
    check_table(items, "items")
    columns <- model$columns
    usual <- function(role, default = role) {
      is_renamed <- !is.null(columns[[role]]) && is.null(first_present(items, columns[[role]]))
      if (is_renamed && !is.null(first_present(items, default))) default else columns[[role]]
    }
    columns[c("id", "title", "tags")] <- list(
      if (is.null(item_col)) usual("id", "item") else item_col[[1L]],
      if (missing(title_col)) usual("title") else check_column_names(title_col, optional = TRUE),
      if (missing(tags_col)) usual("tags") else check_column_names(tags_col, most = Inf, optional = TRUE)
    )
    optional <- c("title", "tags")[c(missing(title_col), missing(tags_col))]
    model <- merge_items(model, read_items(items, columns, optional, model$method))
  }
  if (!is.null(seen)) {
    named <- check_named_columns(user_col, item_col[length(item_col)], if (missing(rating_col)) NA else rating_col)
    model$histories <- add_histories(model$histories, read_later_pairs(seen, "seen", model, named))
  }
  word_index <- if (is.null(items)) model$index$words
  new_recommender(model$method, model$items, model$keywords, model$histories, model$columns, word_index, threads)
}

#' @param x A model.
#' @rdname recommender
#' @export
print.rkmeans_recommender <- function(x, ...) {
  model <- open_recommender(x)
  rows <- length(model$histories$libraries$entries)
  words <- length(model$keywords$words)
  scale <- model$histories$scale
  writeLines(c(
    paste0("Recommender (", model$method, " method)"),
    paste0("  ", count_of(length(model$items$title), "item"), " with ", count_of(words, "keyword")),
    if (rows == 0L) {
      "  No histories"
    } else {
      paste0(
        "  Histories of ", count_of(length(model$histories$users$number), "user"), ", with ",
        count_of(rows, "seen item"), " in all"
      )
    },
    if (!is.null(scale) && scale$lowest < scale$top) {
      paste0(
        if (scale$are_counts) "  Counts" else "  Ratings", " from ", format(scale$lowest), " to ", format(scale$top),
        ", with weight above ", format(scale$floor)
      )
    }
  ))
  invisible(x)
}
