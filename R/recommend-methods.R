#' How the recommender scores items
#'
#' [recommender()] has two methods. Both treat a user as a k-means centroid among the items. Use the default,
#' `"centroid"`. The `"lexicographic"` method is there for study and comparison: on the CiteULike and MovieLens data
#' it recommends worse than counting the keywords that user and item share, and far worse than the default does from
#' a history.
#'
#' @section The centroid method:
#' Each item is a sparse vector of length 1 in two spaces. Among *words*, a word that \eqn{f} of the \eqn{N} items
#' have weighs \eqn{(1 + \ln((1 + N) / (1 + f)))^{0.95}}. Among *readers*, a user who has seen \eqn{L} items weighs
#' \eqn{L^{-0.2}}.
#'
#' The *keyword score* \eqn{s} of an item is the sum of \eqn{\ln(1 + (N - f + 0.5) / (f + 0.5))} over the keywords
#' that it shares with the user. Where nobody has a history, that is the score. Otherwise:
#'
#' 1. **Assign.** The user's cluster is their history. Without one, it is the 15 items with the greatest \eqn{s p},
#'    weighted by that product. The prior \eqn{p} is 1 + the item's number of readers, to the power *popularity*.
#' 2. **Update.** In each space, take the cluster's mean. Write each of its values as \eqn{m w}, where \eqn{w} is the
#'    weight of the word or reader, replace it with \eqn{m^{sharpness} w^{contrast}}, and scale to length 1. This
#'    stresses what the cluster has in common and what is rare outside it. A history's centroid leaves out the words
#'    and readers that only seen items have.
#' 3. **Score.** Add the item's cosine with the centroid among readers, *words* times its cosine among words, and
#'    *keywords* times \eqn{s} as a share of the user's greatest possible \eqn{s}. The last term is divided by the
#'    square root of the length of any history. Multiply the sum by \eqn{p}. Ties go to the earlier item.
#'
#' Two rules give items that nobody has seen a fair chance with a user who has no history. The cosine among readers is
#' multiplied by the share of the cluster's weight that has readers. And for an item with none, its share of the
#' greatest possible \eqn{s} stands in for that cosine.
#'
#' | User | sharpness | contrast | words | keywords | popularity |
#' |---|---|---|---|---|---|
#' | With a history | 1.3 | 3 | 1 | 0.12 | 0.15 |
#' | With keywords only | 1.6 | 2.3 | 0.11 | 0.19 | 0.23 |
#'
#' The constants were tuned on articles from CiteULike and films from MovieLens together, and may change in later
#' releases. Where no unseen item scores above 0, the score is each item's number of readers instead.
#'
#' @section The lexicographic method:
#' It uses keywords alone; histories only keep seen items out. Its usual description leaves several points open, and
#' this is how the package settles them.
#'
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
