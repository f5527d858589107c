# nDCG@10 of both methods on held-out items, over all users, beside four well-known baselines.
# Run: tools/with-r Rscript bench/recommend-quality.R (a minute or two)

source("bench/recommend-common.R")

popularity <- function(matrices) {
  audience <- Matrix::rowSums(matrices$readers)
  function(block) matrix(audience, length(audience), length(block))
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

# Steck (2019), "Embarrassingly shallow autoencoders for sparse data". With X users by items, the weights are
# I - P / diag(P), where P = (X'X + lambda I)^-1. By the Woodbury identity, lambda P = I - X'(XX' + lambda I)^-1 X,
# which needs only an inverse of users by users.
ease <- function(matrices, lambda) {
  readers <- matrices$readers
  inverse <- chol2inv(chol(as.matrix(Matrix::crossprod(readers)) + diag(lambda, ncol(readers))))
  solved <- as.matrix(readers %*% inverse)
  diagonal <- 1 - Matrix::rowSums(readers * solved)
  function(block) as.matrix(readers[, block, drop = FALSE]) - lambda * solved[, block, drop = FALSE] / diagonal
}

measure_all <- function(name) {
  data <- read_data_set(name)
  matrices <- as_matrices(data)
  judge <- function(picks) ndcg(picks, data$heldout)
  baseline <- function(score) judge(ten_best(score, data, matrices$readers))
  # These users' histories are kept from the model, and serve only to strike seen items from their lists.
  newcomers <- function(model, users) {
    ten_unseen(function(n) recommend(model, users, n), data$seen[data$seen$user %in% users$user, ])
  }
  among_others <- function(users) {
    newcomers(recommender(data$items, data$seen[!data$seen$user %in% users$user, ]), users)
  }
  tenths <- split(data$users, seq_len(nrow(data$users)) %% 10L)
  model <- recommender(data$items, data$seen)

  c(
    "Popularity" = baseline(popularity(matrices)),
    "Keywords only: BM25" = baseline(bm25(matrices)),
    "Keywords only: lexicographic" = judge(recommend(recommender(data$items, data$seen, "lexicographic"), data$users)),
    "Keywords only: centroid" = judge(newcomers(recommender(data$items), data$users)),
    "Keywords, others' histories: centroid" = judge(do.call(rbind, lapply(tenths, among_others))),
    "Own history: item cosine" = baseline(item_cosine(matrices)),
    # EASE alone is allowed its best setting on the held-out items.
    "Own history: EASE, best of four settings" = max(vapply(c(30, 100, 300, 1000), function(lambda) {
      baseline(ease(matrices, lambda))
    }, 0)),
    "Own history: centroid" = judge(recommend(model, data$users$user)),
    "Own history and keywords: centroid" = judge(recommend(model, data$users))
  )
}

print(round(sapply(c("citeulike", "movielens"), measure_all), 4L))
