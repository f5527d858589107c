# nDCG@10 of both methods on held-out items, over all users, beside well-known baselines.
# Run: tools/with-r Rscript bench/recommend-quality.R (a few minutes). An argument such as `EASE` picks rows.

source("bench/recommend-common.R")

# Mean nDCG@10 of a baseline's picks, as `assess_recommender()` defines it. Ids are integers in these data sets.
ndcg <- function(picks, heldout) {
  discount <- 1 / log2(1:10 + 1)
  wanted <- table(heldout$user)
  hits <- merge(picks, heldout)
  sum(discount[hits$rank] / cumsum(discount)[pmin(10L, wanted[as.character(hits$user)])]) / length(wanted)
}

bm25 <- function(matrices, k1 = 1.2, b = 0.75) {
  size <- Matrix::rowSums(matrices$words)
  saturation <- (k1 + 1) / (1 + k1 * (1 - b + b * size / mean(size)))
  weights <- scale_rows(scale_columns(matrices$words, bm25_idf(matrices$words)), saturation)
  function(block) Matrix::tcrossprod(weights, matrices$interests[block, , drop = FALSE])
}

# Readers with large libraries count for less, which does much better on both data sets than the plain cosine.
item_cosine <- function(matrices) {
  items <- unit_rows(scale_columns(matrices$readers, inverse_root(Matrix::colSums(matrices$readers))))
  function(block) items %*% as.matrix(Matrix::crossprod(items, matrices$readers[, block, drop = FALSE]))
}

measure_all <- function(name) {
  data <- read_data_set(name)
  matrices <- as_matrices(data)
  baseline <- function(score) ndcg(ten_best(score, data, matrices$readers), data$heldout)
  judge <- function(model, users = data$users) ndcg_of_newcomers(model, data$heldout, users, data$seen)
  among_others <- function(users) judge(recommender(data$items, data$seen[!data$seen$user %in% users$user, ]), users)
  tenths <- split(data$users, seq_len(nrow(data$users)) %% 10L)
  model <- recommender(data$items, data$seen)
  from_history <- assess_recommender(model, data$heldout)
  # The baselines are judged by the same measure.
  stopifnot(all.equal(from_history$ndcg[[1L]], ndcg(recommend(model, data$users$user), data$heldout)))

  rows <- alist(
    "Popularity" = from_history$ndcg[[2L]],
    "Keywords only: BM25" = baseline(bm25(matrices)),
    "Keywords only: lexicographic" = judge(recommender(data$items, method = "lexicographic")),
    "Keywords only: centroid" = judge(recommender(data$items)),
    "Keywords, others' histories: centroid" = weighted.mean(vapply(tenths, among_others, 0), vapply(tenths, nrow, 0L)),
    "Own history: item cosine" = baseline(item_cosine(matrices)),
    # EASE alone is allowed its best setting on the held-out items.
    "Own history: EASE, best of four settings" = max(vapply(c(30, 100, 300, 1000), function(lambda) {
      baseline(ease(matrices, lambda))
    }, 0)),
    "Own history: centroid" = from_history$ndcg[[1L]],
    "Own history and keywords: centroid" = judge(model)
  )
  vapply(rows[grep(c(commandArgs(trailingOnly = TRUE), "")[[1L]], names(rows))], eval, 0, environment())
}

print(round(cbind(citeulike = measure_all("citeulike"), movielens = measure_all("movielens")), 4L))
