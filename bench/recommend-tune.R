# Chooses the constants of the centroid method on a split of `seen`. It never uses `heldout`.
# Run: tools/with-r Rscript bench/recommend-tune.R (a few minutes)

source("bench/recommend-common.R")
engine <- asNamespace("rkmeans")

# Plain means of tf-idf vectors.
plain <- c(
  rarity = 1, selectivity = 0.5, matches = 10,
  with_history = c(sharpness = 1, contrast = 1, words = 1, keywords = 0.1, popularity = 0.15),
  without_history = c(sharpness = 1, contrast = 1, words = 1, keywords = 0.25, popularity = 0.15)
)

# The gains lie along a narrow ridge, which a search from `plain` climbs slowly. This grid finds a better start.
coarse <- expand.grid(rarity = c(1, 1.5, 2), selectivity = c(0.2, 0.3), with_history.contrast = c(1.5, 2.25, 3))
coarse$with_history.sharpness <- 1.25

# The given keywords come from all of `seen`, and would give away the part that is held back. These are the ten tags
# of greatest tf-idf in the rest.
simulate_keywords <- function(items, seen) {
  tags <- strsplit(items$tags, " ", fixed = TRUE)
  idf <- log(nrow(items) / table(unlist(tags)))
  keywords <- vapply(split(match(seen$item, items$item), seen$user), function(library) {
    used <- unlist(tags[library])
    distinct <- unique(used)
    weight <- tabulate(match(used, distinct)) * idf[match(distinct, names(idf))]
    paste(head(distinct[order(-weight)], 10L), collapse = " ")
  }, "")
  data.frame(user = as.integer(names(keywords)), keywords = unname(keywords))
}

# A function of settings and n that recommends to `users`.
new_ranker <- function(model, users) {
  users <- engine$read_users(users, "user", "keywords", is_default = TRUE)
  function(settings, n) {
    picks <- engine$rank_items(model, users, engine$new_request(model, n, settings = settings))
    data.frame(user = rep(users$id, picks$count), rank = sequence(picks$count), item = model$items$id[picks$item])
  }
}

# For each kind of user, a function of settings that gives nDCG@10 on a held-back 15% of `seen`.
new_trials <- function(name) {
  data <- read_data_set(name)[c("items", "seen")]
  set.seed(1)
  is_held <- runif(nrow(data$seen)) < 0.15
  known <- data$seen[!is_held, ]
  held <- data$seen[is_held & data$seen$user %in% known$user, ]
  users <- simulate_keywords(data$items, known)
  users <- users[users$user %in% held$user, ]
  regulars <- new_ranker(recommender(data$items, known), users)

  # Newcomers are taken out of the model, a fifth of the users at a time, until there are enough to judge by.
  folds <- split(users, sample(rep_len(1:5, nrow(users))))
  folds <- head(folds, ceiling(1000 / nrow(folds[[1L]])))
  newcomers <- lapply(folds, function(fold) {
    is_theirs <- known$user %in% fold$user
    ranker <- new_ranker(recommender(data$items, known[!is_theirs, ]), fold)
    function(settings) ten_unseen(function(n) ranker(settings, n), known[is_theirs, ])
  })
  held_of_newcomers <- held[held$user %in% do.call(rbind, folds)$user, ]
  list(
    with_history = function(settings) ndcg(regulars(settings, 10L), held),
    without_history = function(settings) {
      ndcg(do.call(rbind, lapply(newcomers, function(picks) picks(settings))), held_of_newcomers)
    }
  )
}

trials <- sapply(c("citeulike", "movielens"), new_trials, simplify = FALSE)

as_settings <- function(values) {
  settings <- list(with_history = list(), without_history = list())
  for (name in names(values)) settings[[strsplit(name, ".", fixed = TRUE)[[1L]]]] <- values[[name]]
  settings$matches <- ceiling(settings$matches)
  settings
}
measure <- function(values, kind) vapply(trials, function(trial) trial[[kind]](as_settings(values)), 0)
merit <- function(values, kind) mean(log(measure(values, kind)))

# A simplex search over the constants `names`, on a log scale. Its first steps multiply each by exp(0.3).
climb <- function(values, names, kind) {
  moved <- function(steps) replace(values, names, values[names] * exp(3 * steps))
  loss <- function(steps) -merit(moved(steps), kind)
  found <- optim(numeric(length(names)), loss, control = list(maxit = 70L, reltol = 1e-4))
  signif(moved(found$par), 2L)
}

starts <- apply(coarse, 1L, function(values) replace(plain, names(values), values))
start <- starts[, which.max(apply(starts, 2L, merit, "with_history"))]
is_for_newcomers <- grepl("^(without_history|matches)", names(start))
chosen <- climb(start, names(start)[!is_for_newcomers], "with_history")
chosen <- climb(chosen, names(start)[is_for_newcomers], "without_history")

shipped <- unlist(engine$centroid_settings)[names(start)]
print(data.frame(plain, chosen, shipped))
for (kind in c("with_history", "without_history")) {
  cat("\nnDCG@10 on the split,", kind, "\n")
  print(round(rbind(plain = measure(plain, kind), chosen = measure(chosen, kind)), 4L))
}
