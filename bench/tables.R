# Mixed columns, missing cells, trimming and size limits, beside the packages that do each.

source("bench/common.R")

agreement <- function(labels, truth) unname(flexclust::randIndex(table(labels, truth)))

# Tables with both numbers and factors, and the column that labels their rows.
labelled <- list(
  penguins = c("modeldata", "species"), credit_data = c("modeldata", "Status"), attrition = c("modeldata", "Attrition"),
  mlc_churn = c("modeldata", "churn"), scat = c("modeldata", "Species"), hpc_data = c("modeldata", "class"),
  Cars93 = c("MASS", "Type"), survey = c("MASS", "Sex"), crabs = c("MASS", "sp"), Vowel = c("mlbench", "Class")
)

read_labelled <- function(name) {
  data <- get(utils::data(list = name, package = labelled[[name]][[1L]], envir = environment()))
  data <- droplevels(stats::na.omit(as.data.frame(data)))
  is_feature <- !names(data) %in% c(labelled[[name]][[2L]], "Model", "Make", "index")
  varies <- vapply(data, \(column) length(unique(column)) > 1L, NA)
  list(x = data[is_feature & varies], truth = data[[labelled[[name]][[2L]]]])
}

# Standardising is what helps kproto() most.
prototypes <- function(x, k, ...) {
  x[] <- lapply(x, \(column) if (is.numeric(column)) as.vector(scale(column)) else factor(column, ordered = FALSE))
  clustMixType::kproto(x, k, verbose = FALSE, ...)
}

blobs <- function(k, each, width, spread) {
  matrix(stats::rnorm(k * width, sd = spread), k)[rep(seq_len(k), each), ] + stats::rnorm(k * each * width)
}

diamond_rows <- function(n) {
  scale(as.matrix(ggplot2::diamonds[sample(nrow(ggplot2::diamonds), n), c(1L, 5:10)]))
}

run_parts(list(
  mixed = function() {
    scores <- t(vapply(names(labelled), function(name) {
      data <- read_labelled(name)
      k <- nlevels(data$truth)
      rowMeans(replicate(10L, c(
        ours = agreement(rkmeans(data$x, k, nstart = 3L, columns = ~., scale = TRUE)$cluster, data$truth),
        kproto = agreement(prototypes(data$x, k, nstart = 3L)$cluster, data$truth)
      )))
    }, c(0, 0)))
    data.frame(adjusted_rand = c(names(labelled), "mean"), rbind(scores, colMeans(scores)))
  },
  diamonds = function() {
    x <- as.data.frame(ggplot2::diamonds)
    ours <- seconds(rkmeans(x, 8L, columns = ~., scale = TRUE), budget = 1)
    theirs <- seconds(prototypes(x, 8L))
    data.frame(ours, kproto = theirs, ratio = theirs / ours)
  },
  holes = function() {
    scores <- replicate(50L, {
      x <- blobs(6L, 100L, 10L, 6)
      x[stats::runif(length(x)) < 0.3] <- NA
      filled <- apply(x, 2L, \(column) replace(column, is.na(column), mean(column, na.rm = TRUE)))
      fits <- suppressMessages(list(cells = rkmeans(x, 6L, na.rm = "cells"), filled = rkmeans(filled, 6L)))
      vapply(fits, \(fit) agreement(fit$cluster, rep(1:6, 100L)), 0)
    })
    data.frame(method = rownames(scores), found_of_50 = rowSums(scores > 0.95), adjusted_rand = rowMeans(scores))
  },
  outliers = function() {
    do.call(rbind, lapply(c(3L, 10L, 20L), function(k) {
      found <- replicate(50L, {
        x <- rbind(blobs(k, 95L, 8L, 12), matrix(stats::runif(40L * k, -500, 500), ncol = 8L))
        labels <- suppressMessages(rkmeans(x, k, trim = 0.05))$cluster
        identical(match(labels, unique(labels)), c(rep(seq_len(k), 95L), rep(k + 1L, 5L * k)))
      })
      data.frame(k, found_of_50 = sum(found))
    }))
  },
  sizes = function() {
    x <- diamond_rows(10000L)
    do.call(rbind, lapply(c(10L, 50L), function(k) {
      runs <- replicate(7L, c(system.time(fit <- rkmeans(x, k, size = "equal"))[["elapsed"]], fit$tot.withinss))
      peer <- lapply(run_peers("equal_sizes", x = x, k = k), stats::median)
      ours <- apply(runs, 1L, stats::median)
      ratio <- peer$seconds / ours[[1L]]
      data.frame(k, ours = ours[[1L]], peer = peer$seconds, ratio, total = ours[[2L]] / peer$total)
    }))
  },
  million = function() {
    do.call(rbind, lapply(c(250000L, 1000000L), function(n) {
      x <- blobs(25L, n %/% 25L, 8L, 2)
      megabytes <- peak_megabytes(time <- system.time(fit <- rkmeans(x, 20L, size = "equal"))[["elapsed"]])
      data.frame(n, seconds = time, iterations = fit$iter, megabytes)
    }))
  }
))
