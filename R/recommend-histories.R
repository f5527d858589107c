# Reads tables of users and items, and keeps who has seen what.

#' @param table A data frame, as the user gave it.
#' @param name String: its argument.
#' @param items The register of the model's items.
#' @param columns A list of the names of the columns `user`, `item` and, unless it is `NULL`, `rating`.
#' @return Pairs: a list of the distinct keys of the `users`, and for each usable row its `user` (a position in
#'   `users`), its `item` (a position in the model) and its `rating`, which is `NULL` without that column.
#' @noRd
read_pairs <- function(table, name, items, columns) {
  user_column <- pull_column(table, columns$user, name, "user_col")
  item_column <- pull_column(table, columns$item, name, "item_col")
  rating <- if (!is.null(columns$rating)) read_ratings(pull_column(table, columns$rating, name, "rating_col"))
  users <- read_ids(user_column)
  ids <- read_ids(item_column)
  pairs <- list(users = users$keys, user = users$index, item = find_items(ids$keys, items, name)[ids$index])
  if (anyNA(pairs$user) || anyNA(pairs$item)) {
    usable <- which(!is.na(pairs$user) & !is.na(pairs$item))
    present <- unique(pairs$user[usable])
    pairs <- list(users = users$keys[present], user = match(pairs$user[usable], present), item = pairs$item[usable])
    rating <- rating[usable]
  }
  c(pairs, list(rating = rating))
}

#' `read_pairs()` for a table that comes after the model was built
#' @inheritParams read_pairs
#' @param model A model.
#' @param named What `check_named_columns()` returns.
#' @return Pairs.
#' @noRd
read_later_pairs <- function(table, name, model, named) {
  check_table(table, name)
  read_pairs(table, name, model$items$register, choose_columns(model, table, named$user, named$item, named$rating))
}

#' @param keys A vector of distinct keys.
#' @inheritParams read_pairs
#' @return An integer vector: each item's position in the model, or else `NA` and a warning.
#' @noRd
find_items <- function(keys, items, name) {
  item <- find_ids(keys, items)
  if (anyNA(item)) {
    warn(
      "unknown_items", "Skipped ", count_of(sum(is.na(item)), "item"), " of `", name,
      "` that the model does not have: ", enumerate(spell_numbers(keys[is.na(item)])), "."
    )
  }
  item
}

#' @return Histories with nobody in them.
#' @noRd
no_histories <- function() {
  list(users = new_register(integer()), libraries = as_lists(), rating = NULL, scale = NULL)
}

#' @param histories Histories.
#' @param pairs What `read_pairs()` returns.
#' @return Histories that also hold `pairs`, on a scale that is fitted to all ratings.
#' @noRd
add_histories <- function(histories, pairs) {
  count <- length(histories$users$number)
  reader <- find_ids(pairs$users, histories$users)
  users <- extend_register(histories$users, pairs$users[is.na(reader)])
  reader[is.na(reader)] <- count + seq_len(sum(is.na(reader)))
  merged <- merge_libraries(histories, seq_len(count), reader[pairs$user], pairs)
  scale <- fit_rating_scale(merged$rating)
  list(
    users = users, libraries = as_libraries(merged, scale, length(users$number)), rating = merged$rating, scale = scale
  )
}

#' The histories that come with a call. The model's own are neither copied nor indexed again.
#' @param histories Histories.
#' @param pairs What `read_pairs()` returns, or `NULL`.
#' @return A list: the whole `libraries` of the users in `pairs`; the model's numbers for the first of these, whose old
#'   libraries are `retired`; and a register of the others, the `newcomers`.
#' @noRd
bring_histories <- function(histories, pairs = NULL) {
  if (is.null(pairs)) {
    return(list(libraries = as_lists(), retired = integer(), newcomers = new_register(integer())))
  }
  known <- find_ids(pairs$users, histories$users)
  is_new <- is.na(known)
  retired <- unique(known[!is_new])
  reader <- replace(match(known, retired), is_new, length(retired) + seq_len(sum(is_new)))
  merged <- merge_libraries(histories, retired, reader[pairs$user], pairs)
  scale <- stretch_rating_scale(histories$scale, merged$rating)
  list(
    libraries = as_libraries(merged, scale, length(retired) + sum(is_new)), retired = retired,
    newcomers = new_register(pairs$users[is_new])
  )
}

#' @param keys A vector of users' keys.
#' @param histories Histories.
#' @param brought What `bring_histories()` returns. Its readers are numbered after the model's.
#' @return An integer vector: each user's number among the readers, or `NA`.
#' @noRd
find_readers <- function(keys, histories, brought) {
  reader <- find_ids(keys, histories$users)
  place <- match(reader, brought$retired)
  place[is.na(reader)] <- length(brought$retired) + find_ids(keys[is.na(reader)], brought$newcomers)
  ifelse(is.na(place), reader, length(histories$users$number) + place)
}

#' @inheritParams add_histories
#' @param old Integer vector: the readers whose libraries to take from `histories`. They are numbered anew, from 1.
#' @param reader Integer vector: the reader of each of `pairs`, in that numbering.
#' @return A list of `reader`, `item` and `rating`, sorted, with each pair once and with its last rating.
#' @noRd
merge_libraries <- function(histories, old, reader, pairs) {
  cells <- as_cells(histories$libraries, old)
  reader <- c(cells$row, reader)
  item <- c(cells$entry, pairs$item)
  rating <- NULL
  if (is.null(histories$rating) && is.null(pairs$rating)) {
    sorted <- order(reader, item, method = "radix")
  } else {
    or_unrated <- function(rating, rows) if (is.null(rating)) rep(NA_real_, length(rows)) else rating
    rating <- c(or_unrated(histories$rating[cells$position], cells$row), or_unrated(pairs$rating, pairs$item))
    sorted <- order(reader, item, !is.na(rating), method = "radix")
  }
  is_last <- diff(c(item[sorted], 0L)) != 0L | diff(c(reader[sorted], 0L)) != 0L

  earlier <- sorted[!is_last]
  is_overruled <- earlier > length(cells$row) & rating[earlier] != rating[sorted[which(!is_last) + 1L]]
  if (any(is_overruled, na.rm = TRUE)) {
    inform(
      "repeated_ratings", "`seen` rates some items more than once for a user. Kept the last rating of each, in place ",
      "of ", count_of(sum(is_overruled, na.rm = TRUE), "earlier one"), ". If they are counts, add them up first."
    )
  }
  kept <- sorted[is_last]
  list(reader = reader[kept], item = item[kept], rating = rating[kept])
}

#' @param merged What `merge_libraries()` returns.
#' @param scale What `fit_rating_scale()` returns.
#' @param readers Integer: their number.
#' @return Lists of each reader's items, marked with weights.
#' @noRd
as_libraries <- function(merged, scale, readers) {
  as_lists(merged$reader, merged$item, mark_ratings(merged$rating, scale, length(merged$item)), readers)
}
