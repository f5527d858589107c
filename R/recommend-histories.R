# Histories are a list of the distinct keys of the `users`, and of the distinct pairs of `reader` (a position in
# `users`) and `item` (a position in the model's items).

#' @return Histories with nobody in them.
#' @noRd
no_histories <- function() {
  list(users = integer(), reader = integer(), item = integer())
}

#' @param histories Histories.
#' @param seen A data frame, as the user gave it.
#' @param item_keys The keys of the model's items.
#' @param user_col,item_col Strings: columns of `seen`.
#' @return Histories that also hold `seen`.
#' @noRd
add_histories <- function(histories, seen, item_keys, user_col, item_col) {
  user_column <- pull_column(seen, user_col, "seen", "user_col")
  item_column <- pull_column(seen, item_col, "seen", "item_col")
  users <- read_ids(user_column)
  items <- read_ids(item_column)

  item <- match_ids(items$keys, item_keys)
  if (anyNA(item)) {
    unknown <- items$keys[is.na(item)]
    warn(
      "unknown_items", "Skipped ", count_of(length(unknown), "item"), " of `seen` that `items` does not have: ",
      enumerate(spell_numbers(unknown)), "."
    )
  }
  item <- item[items$index]
  is_usable <- !is.na(item) & !is.na(users$index)
  user <- users$index[is_usable]

  reader <- match_ids(users$keys, histories$users)
  is_new <- is.na(reader) & tabulate(user, length(reader)) > 0L
  reader[is_new] <- length(histories$users) + seq_len(sum(is_new))

  reader <- c(histories$reader, reader[user])
  item <- c(histories$item, item[is_usable])
  # Sorting brings repeats together, and keeps the order of a user's rows from mattering.
  sorted <- order(reader, item, method = "radix")
  kept <- sorted[diff(c(0L, reader[sorted])) != 0L | diff(c(0L, item[sorted])) != 0L]
  list(users = combine_ids(histories$users, users$keys[is_new]), reader = reader[kept], item = item[kept])
}
