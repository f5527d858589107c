# Times building, updating and single calls on a simulated shop: 100,000 users, 50,000 items, five million rows.
# Run: tools/with-r Rscript bench/recommend-serve.R

library(rkmeans)
set.seed(1)

# Popularity and the use of words follow Zipf's law, and libraries vary in size as real ones do.
zipf <- function(count, from) sample.int(from, count, TRUE, prob = 1 / (seq_len(from) + 10))
words <- function(each, from) do.call(paste, split(paste0("w", zipf(each * 5e4, from)), seq_len(each)))
items <- data.frame(item = seq_len(5e4), title = words(4L, 5e4), tags = words(6L, 2e3))
seen <- data.frame(user = sample.int(1e5, 5.7e6, TRUE, prob = rlnorm(1e5)), item = zipf(5.7e6, 5e4))
seen <- seen[!duplicated(seen$user * 1e5 + seen$item), ]
seen$rating <- sample(5L, nrow(seen), TRUE)

# The median and the 95th percentile over 100 users, in milliseconds.
latency <- function(call) {
  times <- vapply(sample(1e5, 100L), function(user) {
    start <- Sys.time()
    call(user)
    as.double(Sys.time() - start, units = "secs")
  }, 0)
  1000 * quantile(times, c(0.5, 0.95))
}

for (ids in c("numbers", "text")) {
  as_id <- if (ids == "text") function(user) paste0("u", user) else identity
  rows <- transform(seen, user = as_id(user))
  building <- system.time(model <- recommender(items, rows))[["elapsed"]]
  updating <- system.time(update(model, seen = rows[1:1000, ]))[["elapsed"]]
  model <- unserialize(serialize(model, NULL))
  print(model)
  size <- object.size(model) / 1e6
  cat(sprintf("User ids as %s: %.0f MB, built in %.1f s, updated in %.1f s\n", ids, size, building, updating))
  print(round(digits = 1L, rbind(
    "a known user" = latency(function(user) recommend(model, as_id(user))),
    "with keywords" = latency(function(user) recommend(model, data.frame(user = as_id(user), keywords = "w5 w70"))),
    "with new rows" = latency(function(user) {
      recommend(model, as_id(user), seen = data.frame(user = as_id(user), item = 1:3))
    }),
    "with filters" = latency(function(user) recommend(model, as_id(user), among = 1:20000, having = "w5")),
    "a newcomer's keywords" = latency(function(user) recommend(model, data.frame(user = 0, keywords = "w5 w70"))),
    "similar items" = latency(function(user) similar_items(model, 1L + user %/% 3L))
  )))
}
