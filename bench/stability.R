# Checking and explaining clusters: against fpc, on planted groups, and at a million rows.
# Arguments pick parts, as in `bench/stability.R bootstrap million`.

source("bench/common.R")
source("bench/inputs.R")

against_clusterboot <- function(task, x, k) {
  boot <- function() {
    suppressWarnings(fpc::clusterboot(x, 100L, clustermethod = fpc::kmeansCBI, krange = k, count = FALSE))
  }
  # Where `kmeans()` gives up early we carry on, and would then be scoring other clusters than theirs.
  repeat {
    theirs <- timed(boot())
    if (theirs$value$result$result$ifault == 0L) break
    message(task, ": kmeans() gave up on the whole data, so it starts again.")
  }
  named <- rkmeans(x, theirs$value$result$result$centers, algorithm = "Hartigan-Wong")
  ours <- timed(cluster_stability(named, x))
  errors <- sqrt(ours$value$jaccard_se^2 + apply(theirs$value$bootresult, 1L, stats::var) / 100)
  default <- rkmeans(x, k)
  times <- c(ours$seconds, seconds(cluster_stability(default, x)))
  data.frame(
    task, algorithm = c("Hartigan-Wong", "auto"), theirs = theirs$seconds, ours = times, ratio = theirs$seconds / times,
    most_standard_errors_apart = c(max(abs(ours$value$jaccard - theirs$value$bootmean) / errors, na.rm = TRUE), NA)
  )
}

parts <- list(
  bootstrap = function() {
    loadNamespace("fpc")
    rbind(
      against_clusterboot("diamonds, 10,000 x 7, k = 5", diamonds(10000L), 5L),
      against_clusterboot("blobs, 10,000 x 7, k = 5", blobs(10000L, 7L, 5L), 5L),
      against_clusterboot("noise, 10,000 x 7, k = 5", matrix(stats::rnorm(70000L), ncol = 7L), 5L),
      against_clusterboot("USArrests, 50 x 4, k = 4", scale(USArrests), 4L)
    )
  },
  strength = function() {
    x <- diamonds(2000L)
    theirs <- seconds(suppressWarnings(fpc::prediction.strength(x, 2L, 10L)))
    algorithm <- c("Hartigan-Wong", "auto")
    ours <- vapply(algorithm, function(name) seconds(choose_k(x, 1:10, "stability", algorithm = name)), 0)
    data.frame(task = "2,000 x 7, k to 10", algorithm, theirs, ours, ratio = theirs / ours)
  },
  planted = function() {
    # Groups lie at the corners of a simplex, 8.5 standard deviations apart.
    grouped <- function(k) function() 6 * diag(10L)[rep_len(seq_len(k), 400L), ] + stats::rnorm(4000L)
    noise <- function(draw, columns) function() matrix(draw(400L * columns), ncol = columns)
    makers <- c(
      stats::setNames(lapply(c(2L, 3L, 5L, 8L), grouped), paste(c(2L, 3L, 5L, 8L), "groups")),
      `normal, 2 columns` = noise(stats::rnorm, 2L), `normal, 10 columns` = noise(stats::rnorm, 10L),
      `uniform, 2 columns` = noise(stats::runif, 2L), `uniform, 10 columns` = noise(stats::runif, 10L)
    )
    suggest <- function(make) toString(replicate(10L, glance(choose_k(make(), 1:10, "stability"))$stability))
    data.frame(data = names(makers), suggested = vapply(makers, suggest, ""))
  },
  causes = function() {
    # Each group differs in one number or one level, among 20 columns of noise on scales from 0.001 to 1000.
    finds <- function(shift) {
      group <- rep(1:4, each = 250L)
      table <- data.frame(t(t(matrix(stats::rnorm(20000L), ncol = 20L)) * 10^seq(-3, 3, length.out = 20L)))
      table$high <- (stats::rnorm(1000L) + shift * (group == 1L)) / 1000
      table$low <- (stats::rnorm(1000L) - shift * (group == 2L)) * 1000
      for (own in 3:4) {
        is_planted <- group == own & stats::runif(1000L) < shift / 2
        table[[paste0("level", own)]] <- replace(sample(letters[1:5], 1000L, TRUE), is_planted, "a")
      }
      first <- explain_clusters(rkmeans(group, 1:4), table, n = 1L)$column
      mean(first == c("high", "low", "level3", "level4"))
    }
    shift <- c(0.25, 0.5, 1)
    data.frame(shift, share_found_first = vapply(shift, function(size) mean(replicate(50L, finds(size))), 0))
  },
  million = function() {
    x <- blobs(1e6, 7L, 5L)
    table <- data.frame(x, region = sample(state.name, 1e6, replace = TRUE))
    fit <- rkmeans(table[1:7], 5L)
    withr::local_png(tempfile())
    calls <- alist(
      cluster_stability(fit, table), explain_clusters(fit, table), cluster_profile(fit, newdata = table),
      glance(fit, newdata = table), plot(fit, table, directions = TRUE), choose_k(x, 1:10, "wss"),
      choose_k(x, 1:10, "stability"), rsilhouette(fit, table, sample = 2000L, weights = stats::rexp(1e6))
    )
    do.call(rbind, lapply(calls, function(call) {
      extra <- peak_megabytes(time <- system.time(eval(call))[["elapsed"]])
      data.frame(call = deparse1(call), seconds = time, extra_megabytes = extra)
    }))
  }
)

run_parts(parts)
