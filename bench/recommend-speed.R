# Speed of the recommender on citeulike, beside the same scoring written with the Matrix package.
# Run: tools/with-r Rscript bench/recommend-speed.R

source("bench/recommend-common.R")

# The centroid method for users with a history and keywords, from the tables to each user's ten items.
recommend_with_matrix <- function(data, settings = asNamespace("rkmeans")$centroid_settings) {
  blend <- settings$with_history
  matrices <- as_matrices(data)
  readers <- matrices$readers
  history <- Matrix::t(readers)

  # A sparse matrix of features by users, and one of items by features, whose product is the cosines.
  space <- function(pattern, weights) {
    vectors <- unit_rows(scale_columns(pattern, weights))
    sums <- history %*% scale_columns(vectors, 1 / weights)
    counts <- history %*% pattern
    leads_out <- counts@x < rep(Matrix::colSums(pattern), diff(counts@p))
    sums@x <- sums@x^blend$sharpness * leads_out
    centroids <- unit_rows(scale_columns(Matrix::drop0(sums), weights^blend$contrast))
    list(vectors = vectors, centroids = Matrix::t(centroids))
  }
  uses <- Matrix::colSums(matrices$words)
  by_word <- space(matrices$words, (log((1 + nrow(readers)) / (1 + uses)) + 1)^settings$rarity)
  by_reader <- space(readers, Matrix::colSums(readers)^-settings$selectivity)
  interests <- scale_columns(matrices$interests, bm25_idf(matrices$words))
  interests <- scale_rows(interests, blend$keywords / sqrt(Matrix::colSums(readers)) / Matrix::rowSums(interests))

  prior <- (1 + Matrix::rowSums(readers))^blend$popularity
  items <- scale_rows(cbind(blend$words * by_word$vectors, by_reader$vectors, matrices$words), prior)
  users <- rbind(by_word$centroids, by_reader$centroids, Matrix::t(interests))
  ten_best(function(block) items %*% users[, block, drop = FALSE], data, readers)
}

seconds <- function(job, times = 3L) median(replicate(times, system.time(job())[["elapsed"]]))

data <- read_data_set("citeulike")
from_tables <- function(method, threads = NULL) {
  function() recommend(recommender(data$items, data$seen, method), data$users, threads = threads)
}

invisible(loadNamespace("Matrix"))
with_matrix <- system.time(theirs <- recommend_with_matrix(data))[["elapsed"]]
agreement <- mean(is_among(from_tables("centroid")(), theirs))
stopifnot(agreement > 0.999)

times <- c(
  "Matrix" = with_matrix,
  "centroid" = seconds(from_tables("centroid")),
  "centroid, one thread" = seconds(from_tables("centroid", 1L)),
  "lexicographic" = seconds(from_tables("lexicographic")),
  "lexicographic, one thread" = seconds(from_tables("lexicographic", 1L))
)
pairs <- nrow(data$items) * nrow(data$users)
cat(sprintf("Model and ten items for each user. Matrix agrees on %.2f%% of the picks.\n", 100 * agreement))
print(round(cbind(
  seconds = times, times_faster = ifelse(grepl("lexicographic", names(times)), NA, with_matrix / times),
  million_pairs_a_second = pairs / times / 1e6
), 2L))

model <- recommender(data$items, data$seen)
cat("\nSingle calls, in milliseconds\n")
print(1000 * c(
  "recommender()" = seconds(function() recommender(data$items, data$seen)),
  "recommend(), one user" = seconds(function() recommend(model, data$users[1L, ]), 9L)
))
