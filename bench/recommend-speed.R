# Times the recommender on citeulike beside EASE written with the Matrix package.
# Run: tools/with-r Rscript bench/recommend-speed.R

source("bench/recommend-common.R")

seconds <- function(job, times = 3L) median(replicate(times, system.time(job())[["elapsed"]]))

data <- read_data_set("citeulike")
from_tables <- function(method, threads = NULL) {
  function() recommend(recommender(data$items, data$seen, method, threads = threads), data$users, threads = threads)
}
with_ease <- function() {
  matrices <- as_matrices(data)
  ten_best(ease(matrices, 100), data, matrices$readers)
}

invisible(loadNamespace("Matrix"))
times <- c(
  "EASE" = seconds(with_ease, 1L),
  "centroid" = seconds(from_tables("centroid")),
  "centroid, one thread" = seconds(from_tables("centroid", 1L)),
  "lexicographic" = seconds(from_tables("lexicographic")),
  "lexicographic, one thread" = seconds(from_tables("lexicographic", 1L))
)
cat("Model and ten items for each user\n")
print(round(cbind(seconds = times, times_faster = times[["EASE"]] / times), 2L))

cat("\nThe lexicographic method on one long text, in seconds\n")
print(vapply(c("30,000 words" = 3e4, "300,000 words" = 3e5), function(length) {
  words <- paste0("w", seq_len(length))
  model <- recommender(data.frame(item = 1:2, tags = c(toString(words), "w1")), method = "lexicographic")
  user <- data.frame(user = 1, keywords = toString(rev(words)))
  seconds(function() recommend(model, user))
}, 0))
