#' Measure a recommender on held-out rows
#'
#' Recommends `n` items to each user, and counts how many of them are in rows that the model was not given. It does
#' the same for the baseline that any recommender should beat: the most popular items that the user has not seen.
#'
#' @param heldout A data frame like `seen`, of rows that were kept from the model.
#' @param ... Must be empty.
#' @param users The users to judge, as in [recommend()], which is how to give them keywords. `NULL` means all of those
#'   in `heldout`.
#' @param n Whole number, or `Inf`: the length of each list.
#' @param rating_col String or `NULL`: the column of ratings in `heldout` and `seen`. It defaults to the name that the
#'   model was built with, and the tables need not have that.
#' @inheritParams recommend
#'
#' @details
#' A *hit* is a pick that is among the user's held-out items. If `heldout` has ratings, only the items that the user
#' liked are counted: those at least halfway up the model's scale, or any count that has weight (see [recommender()]).
#' Rows that the model has been given, or whose item it lacks, are skipped with a warning.
#'
#' Users with no held-out item are not judged, and a user who gets no picks scores 0. All figures understate the truth,
#' as a good pick that the user never came across is a miss. It is the comparison that matters.
#'
#' @return A data frame with a row for the model, and then one for popularity:
#' * `method` (character).
#' * `ndcg` (double): the normalised discounted cumulative gain. A hit at rank \eqn{r} gains \eqn{1 / \log_2(1 + r)},
#'   and a user's gains are divided by the most that a list of `n` could gain.
#' * `precision`, `recall` (double): a user's hits, divided by `n` and by their number of held-out items. These and
#'   `ndcg` are means over the users.
#' * `coverage` (double): the share of the items on offer that are in anyone's list.
#' * `users` (integer): how many were judged.
#' @examplesIf requireNamespace("dslabs", quietly = TRUE)
#' films <- dslabs::movielens
#' ratings <- with(films, data.frame(user = userId, item = movieId, rating, title, tags = genres))
#' ratings <- ratings[ratings$user <= 200, ]
#' films <- unique(ratings[c("item", "title", "tags")])
#' is_held <- seq_len(nrow(ratings)) %% 5 == 0
#' model <- recommender(films, ratings[!is_held, ])
#' assess_recommender(model, ratings[is_held, ])
#' @export
assess_recommender <- function(model, heldout, ..., users = NULL, n = 10, seen = NULL, exclude = NULL, among = NULL,
                               having = NULL, user_col = NULL, keywords_col = "keywords", item_col = NULL, rating_col,
                               threads = NULL) {
  check_dots_empty(...)
  if (missing(model)) abort_missing("model", "a model from `recommender()`")
  if (missing(heldout)) abort_missing("heldout", "a data frame of users and items that the model was not given")
  model <- open_recommender(model)
  named <- check_named_columns(user_col, item_col, if (missing(rating_col)) NA else rating_col)
  request <- new_request(model, n, find_offer(model, among, having, item_col))
  pairs <- keep_liked(read_later_pairs(heldout, "heldout", model, named), model$histories$scale)
  users <- read_users(model, if (is.null(users)) pairs$users else users, named, keywords_col, missing(keywords_col))
  users <- place_users(model, users, seen, exclude, named)
  wanted <- find_wanted(pairs, users, model)

  items <- length(model$items$title)
  measure <- function(method) {
    picks <- rank_items(model, users, replace(request, "method", method), threads)
    judge_picks(
      picks, wanted, if (is.finite(n)) n else request$n, items,
      offered = if (is.null(request$offered)) items else max(1L, length(request$offered))
    )
  }
  methods <- c(model$method, "popularity")
  cbind(method = methods, do.call(rbind, lapply(methods, measure)))
}

#' @param pairs What `read_pairs()` returns.
#' @param scale What `fit_rating_scale()` returns for the model.
#' @return `pairs`, without those that the user rated low.
#' @noRd
keep_liked <- function(pairs, scale) {
  if (all(is.na(pairs$rating))) {
    return(pairs)
  }
  scale <- stretch_rating_scale(scale, pairs$rating)
  place <- place_ratings(pairs$rating, scale)
  # Where the table that built the model held only high ratings, its lowest was liked too.
  is_high <- scale$floor < scale$lowest & pairs$rating >= scale$lowest
  is_liked <- is.na(place) | is_high | if (scale$are_counts) place > 0 else place >= 0.5
  list(users = pairs$users, user = pairs$user[is_liked], item = pairs$item[is_liked])
}

#' @inheritParams items_by_user
#' @return A list: the `codes` of the distinct pairs of a user and a held-out item, and each user's `count` of them.
#' @noRd
find_wanted <- function(pairs, users, model) {
  items <- length(model$items$title)
  held <- as_cells(items_by_user(pairs, users, model))
  codes <- pair_codes(held$row, held$entry, items)

  codes_seen <- function(libraries, rows) {
    present <- which(rows >= 1L & rows < length(libraries$starts))
    cells <- as_cells(libraries, rows[present])
    pair_codes(present[cells$row], cells$entry, items)
  }
  is_seen <- codes %in% c(
    codes_seen(model$histories$libraries, users$reader),
    codes_seen(users$brought$libraries, users$reader - length(model$histories$users$number))
  )
  hint <- "Build the model without the rows of `heldout`."
  if (all(is_seen)) {
    abort("data", "`heldout` has no liked item that is new to any of these users.", hint = hint)
  }
  if (any(is_seen)) {
    skipped <- count_of(sum(is_seen), "row")
    warn("seen_heldout", "Skipped ", skipped, " of `heldout` that the model was given.", hint = hint)
  }
  is_kept <- !is_seen & !duplicated(codes)
  list(codes = codes[is_kept], count = tabulate(held$row[is_kept], length(users$key)))
}

#' @param picks What `rank_items()` returns.
#' @param wanted What `find_wanted()` returns.
#' @param n,items,offered Numbers: the length of a list, and how many items the model has and has on offer.
#' @return A data frame of one row.
#' @noRd
judge_picks <- function(picks, wanted, n, items, offered) {
  user <- rep(seq_along(picks$count), picks$count)
  hits <- which(pair_codes(user, picks$item, items) %in% wanted$codes)
  count <- wanted$count[user[hits]]
  gain <- 1 / log2(1 + seq_len(items))
  judged <- sum(wanted$count > 0L)
  data.frame(
    ndcg = sum(gain[sequence(picks$count)[hits]] / cumsum(gain)[pmin(n, count)]) / judged,
    precision = length(hits) / n / judged,
    recall = sum(1 / count) / judged,
    coverage = length(unique(picks$item[wanted$count[user] > 0L])) / offered,
    users = judged
  )
}
