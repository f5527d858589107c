# A list of similar items should say more of the item than of the charts, so it leans this far from popularity.
likeness_lean <- -0.1

#' Find the items most like given ones
#'
#' For "more like this" beside an item. Items are alike if the same users liked them, or if they share keywords. The
#' scores are those of a user who has seen only that item, with less regard for popularity. The lexicographic method
#' takes the item's keywords for a user's.
#'
#' @param items A vector of item ids, or a data frame of them. Ids that the model lacks are skipped, with a warning.
#' @param n Whole number, or `Inf`: the most items for each of `items`.
#' @inheritParams recommend
#' @return A data frame with `items` in the order given, and the best match of each first. `like` is the item asked
#'   about, and `item`, `rank`, `score`, `title` and `keywords` are as in [recommend()]. An item that nothing is linked
#'   to gets no rows, and a message says so.
#' @examples
#' films <- data.frame(
#'   item = 1:4,
#'   title = c("Storm at Sea", "Lost Robots", "Desert Run", "Deep Orbit"),
#'   tags = c("drama, sea", "space, comedy", "drama", "space, drama")
#' )
#' similar_items(recommender(films), c(2, 3), n = 2)
#' @export
similar_items <- function(model, items, n = 10, ..., among = NULL, having = NULL, item_col = NULL, threads = NULL) {
  check_dots_empty(...)
  if (missing(model)) abort_missing("model", "a model from `recommender()`")
  if (missing(items)) abort_missing("items", "the ids of items")
  model <- open_recommender(model)
  item_col <- check_column_names(item_col, optional = TRUE)
  request <- new_request(model, n, find_offer(model, among, having, item_col))
  asked <- read_item_ids(model, items, "items", item_col)
  count <- length(asked$item)

  own <- as_cells(model$keywords$lists, if (model$method == "lexicographic") asked$item else integer())
  words <- unique(own$entry)
  lists <- as_lists(own$row, match(own$entry, words), rows = count)
  users <- list(
    keywords = list(words = model$keywords$words[words], lists = lists),
    reader = rep(NA_integer_, count), like = asked$item, excluded = as_lists(rows = count),
    brought = bring_histories(model$histories)
  )
  if (model$method == "centroid") model$index$blend$popularity <- model$index$blend$popularity + likeness_lean
  # A single item leaves no credit for neighbours to share, so a great ridge takes their plain mean.
  picks <- rank_items(model, users, request, threads, replace(centroid_settings, "ridge", 1000))

  is_linked <- picks$count > 0L & picks$basis != "popularity"
  if (!all(is_linked)) {
    inform(
      "no_recommendations", "Nothing on offer is like ", count_of(sum(!is_linked), "item"), ": ",
      enumerate(spell_numbers(asked$id[!is_linked])), "."
    )
  }
  like <- rep(seq_len(count), picks$count)
  columns <- c(list(like = asked$id[like]), describe_picks(picks, model))
  list2DF(lapply(columns[c("like", "item", "rank", "score", "title", "keywords")], `[`, is_linked[like]))
}
