# Tries each constant of the centroid method below and above its value, on a split of `seen`. It never uses `heldout`.
# Run: tools/with-r Rscript bench/recommend-tune.R (a few minutes). An argument such as `ridge` picks constants.
#
# `loan`, `debut` and `steering` buy something that nDCG does not measure, so here they show only what that costs.

source("bench/recommend-common.R")
engine <- asNamespace("rkmeans")
shipped <- engine$centroid_settings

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

# For each kind of user, a function that gives nDCG@10 on a held-back fifth of `seen`.
new_trials <- function(name) {
  data <- read_data_set(name)[c("items", "seen")]
  set.seed(1)
  is_held <- runif(nrow(data$seen)) < 0.2
  known <- data$seen[!is_held, ]
  held <- data$seen[is_held & data$seen$user %in% known$user, ]
  users <- simulate_keywords(data$items, known)
  users <- users[users$user %in% held$user, ]

  # Newcomers are taken out of the model, a fifth of the users at a time, until there are enough to judge by.
  folds <- split(users, sample(rep_len(1:5, nrow(users))))
  folds <- head(folds, ceiling(1000 / nrow(folds[[1L]])))
  without <- lapply(folds, function(fold) recommender(data$items, known[!known$user %in% fold$user, ]))
  list(
    history = function() ndcg_of_model(recommender(data$items, known), held, users = users),
    newcomer = function() mean(mapply(ndcg_of_newcomers, without, users = folds, MoreArgs = list(held, seen = known)))
  )
}

trials <- sapply(c("citeulike", "movielens"), new_trials, simplify = FALSE)

# `path` names a constant, as in c("newcomer", "ridge").
measure <- function(path, factor) {
  settings <- shipped
  settings[[path]] <- factor * settings[[path]]
  assignInNamespace("centroid_settings", settings, "rkmeans")
  kind <- if (length(path) == 1L) "history" else "newcomer"
  vapply(trials, function(trial) trial[[kind]](), 0)
}

values <- unlist(shipped)
values <- values[grep(c(commandArgs(trailingOnly = TRUE), "")[[1L]], names(values))]
paths <- strsplit(names(values), ".", fixed = TRUE)
cat("nDCG@10 as shipped\n")
print(round(rbind(history = measure("ridge", 1), newcomer = measure(c("newcomer", "ridge"), 1)), 4L))
cat("\nWith each constant times 2/3 and times 3/2\n")
found <- t(vapply(paths, function(path) c(lower = measure(path, 2 / 3), higher = measure(path, 3 / 2)), numeric(4L)))
print(round(cbind(shipped = values, found), 4L))
