# The constants of the centroid method, as chosen by bench/recommend-tune.R. The engine's `Settings` explains each.
centroid_settings <- list(
  rarity = 0.95, selectivity = 0.2, matches = 15,
  with_history = list(sharpness = 1.3, contrast = 3, words = 1, keywords = 0.12, popularity = 0.15),
  without_history = list(sharpness = 1.6, contrast = 2.3, words = 0.11, keywords = 0.19, popularity = 0.23)
)

# A result of this many rows takes about 10 GB while it is made.
most_recommendations <- 1e8

#' Recommend items to users
#'
#' Lists the items that each user is most likely to want, from the user's keywords, history, or both. Items that a
#' user has seen are never recommended.
#'
#' @param model A model from [recommender()].
#' @param users A vector of user ids, or a data frame of ids and, optionally, keywords. Users may be new to the model.
#'   Rows with the same id pool their keywords. [recommender()] describes how ids and keywords are read.
#' @param n Whole number, or `Inf`: the most items for each user. Users times items may be up to 100 million a call.
#' @param ... Must be empty.
#' @param seen A data frame of users and the items that they have seen, or `NULL`. For this call it is added to the
#'   model's histories, as if the model had been built with both. This is how a new user brings a history.
#' @param exclusive Logical: whether to give each item to one user only, earlier users first. It makes the later
#'   users' lists much worse, and runs on one thread.
#' @param max_distance Number: the lexicographic method leaves out items farther away than this.
#' @param user_col String: the column of user ids. Give two where `users` and `seen` name it differently. `NULL` means
#'   the name that the model was built with, or else `"user"`.
#' @param keywords_col Character vector or `NULL`: the columns of keywords. `users` need not have the default.
#' @param item_col String: the column of item ids in `seen`. `NULL` means the name that the model was built with, or
#'   else `"item"`.
#' @param threads Whole number, or `NULL` for the default (see [rkmeans-package]). The result does not depend on it.
#'
#' @details
#' The centroid method lists only items that have some link to the user, so a list can be shorter than `n`. A user
#' with no such item, for instance one about whom nothing is known, gets the items that most users have seen, marked
#' `"popularity"`. If the model has no histories, or uses the lexicographic method, that user gets no rows, and a
#' message says so.
#'
#' Each call indexes the model afresh, so one call for many users is faster than a call for each.
#'
#' @return A data frame with the users in the order given, and each user's best item first:
#' * `user`, `item`: the ids, in the type that `users` and the model's `items` gave them.
#' * `rank` (integer): 1 for the best.
#' * `score` (double): higher is better. Scores are comparable within one user's list only.
#' * `title` (character): the item's title.
#' * `keywords` (character): up to five of the item's keywords that explain the pick, the user's own first.
#'   Words such as "of" and "the" are left out. It is empty where the pick rests on other users' histories alone.
#' * `basis` (character): what the list rests on: `"history"` (with any keywords), `"keywords"` or `"popularity"`.
#' * `distance` (double), for the lexicographic method only: minus the score.
#' @seealso [recommender-methods] for the scores, and `vignette("recommendations", package = "rkmeans")`.
#' @inherit recommender-methods references
#' @examples
#' articles <- data.frame(
#'   item = 1:5,
#'   title = c("Linux threads", "Rust lists", "Java streams", "A web server", "Linux basics"),
#'   tags = c("posix", "posix", "web", "linux", NA)
#' )
#' read <- data.frame(user = c("ann", "ann", "bo", "bo"), item = c(1, 2, 1, 4))
#' model <- recommender(articles, read)
#'
#' # A known user, and a stranger
#' recommend(model, c("ann", "cy"), n = 2)
#'
#' # New users, with keywords or with a history
#' recommend(model, data.frame(user = "di", keywords = "Java, web"), n = 2)
#' recommend(model, "ed", n = 2, seen = data.frame(user = "ed", item = 4))
#' @export
recommend <- function(model, users, n = 10, ..., seen = NULL, exclusive = FALSE, max_distance = Inf,
                      user_col = NULL, keywords_col = "keywords", item_col = NULL, threads = NULL) {
  check_dots_empty(...)
  if (missing(model)) abort_missing("model", "a model from `recommender()`")
  if (missing(users)) abort_missing("users", "the ids of users, or a data frame of them")
  check_recommender(model)
  request <- new_request(model, n, exclusive, max_distance)
  user_col <- check_column_names(user_col, most = 2L, optional = TRUE)
  item_col <- check_column_names(item_col, optional = TRUE)
  check_column_names(keywords_col, most = Inf, optional = TRUE)
  choose_column <- function(given, table, role) {
    if (!is.null(given)) {
      return(given)
    }
    is_absent <- function(column) length(column_positions(table, column)) == 0L
    if (is_absent(model$columns[[role]]) && !is_absent(role)) role else model$columns[[role]]
  }

  users <- read_users(users, choose_column(user_col[1L], users, "user"), keywords_col, missing(keywords_col))
  check_result_size(length(users$key), request$n)
  if (!is.null(seen)) {
    check_table(seen, "seen")
    model$histories <- add_histories(
      model$histories, seen, model$items$key,
      choose_column(user_col[length(user_col)], seen, "user"), choose_column(item_col, seen, "item")
    )
  }
  picks <- rank_items(model, users, request, threads)
  if (any(picks$count == 0L)) report_empty_lists(users$key[picks$count == 0L], request)

  user <- rep(seq_along(picks$count), picks$count)
  list2DF(c(
    list(
      user = users$id[user], rank = sequence(picks$count), item = with_methods(model$items$id)[picks$item],
      score = picks$score, title = model$items$title[picks$item], keywords = picks$keywords, basis = picks$basis[user]
    ),
    if (model$method == "lexicographic") list(distance = abs(picks$score))
  ))
}

#' @inheritParams recommend
#' @param settings A list like `centroid_settings`.
#' @return A list of the checked options, for the engine.
#' @noRd
new_request <- function(model, n, exclusive = FALSE, max_distance = Inf, settings = centroid_settings) {
  if (!is_number(n) || n < 1 || n != round(n)) abort_argument("n", "a whole number from 1 up", n)
  max_distance <- check_number(max_distance)
  if (model$method != "lexicographic" && is.finite(max_distance)) {
    abort("argument", "`max_distance` is for the lexicographic method only.", hint = "Filter on `score` instead.")
  }
  list(
    method = model$method, n = min(as.double(n), length(model$items$key)), exclusive = check_flag(exclusive),
    max_distance = max_distance, settings = settings
  )
}

#' @param users,n Numbers: of users, and of items for each.
#' @noRd
check_result_size <- function(users, n) {
  if (users * n > most_recommendations) {
    abort(
      "too_large", count_of(n, "item"), " for each of ", count_of(users, "user"), " is above the limit of ",
      count_of(most_recommendations, "row"), ".",
      hint = "Lower `n`, or pass the users in batches."
    )
  }
}

#' @inheritParams recommend
#' @param is_default Logical: whether the user left `keywords_col` alone.
#' @return A list of each distinct user's `id` and `key`, and of their `keywords` as from `tokenise()`.
#' @noRd
read_users <- function(users, user_col, keywords_col, is_default) {
  if (is.data.frame(users)) {
    id_column <- pull_column(users, user_col, "users", "user_col")
    text <- pull_text_columns(users, keywords_col, "users", "keywords_col", is_default, user_col)
  } else if (is.atomic(users) && !is.null(users) && length(dim(users)) <= 1L) {
    id_column <- list(values = users, label = "`users`")
    text <- list()
  } else {
    abort_argument("users", "a data frame or a vector of ids", users)
  }
  ids <- read_ids(id_column)
  keywords <- tokenise(list(), lapply(text, read_passages), ids)
  list(id = unname(id_column$values[ids$first]), key = ids$keys, keywords = keywords)
}

#' @inheritParams recommend
#' @param users What `read_users()` returns.
#' @param request What `new_request()` returns.
#' @return A list: each user's `count` of picks and `basis`, and each pick's `item` (a position), `score` and
#'   `keywords`.
#' @noRd
rank_items <- function(model, users, request, threads = NULL) {
  # Words that only users have are numbered after the items' words.
  position <- match(users$keywords$words, model$keywords$words)
  is_new <- is.na(position)
  position[is_new] <- length(model$keywords$words) + seq_len(sum(is_new))
  words <- c(model$keywords$words, users$keywords$words[is_new])
  call_rust(
    "rank_items",
    c(list(words = words), model$keywords[c("lengths", "entries")], model$histories[c("reader", "item")]),
    list(
      lengths = users$keywords$lengths,
      entries = position[users$keywords$entries],
      reader = match_ids(users$key, model$histories$users)
    ),
    request,
    threads = threads, task = "Recommending"
  )
}

#' @param keys The keys of the users who get no rows.
#' @inheritParams rank_items
#' @noRd
report_empty_lists <- function(keys, request) {
  cause <- if (request$method == "centroid") {
    "No unseen item is linked to their keywords or history"
  } else {
    "The lexicographic method needs their keywords, and an unseen item within `max_distance`"
  }
  inform(
    "no_recommendations", "Nothing to recommend to ", count_of(length(keys), "user"), ": ",
    enumerate(spell_numbers(keys)), ".\n", cause, if (request$exclusive) ", or earlier users took them all", "."
  )
}
