# Calls every export with odd shapes, values and arguments, as `tools/fuzz.R <first seed> <seconds>`. Each call must
# give a right result or one of the package's own errors. Prints the seeds of those that do not.

library(rkmeans)

pick <- function(...) {
  choices <- list(...)
  choices[[sample.int(length(choices), 1L)]]
}
rarely <- function(chance = 0.05) stats::runif(1L) < chance

nonsense <- function() {
  pick(NULL, NA, NaN, -1, 0, 2.5, Inf, 1e10, "a", "", "%s{", TRUE, factor(3), list(), list(1), 1:3, numeric(), sum, 1i)
}

odd_matrix <- function() {
  n <- pick(1L, 2L, 3L, 7L, 20L, 64L, 65L, 300L, 1500L)
  d <- pick(1L, 1L, 2L, 3L, 8L, 17L, 70L)
  values <- pick(stats::rnorm, stats::runif, stats::rcauchy, \(n) stats::rpois(n, 0.4), \(n) sample(3L, n, TRUE) / 10)
  x <- matrix(values(n * d) * pick(1, 1, 1, 1, 1e-170, 1e-8, 1e9, 1e155) + pick(0, 0, 0, 0, 1.7e12), n)
  if (rarely(0.1)) x[, 1L] <- x[[1L]]
  if (rarely()) x[, d] <- pick(seq_len(n), NA)
  if (rarely(0.2)) x <- scale(x, !rarely(0.2), !rarely(0.2))
  if (rarely(0.1)) x[sample.int(length(x), 1L)] <- pick(NA, NaN, Inf, 1e300)
  if (rarely(0.5)) colnames(x) <- rep_len(pick(paste0("v", seq_len(d)), c("size", "cluster", "a b", "%s", "", "x")), d)
  x
}

dressed <- function(x) {
  sparse <- \(x) Matrix::Matrix(x, sparse = TRUE)
  pick(identity, identity, as.data.frame, drop, sparse, stats::ts, slam::as.simple_triplet_matrix)(x)
}

# The numbers beside columns of other kinds, under awkward names and with some holes.
mixed_table <- function(x) {
  n <- nrow(x)
  draw <- function(values) values[sample.int(length(values), n, replace = TRUE)]
  others <- list(
    `the {kind}` = draw(factor(c("a", "b c", "`", "%s"))), "ra`nk" = draw(ordered(1:3)), flag = draw(c(TRUE, FALSE)),
    text = draw(c("x", " x", "caf\u00e9", if (rarely(0.2)) "")), day = draw(as.Date("2020-01-01") + 0:40),
    many = draw(paste0("level", seq_len(max(1L, n %/% 4L)))), lone = draw("same")
  )
  table <- cbind(as.data.frame(x[, seq_len(min(3L, ncol(x))), drop = FALSE]), list2DF(sample(others, 3L)))
  if (rarely(0.3)) table[sample.int(n, 1L + n %/% 10L), sample.int(ncol(table), 2L)] <- NA
  table
}

# A few of the arguments, of which some are nonsense.
some_of <- function(...) {
  arguments <- Filter(\(argument) rarely(0.3), list(...))
  lapply(arguments, \(value) if (rarely()) nonsense() else value)
}

any_distance <- function() pick("manhattan", "cosine", "mahalanobis", "hellinger", "kl", "wasserstein")

fit_arguments <- function(n) {
  some_of(
    distance = any_distance(), size = if (rarely(0.5)) pick("equal", c(1, n %/% 2L + 1L), c(n %/% 8L, Inf)),
    trim = pick(0, 0.05, 0.5), na.rm = pick(TRUE, "cells"),
    algorithm = pick("auto", "Hartigan-Wong", "Lloyd", "MacQueen", "mini-batch"), nstart = pick(2L, 5L),
    iter.max = pick(1L, 3L, 50L), init = pick("kmeans++", "partition"), effort = pick(0, 2), scale = TRUE,
    history = TRUE, threads = pick(1L, 3L), weights = stats::rpois(n, 2) * pick(1, 1e-20, 1e20)
  )
}

# Returns NULL after one of our own errors.
attempt <- function(code) {
  tryCatch(suppressMessages(suppressWarnings(code)), rkmeans_error = function(error) {
    if (inherits(error, "rkmeans_error_internal")) stop(conditionMessage(error))
  })
}

# The sizes count the labels, and keep within any limits.
check_labels <- function(fit, n, size = NULL) {
  stopifnot(identical(tabulate(fit$cluster, nrow(fit$centers)), fit$size), fit$size > 0L)
  stopifnot(length(fit$cluster) == n, !anyNA(fit$withinss), fit$withinss >= 0, is.finite(fit$centers))
  if (is.numeric(size)) stopifnot(fit$size >= size[[1L]], fit$size <= size[[2L]])
  if (identical(size, "equal")) stopifnot(diff(range(fit$size)) <= 1L)
}

# Where the centres are means, they are right, within the range of sizes that the manual states.
check_means <- function(fit, x, weights) {
  if (!fit$details$distance %in% c("euclidean", "mahalanobis") || !all(is.finite(x)) && fit$details$by_cells) return()
  used <- !is.na(fit$cluster)
  share <- if (is.null(weights)) rep(1, sum(used)) else weights[used] / max(weights[used])
  # Rows that were trimmed still took part in the scaling.
  counted <- c(which(used), if (!is.null(fit$details$scaling)) fit$trimmed)
  sizes <- apply(abs(x[counted, , drop = FALSE]), 2L, max)
  x <- x[used, , drop = FALSE]
  means <- rowsum(share * x, fit$cluster[used]) / c(rowsum(share, fit$cluster[used]))
  stopifnot(t(abs(means - fit$centers)) <= 1e-7 * sizes + 1e-270 * max(abs(x)))
}

# Some of the rows, which may be in other units.
other_rows <- function(x) {
  rows <- x[sample.int(nrow(x), pick(1L, 3L, 40L), replace = TRUE), , drop = FALSE]
  dressed(pick(identity, scale, \(x) x * 50 + 3, \(x) x * 1e300)(rows))
}

use_fit <- function(fit, data, x) {
  uses <- alist(
    print(fit), print(summary(fit)), predict(fit, data), predict(fit, nonsense()), tidy(fit), glance(fit),
    augment(fit, data), cluster_profile(fit, data), print(rsilhouette(fit, data)), predict(fit, other_rows(x)),
    augment(fit, newdata = other_rows(x)), augment(fit, scale(x)), print(explain_clusters(fit, data)),
    glance(fit, newdata = data), cluster_profile(fit, newdata = data), print(cluster_stability(fit, data, B = 2L)),
    print(name_clusters(fit, pick(paste0("%s{", seq_len(nrow(tidy(fit)))), nonsense())))
  )
  if (!isS4(fit)) {
    uses <- c(uses, alist(
      predict(fit, data, "distance"), fitted(fit), residuals(fit, data), reorder(fit), flexclust::as.kcca(fit, data),
      predict(fit, data, "membership"), predict(fit, data, "name")
    ))
  }
  if (rarely()) uses <- c(uses, quote(ggplot2::ggplot_build(ggplot2::autoplot(fit, data))))
  for (use in uses) utils::capture.output(invisible(attempt(eval(use))))
}

trials <- list(
  rkmeans = function(x, data, k) {
    arguments <- fit_arguments(nrow(x))
    fit <- attempt(do.call("rkmeans", c(list(data, k), arguments)))
    if (is.null(fit)) return()
    if (ncol(fit$centers) == ncol(x)) {
      check_labels(fit, nrow(x), arguments$size)
      check_means(fit, x, arguments$weights)
    }
    use_fit(fit, data, x)
  },
  columns = function(x, data, k) {
    table <- mixed_table(x)
    arguments <- c(
      fit_arguments(nrow(x)),
      list(columns = pick(~., ~., sample(names(table), 2L), ~ . + log(abs(V1) + 1), nonsense())),
      some_of(column_weights = stats::setNames(2, sample(names(table), 1L)))
    )
    fit <- attempt(do.call("rkmeans", c(list(table, k), arguments)))
    if (is.null(fit)) return()
    check_labels(fit, nrow(x), arguments$size)
    turned <- rev(seq_len(nrow(x)))
    labels <- attempt(predict(unserialize(serialize(fit, NULL)), droplevels(table[turned, , drop = FALSE])))
    stopifnot(identical(unname(labels[turned]), unname(attempt(predict(fit, table)))))
    use_fit(fit, table, x)
  },
  step_rkmeans = function(x, data, k) {
    table <- as.data.frame(unname(x))
    # recipes puts its own error around ours.
    unwrap <- function(error) stop(error$parent)
    step <- attempt(step_rkmeans(recipes::recipe(~., table), recipes::all_predictors(), num_clusters = k))
    baked <- if (!is.null(step)) attempt(tryCatch(recipes::bake(recipes::prep(step), table), recipes_error = unwrap))
    stopifnot(is.null(baked) || nrow(baked) == nrow(x) && is.factor(baked$.cluster))
  },
  rkmeans_shards = function(x, data, k) {
    pieces <- lapply(split(seq_len(nrow(x)), sort(sample(3L, nrow(x), TRUE))), \(rows) x[rows, , drop = FALSE])
    arguments <- some_of(scale = TRUE, na.rm = TRUE, iter.max = 2L, nstart = 2L)
    arguments <- c(arguments, some_of(distance = any_distance(), effort = 0, tol = 0.01, memory = 1000))
    fit <- attempt(do.call("rkmeans_shards", c(list(pieces, k), arguments)))
    if (is.null(fit)) return()
    check_labels(fit, nrow(x))
    check_means(fit, x, NULL)
  },
  rkcca = function(x, data, k) {
    arguments <- some_of(
      family = pick("kmedians", "angle", "ejaccard"), nstart = 2L, simple = TRUE, na.rm = TRUE, save.data = TRUE,
      control = list(initcent = "kmeanspp", iter.max = pick(0L, 5L)), weights = stats::rpois(nrow(x), 2)
    )
    fit <- attempt(do.call("rkcca", c(list(data, k), arguments)))
    if (!is.null(fit)) use_fit(fit, data, x)
  },
  choose_k = function(x, data, k) {
    measures <- sample(c("wss", "silhouette", "gap", "calinski_harabasz", "davies_bouldin", "stability"), 2L)
    arguments <- c(fit_arguments(nrow(x)), some_of(sample = 5L, d.power = 2, spaceH0 = "original"), B = 2L)
    sweep <- attempt(do.call("choose_k", c(list(data, pick(1:4, c(5L, 2L), k), measures), arguments)))
    utils::capture.output(print(sweep), if (!is.null(sweep)) glance(sweep))
    attempt(do.call("rclusGap", c(list(data, K.max = 3L, B = 2L), fit_arguments(nrow(x)))))
  },
  recommender = function(x, data, k) {
    text <- function(n) replicate(n, pick(NA, "", "a b", "b, c", "caf\u00e9|%s", "c;d e", "\u6771\u4eac"))
    ids <- pick(1:6, letters[1:6], factor(6:1), 1:6 / 2, c(1:5, NA), rep(1:3, 2L))
    items <- data.frame(item = ids, title = text(6L), tags = text(6L))[c(TRUE, !rarely(0.2), !rarely(0.2))]
    seen <- pick(NULL, nonsense(), data.frame(user = sample(3L, 8L, TRUE), item = sample(ids, 8L, TRUE)))
    if (is.data.frame(seen) && rarely(0.5)) seen$rating <- pick(sample(5L, 8L, TRUE), 4, 10^(1:8), NA, -3:4)
    model <- attempt(recommender(items, seen, pick("centroid", "lexicographic")))
    news <- some_of(items = items, seen = seen)
    if (!is.null(model) && length(news) > 0L) model <- attempt(do.call(update, c(list(model), news)))
    users <- pick(1:4, "new", nonsense(), data.frame(user = 2:4, keywords = text(3L)))
    filters <- some_of(among = ids[1:3], having = text(1L), exclude = data.frame(user = 1:2, item = ids[[1L]]))
    picks <- attempt(do.call("recommend", c(list(model, users, pick(1L, 10L, Inf, nonsense())), filters)))
    stopifnot(is.null(picks) || all(picks$item %in% ids) && !anyDuplicated(picks[c("user", "item")]))
    similar <- attempt(similar_items(model, pick(ids[1:2], nonsense())))
    stopifnot(is.null(similar) || all(as.character(similar$item) != as.character(similar$like)))
    scores <- attempt(assess_recommender(model, pick(data.frame(user = 1:3, item = ids[4:6]), nonsense())))
    stopifnot(is.null(scores) || all(scores$ndcg >= 0 & scores$ndcg <= 1))
  }
)

run_seed <- function(seed) {
  set.seed(seed)
  x <- odd_matrix()
  k <- if (rarely()) nonsense() else pick(1L, 2L, 3L, 7L, x[sample.int(nrow(x), min(nrow(x), 3L)), , drop = FALSE])
  data <- if (rarely(0.02)) nonsense() else dressed(x)
  # Some nonsense is valid data.
  if (is.vector(data) && rkmeans:::is_numbers(data) && length(data) > 0L) x <- as.matrix(data)
  name <- sample(names(trials), 1L, prob = c(10, 6, 0.5, 4, 4, 4, 3))
  report <- function(error) {
    cat("seed ", seed, ", ", name, ": ", conditionMessage(error), "\n", sep = "")
    FALSE
  }
  tryCatch(is.list(list(trials[[name]](x, data, k))), error = report)
}

settings <- as.integer(commandArgs(trailingOnly = TRUE))
deadline <- Sys.time() + settings[[2L]]
passed <- run_seed(settings[[1L]])
while (Sys.time() < deadline) passed <- c(passed, run_seed(settings[[1L]] + length(passed)))
cat(length(passed), "seeds,", sum(!passed), "failed\n")
quit(status = as.integer(!all(passed)))
