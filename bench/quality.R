# How close the search comes to the best known totals, and how soon, beside scikit-learn and breathing k-means.
# `bench/quality.R tuned` takes the cases that it was tuned on, and `bench/quality.R others` the rest.

source("bench/common.R")

tuned_on <- c(
  "ruspini 10", "iris 10", "ionosphere 20", "image 20", "image 100", "page 10", "page 50", "u1060 50", "u1060 100",
  "pcb3038 50", "pcb3038 100", "pendigit 50", "letter 30", "d15112 25", "shuttle 10", "birch1 100"
)
known <- utils::read.csv(data_file("reference", "best_known.csv"))
known$case <- paste(known$dataset, known$k)

our_runs <- function(x, k, effort, seeds) {
  do.call(rbind, lapply(seq_len(seeds), function(seed) {
    set.seed(seed)
    start <- bench::hires_time()
    total <- suppressMessages(rkmeans(x, k, effort = effort))$tot.withinss
    data.frame(method = paste("effort =", effort), seed, seconds = as.numeric(bench::hires_time() - start), total)
  }))
}

measure <- function(cases, efforts, seeds, with_peers) {
  points <- sapply(unique(cases$dataset), read_points, folder = "reference", simplify = FALSE)
  means <- do.call(rbind, lapply(split(cases, cases$case), function(case) {
    x <- points[[case$dataset]]
    runs <- do.call(rbind, lapply(efforts, our_runs, x = x, k = case$k, seeds = seeds))
    if (with_peers) runs <- rbind(runs, run_peers("quality", x = x, k = case$k, seeds = seeds))
    runs$excess <- 100 * (runs$total / case$sse - 1)
    cbind(stats::aggregate(cbind(excess, seconds) ~ method, runs, mean), case = case$case)
  }))
  do.call(rbind, lapply(split(means, means$method), function(rows) {
    data.frame(
      method = rows$method[[1L]], cases = nrow(rows), mean_excess_percent = mean(rows$excess),
      worst = max(rows$excess), on = rows$case[[which.max(rows$excess)]], seconds = geometric_mean(rows$seconds)
    )
  }))
}

run_parts(list(
  tuned = function() measure(known[known$case %in% tuned_on, ], c(1, 10, 100), seeds = 5L, with_peers = TRUE),
  others = function() measure(known[!known$case %in% tuned_on, ], c(1, 10), seeds = 3L, with_peers = FALSE)
))
