# A result of this many rows takes about 10 GB while it is made.
most_recommendations <- 1e8

#' Recommend items to users
#'
#' Lists the items that each user is most likely to want, from the user's keywords, history, or both. Items that a
#' user has seen or rated are never recommended.
#'
#' @param model A model from [recommender()].
#' @param users A vector of user ids, or a data frame of ids and, optionally, keywords. Users may be new to the model.
#'   Rows with the same id pool their keywords. [recommender()] describes how ids and keywords are read.
#'   Keywords also steer a user who has a history: one or two strongly, and a long list gently.
#' @param n Whole number, or `Inf`: the most items for each user. Users times items may be up to 100 million a call.
#' @param ... Must be empty.
#' @param seen A data frame of users and the items that they have seen, or `NULL`. For this call it is added to the
#'   model's histories, as if the model had been built with both. This is how a new user brings a history. The
#'   blend that the model has learnt stays as it is, and so does its scale of ratings, if it has one.
#' @param exclude A data frame of users and items, or `NULL`: pairs to leave out, such as what is already in a basket.
#'   Unlike `seen`, they say nothing of the user's taste.
#' @param among A vector of item ids or a data frame of them, or `NULL` for all: the items on offer.
#' @param having Character vector or `NULL`: keywords, all of which every pick must have.
#' @param exclusive Logical: whether to give each item to one user only, earlier users first. It makes the later
#'   users' lists much worse, and runs on one thread.
#' @param max_distance Number: the lexicographic method leaves out items farther away than this.
#' @param user_col String: the column of user ids. Give two where `users` and the other tables name it differently.
#'   `NULL` means the name that the model was built with, or else `"user"`.
#' @param keywords_col Character vector or `NULL`: the columns of keywords. `users` need not have the default.
#' @param item_col String: the column of item ids. `NULL` means the name that the model was built with, or else
#'   `"item"`.
#' @param rating_col String or `NULL`: the column of ratings in `seen`. It defaults to the name that the model was
#'   built with, and the table need not have that.
#' @param threads Whole number, or `NULL` for the default (see [rkmeans-package]). The result does not depend on it.
#'
#' @details
#' The centroid method lists only items that have some link to the user, so a list can be shorter than `n`. A user
#' with no such item, for instance one about whom nothing is known, gets the items that most users have seen, marked
#' `"popularity"`. If the model has no histories, or uses the lexicographic method, that user gets no rows, and a
#' message says so.
#'
#' `exclude`, `among` and `having` apply before the best `n` are chosen. A call for one user takes milliseconds, and
#' one call for many users is faster still than a call for each.
#'
#' @return A data frame with the users in the order given, and each user's best item first:
#' * `user`, `item`: the ids, in the type that `users` and the model's `items` gave them.
#' * `rank` (integer): 1 for the best.
#' * `score` (double): higher is better. Scores are comparable within one user's list only.
#' * `title` (character): the item's title.
#' * `keywords` (character): up to five of the item's keywords that explain the pick, the user's own first.
#'   Words such as "of" and "the" are left out. It is empty where the pick rests on other users' histories alone.
#' * `basis` (character): what the list rests on: `"history"` (with any keywords), `"keywords"` or `"popularity"`.
#' * `because`, for the centroid method only: the id of the seen item that did most for the pick, or `NA` where the
#'   history played no part.
#' * `distance` (double), for the lexicographic method only: minus the score.
#' @seealso [similar_items()], [recommender-methods] for the scores, and
#'   `vignette("recommendations", package = "rkmeans")`.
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
#'
#' # Only what is in stock, and is about Linux
#' recommend(model, "ann", among = 3:5, having = "linux")
#' @export
recommend <- function(model, users, n = 10, ..., seen = NULL, exclude = NULL, among = NULL, having = NULL,
                      exclusive = FALSE, max_distance = Inf, user_col = NULL, keywords_col = "keywords",
                      item_col = NULL, rating_col, threads = NULL) {
  check_dots_empty(...)
  if (missing(model)) abort_missing("model", "a model from `recommender()`")
  if (missing(users)) abort_missing("users", "the ids of users, or a data frame of them")
  model <- open_recommender(model)
  named <- check_named_columns(user_col, item_col, if (missing(rating_col)) NA else rating_col)
  request <- new_request(model, n, find_offer(model, among, having, item_col), exclusive, max_distance)
  users <- read_users(model, users, named, keywords_col, missing(keywords_col))
  users <- place_users(model, users, seen, exclude, named)
  picks <- rank_items(model, users, request, threads)
  if (any(picks$count == 0L)) report_empty_lists(users$key[picks$count == 0L], request)

  user <- rep(seq_along(picks$count), picks$count)
  list2DF(c(
    list(user = users$id[user]), describe_picks(picks, model), list(basis = picks$basis[user]),
    switch(model$method,
      centroid = list(because = model$items$id[picks$because]),
      lexicographic = list(distance = abs(picks$score))
    )
  ))
}

#' @param picks What `rank_items()` returns.
#' @param model A model.
#' @return A list of the columns that every table of picks has.
#' @noRd
describe_picks <- function(picks, model) {
  list(
    rank = sequence(picks$count), item = with_methods(model$items$id)[picks$item], score = picks$score,
    title = model$items$title[picks$item], keywords = picks$keywords
  )
}

#' @inheritParams recommend
#' @param offered What `find_offer()` returns.
#' @return A list of the checked options, for the engine.
#' @noRd
new_request <- function(model, n, offered = NULL, exclusive = FALSE, max_distance = Inf) {
  if (!is_number(n) || n < 1 || n != round(n)) abort_argument("n", "a whole number from 1 up", n)
  max_distance <- check_number(max_distance)
  if (model$method != "lexicographic" && is.finite(max_distance)) {
    abort("argument", "`max_distance` is for the lexicographic method only.", hint = "Filter on `score` instead.")
  }
  most <- if (is.null(offered)) length(model$items$title) else max(1L, length(offered))
  list(
    method = model$method, n = min(as.double(n), most), offered = offered, exclusive = check_flag(exclusive),
    max_distance = max_distance
  )
}

#' @inheritParams recommend
#' @return An integer vector: the positions of the items that may be picked. `NULL` stands for all.
#' @noRd
find_offer <- function(model, among, having, item_col) {
  offered <- if (!is.null(among)) unique(read_item_ids(model, among, "among", item_col)$item)
  if (is.null(having)) {
    return(offered)
  }
  if (is.data.frame(having) || !(is.atomic(having) || is.list(having))) abort_argument("having", "keywords", having)
  passages <- read_passages(list(values = having, label = "`having`"))
  words <- tokenise(list(), list(passages), list(keys = 1L, index = rep(1L, length(having))), model$method)$words
  if (length(words) == 0L) {
    return(offered)
  }
  word <- match_few(words, model$keywords$words)
  if (anyNA(word)) {
    inform("unknown_keywords", "No item has ", enumerate(words[is.na(word)]), ", which `having` asks for.")
    return(integer())
  }
  holders <- if (model$method == "centroid") {
    as_cells(model$index$words$postings, word)$entry
  } else {
    findInterval(which(model$keywords$lists$entries %in% (word - 1L)) - 1L, model$keywords$lists$starts)
  }
  matching <- which(tabulate(holders) == length(word))
  if (is.null(offered)) matching else intersect(offered, matching)
}

#' @inheritParams recommend
#' @param ids A vector of item ids or a data frame of them, as the user gave it.
#' @param name String: its argument.
#' @return A list of the distinct ids that the model has: each `id` as given, and its position, `item`.
#' @noRd
read_item_ids <- function(model, ids, name, item_col) {
  default <- c(first_present(ids, c(model$columns$id, model$columns$item, "item")), model$columns$id)[[1L]]
  column <- pull_ids(ids, if (is.null(item_col)) default else item_col, name, "item_col")
  read <- read_ids(column)
  item <- find_items(read$keys, model$items$register, name)
  list(id = unname(with_methods(column$values)[read$first[!is.na(item)]]), item = item[!is.na(item)])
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
#' @param users What `place_users()` returns. It may also have `like`: for each, an item that stands for a history.
#' @param request What `new_request()` returns.
#' @param settings A list like `centroid_settings`.
#' @return A list: each user's `count` of picks and `basis`, and each pick's `score`, `keywords`, `item` and `because`,
#'   of which the last two are positions.
#' @noRd
rank_items <- function(model, users, request, threads = NULL, settings = centroid_settings) {
  check_result_size(length(users$reader), request$n)
  parts <- engine_parts(model, settings)
  # Words that only users have are numbered after the items' words.
  position <- match_few(users$keywords$words, parts$words)
  is_new <- is.na(position)
  position[is_new] <- length(parts$words) + seq_len(sum(is_new))
  if (request$method == "lexicographic") parts$words <- c(parts$words, users$keywords$words[is_new])
  keywords <- users$keywords$lists
  keywords$entries <- position[keywords$entries + 1L] - 1L
  call_rust(
    "rank_items", parts,
    list(
      keywords = keywords, reader = users$reader, like = as.integer(users$like), excluded = users$excluded,
      brought = users$brought$libraries, retired = users$brought$retired
    ),
    request,
    threads = threads, task = "Recommending"
  )
}

#' @param keys The keys of the users who get no rows.
#' @inheritParams rank_items
#' @noRd
report_empty_lists <- function(keys, request) {
  cause <- if (!is.null(request$offered)) {
    "No unseen item that `among` and `having` allow suits them"
  } else if (request$method == "centroid") {
    "No unseen item is linked to their keywords or history"
  } else {
    "The lexicographic method needs their keywords, and an unseen item within `max_distance`"
  }
  inform(
    "no_recommendations", "Nothing to recommend to ", count_of(length(keys), "user"), ": ",
    enumerate(spell_numbers(keys)), ".\n", cause, if (request$exclusive) ", or earlier users took them all", "."
  )
}
