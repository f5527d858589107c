# Data and measures that the recommender's benchmarks share.

library(rkmeans)

# The tables `items`, `users`, `seen` and `heldout` of a data set under RKMEANS_DATA.
read_data_set <- function(name) {
  folder <- file.path(Sys.getenv("RKMEANS_DATA"), name)
  if (!dir.exists(folder)) stop("Set RKMEANS_DATA to the folder that holds ", name, "/.", call. = FALSE)
  read_table <- function(table) read.csv(file.path(folder, paste0(table, ".csv.gz")), encoding = "UTF-8")
  sapply(c("items", "users", "seen", "heldout"), read_table, simplify = FALSE)
}

# Mean nDCG@10 of the model.
ndcg_of_model <- function(...) assess_recommender(...)$ndcg[[1L]]

# Mean nDCG@10 of `users` when the model is built without their histories, which only strike items from their lists.
ndcg_of_newcomers <- function(model, heldout, users, seen) {
  ndcg_of_model(model, heldout, users = users, exclude = seen[seen$user %in% users$user, ])
}

# Sparse 0/1 matrices: items by `words`, users by words (`interests`), and items by users (`readers`).
as_matrices <- function(data) {
  split_words <- function(text) {
    pieces <- strsplit(tolower(text), "\\s+", perl = TRUE)
    word <- gsub("^[^\\p{L}\\p{N}]+|[^\\p{L}\\p{N}+#]+$", "", unlist(pieces), perl = TRUE)
    list(row = rep(seq_along(text), lengths(pieces))[nzchar(word)], word = word[nzchar(word)])
  }
  pattern <- function(i, j, dims) Matrix::sparseMatrix(i[!is.na(j)], j[!is.na(j)], dims = dims) * 1
  items <- split_words(paste(data$items$title, chartr(",;|", "   ", data$items$tags)))
  users <- split_words(chartr(",;|", "   ", data$users$keywords))
  vocabulary <- unique(items$word)
  list(
    words = pattern(items$row, match(items$word, vocabulary), c(nrow(data$items), length(vocabulary))),
    interests = pattern(users$row, match(users$word, vocabulary), c(nrow(data$users), length(vocabulary))),
    readers = pattern(
      match(data$seen$item, data$items$item), match(data$seen$user, data$users$user),
      c(nrow(data$items), nrow(data$users))
    )
  )
}

# Each user's ten best unseen items, where `score(block)` gives items by users for a block of users.
ten_best <- function(score, data, readers, block_size = 128L) {
  users <- seq_len(ncol(readers))
  best <- lapply(split(users, (users - 1L) %/% block_size), function(block) {
    scores <- as.matrix(score(block))
    scores[Matrix::which(readers[, block, drop = FALSE] != 0)] <- -Inf
    vapply(seq_along(block), function(user) {
      column <- scores[, user]
      # The tenth best of a sample is a bar that leaves few items to sort.
      leaders <- which(column >= sort.int(column[1:1000], partial = 991L)[[991L]])
      leaders[order(-column[leaders], method = "radix")[1:10]]
    }, integer(10L))
  })
  data.frame(user = rep(data$users$user, each = 10L), rank = 1:10, item = data$items$item[unlist(best)])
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

scale_rows <- function(x, by) Matrix::Diagonal(x = by) %*% x
scale_columns <- function(x, by) x %*% Matrix::Diagonal(x = by)
inverse_root <- function(square) ifelse(square > 0, 1 / sqrt(square), 0)
unit_rows <- function(x) scale_rows(x, inverse_root(Matrix::rowSums(x^2)))
bm25_idf <- function(words) log1p((nrow(words) - Matrix::colSums(words) + 0.5) / (Matrix::colSums(words) + 0.5))
