# The constants of the centroid method, which bench/recommend-tune.R tries. The engine's `Settings` explains each.
centroid_settings <- list(
  contrast = 3.3, neighbours = 400, damping = 0.2, selectivity = 0.35, ridge = 6,
  loan = 0.7, debut = 1.15, doubt = 0.02, steering = 12,
  newcomer = list(
    matches = 25, renown = 0.15, ridge = 10, words = 0.1, keywords = 0.3, popularity = 0.4, precision = 0.08
  )
)

# The blend of readers, titles and tags before a model has learnt its own.
starting_blend <- list(weights = c(1, 0.5, 1), popularity = c(0, 0.15, 0.15))

#' How the recommender scores items
#'
#' [recommender()] has two methods. Both treat a user as a k-means centroid among the items. Use the default,
#' `"centroid"`. The `"lexicographic"` method is there for study and comparison: on the CiteULike and MovieLens data
#' it recommends worse than counting the keywords that user and item share, and far worse than the default does from
#' a history.
#'
#' @section The centroid method:
#' A user's *cluster* is the items that they liked, with the weights of their ratings. It has two centroids. Below,
#' \eqn{p} is 1 + the sum of the weights that an item's readers give it, rounded up.
#'
#' * **Among words.** A word that \eqn{f} of the \eqn{N} items have weighs \eqn{w = 1 + \ln((1 + N) / (1 + f))}, and a
#'   filler such as "the" weighs 0. Take the mean of the cluster's unit vectors, leave out the words that only seen
#'   items have, and multiply each value by \eqn{w^{2.3}} to stress rare words. An item has one cosine with this for its
#'   *title*, and one for its *tags*. As one word can dominate a short history, both are divided by
#'   \eqn{\sqrt{1 + 0.2 r / L}}, for \eqn{L} items with a mean of \eqn{r} readers, counting up to 50 for each.
#' * **Among readers.** Items weigh \eqn{p^{-0.2}}. Take the 400 users who share most with the cluster, relative to the
#'   size of their history to the power 0.35. Their weights in the centroid come from a non-negative ridge regression
#'   of the cluster on their histories, so that users who explain the same items share the credit. This is a local form
#'   of EASE (Steck, 2019). An item's *readers* term is its weight times the centroid's value, as a share of the
#'   greatest for any unseen item.
#'
#' The score is the sum of those three terms, each times \eqn{a p^b}. [recommender()] learns the three pairs of \eqn{a}
#' and \eqn{b}, the *blend*: it hides a fifth of the items of up to 2,000 users, and maximises the likelihood of finding
#' them again. With fewer than 50 users to learn from, \eqn{a} is 1, 0.5 and 1 for readers, title and tags, and \eqn{b}
#' is 0, 0.15 and 0.15. Ties go to the earlier item. Three rules follow:
#'
#' * **New items.** An item with few readers scores at least a share of the mean score of its *kin*, which are the ten
#'   items nearest to it in words. The nearest count far more, and a liked one counts as the user's best pick. The share
#'   is up to 1.15 for an item that [update()][update.rkmeans_recommender] added or that nobody has seen, but falls
#'   towards 0.7 if there are over 100 such, and to 0 as the item gains readers.
#' * **Keywords.** A keyword is worth \eqn{\ln(1 + (N - f + 0.5) / (f + 0.5))}. For an item that has the share \eqn{s}
#'   of the worth of a user's \eqn{k} keywords, the score grows by \eqn{12 s^2 / k^{1.5}} times the sum of itself and a
#'   24th of the best score.
#' * **Short lists** are filled with the items of more distant readers, which score below the rest. If no item is
#'   linked to the user at all, the score is the sum of the weights that an item's readers give it.
#'
#' A user with **keywords and no history** takes one step of k-means. The cluster is the 25 items with the greatest
#' \eqn{s p^{0.15}}, weighted by that over the root of \eqn{p}. The score adds the readers term, 0.1 times the cosines
#' and \eqn{0.3 s}, and leans towards popular items, the more so the commoner the keywords are. The readers term is
#' multiplied by the share of the cluster that has readers, and for an item with none, \eqn{s} stands in for it. The
#' rules for keywords and short lists then apply. Where nobody has a history, the score is just the worth of the shared
#' keywords.
#'
#' The constants were chosen on articles, films and games, and may change in later releases.
#'
#' @section The lexicographic method:
#' It uses keywords alone; histories only keep seen items out. Its usual description leaves several points open, and
#' this is how the package settles them.
#'
#' * **Keywords** are taken more literally: placeholders stay, and only full-width and half-width forms are folded.
#' * **Encoding.** The \eqn{V} distinct keywords of the items are numbered as first met, and a word's value \eqn{x} is
#'   its number divided by \eqn{V + 1}. A user's keyword that no item has gets 1. The numbers carry no meaning, so
#'   results depend on the order of the items.
#' * **Relevance.** \eqn{r(a, b)} counts the positions where two words have the same character, divided by the length
#'   of the shorter word.
#' * **Alignment.** Let \eqn{P} be the length of the shorter of the user's and the item's lists. For each position up
#'   to \eqn{P} in turn, if the item has the user's keyword, it is swapped into that position. Only these positions are
#'   compared, and a pair with \eqn{P = 0} is never recommended.
#' * **Distance.** With the user's words \eqn{u}, the aligned words \eqn{a} and the centroid \eqn{c}, which starts at
#'   \eqn{x(u)},
#'   \deqn{d = \frac{1}{m} \sqrt{\sum_{p=1}^{P} \frac{(x(a_p) - c_p)^2}{\max(r(u_p, a_p), 0.01)}},}{
#'   d = sqrt(sum((x(a) - c)^2 / max(r(u, a), 0.01))) / m,}
#'   where \eqn{m} is the number of equal words, or 0.01 if there are none. The score is \eqn{-d}.
#' * **Queue of clusters.** The first cluster holds all items, with every user as a centroid. Each centroid picks its
#'   cluster's `n` nearest items within `max_distance`; ties go to the greater \eqn{m}, then to the earlier item. It
#'   moves to their mean, position by position, and is queued with them as a new cluster. Once it stays put, its picks
#'   are the user's list. So later rounds can reorder or shorten a list, but never find a new item. Under `exclusive`,
#'   a user keeps from later users everything picked in the first round.
#'
#' @references
#' Manning, C. D., Raghavan, P. and Schütze, H. (2008). *Introduction to Information Retrieval*. Cambridge University
#' Press. (Weights for words, and centroids as profiles.)
#'
#' Robertson, S. and Zaragoza, H. (2009). The probabilistic relevance framework: BM25 and beyond. *Foundations and
#' Trends in Information Retrieval*, 3(4), 333--389.
#'
#' Steck, H. (2019). Embarrassingly shallow autoencoders for sparse data. *The World Wide Web Conference*, 3251--3257.
#'
#' *C#.NET Implementation of K-Means Clustering Algorithm to Produce Recommendations*. (The lexicographic method.)
#' @examples
#' items <- data.frame(
#'   item = 1:5,
#'   title = c("Linux threads posix", "Rust lists posix", "Java streams web", "web linux", "linux")
#' )
#' user <- data.frame(user = "A", keywords = "posix linux")
#' recommend(recommender(items), user, n = 3)
#' recommend(recommender(items, method = "lexicographic"), user, n = 3)
#' @name recommender-methods
NULL
