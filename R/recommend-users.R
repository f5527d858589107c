# Reads the users of a call, and finds what is known of each.

#' @inheritParams recommend
#' @param named What `check_named_columns()` returns.
#' @param is_default Logical: whether the user left `keywords_col` alone.
#' @return A list of each distinct user's `id` and `key`, and of their `keywords` as from `tokenise()`.
#' @noRd
read_users <- function(model, users, named, keywords_col, is_default) {
  check_column_names(keywords_col, most = Inf, optional = TRUE)
  user_col <- choose_columns(model, users, named$users)$user
  id_column <- pull_ids(users, user_col, "users", "user_col")
  text <- if (is.data.frame(users)) {
    pull_text_columns(users, keywords_col, "users", "keywords_col", is_default, user_col)
  }
  ids <- read_ids(id_column)
  keywords <- tokenise(list(), lapply(text, read_passages), ids, model$method)
  list(id = unname(id_column$values[ids$first]), key = ids$keys, keywords = keywords)
}

#' @inheritParams recommend
#' @param users What `read_users()` returns.
#' @inheritParams read_users
#' @return `users`, with the histories that the call `brought`, each user's number as a `reader`, and lists of the
#'   items `excluded` for each.
#' @noRd
place_users <- function(model, users, seen = NULL, exclude = NULL, named = NULL) {
  users$brought <- bring_histories(model$histories, if (!is.null(seen)) read_later_pairs(seen, "seen", model, named))
  users$reader <- find_readers(users$key, model$histories, users$brought)
  users$excluded <- as_lists(rows = length(users$key))
  if (!is.null(exclude)) {
    named$rating <- NULL
    users$excluded <- items_by_user(read_later_pairs(exclude, "exclude", model, named), users, model)
  }
  users
}

#' @param pairs What `read_pairs()` returns.
#' @param users A list of each user's `key` and `reader`, and of the histories `brought`.
#' @param model A model.
#' @return Lists: for each of `users`, the items of `pairs`.
#' @noRd
items_by_user <- function(pairs, users, model) {
  # Two spellings of an id may meet only in the model, so whoever it knows goes by their number there.
  strangers <- which(is.na(users$reader))
  person <- replace(users$reader, strangers, -strangers)
  owner <- find_readers(pairs$users, model$histories, users$brought)
  owner[is.na(owner)] <- -strangers[find_ids(pairs$users[is.na(owner)], new_register(users$key[strangers]))]

  row <- match(owner, person)[pairs$user]
  sorted <- order(row, na.last = NA, method = "radix")
  cells <- as_cells(as_lists(row[sorted], pairs$item[sorted], rows = length(person)), match(person, person))
  as_lists(cells$row, cells$entry, rows = length(person))
}
