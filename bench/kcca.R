# rkcca() and as.kcca() against flexclust. Arguments pick parts, as in `bench/kcca.R small kmedians`.

source("bench/common.R")
source("bench/inputs.R")
invisible(loadNamespace("flexclust"))

compare <- function(task, theirs, ours, target = NA) {
  data.frame(task, flexclust = theirs, rkmeans = ours, ratio = theirs / ours, target)
}

# Both start from the same centres, so that they do the same work.
large <- function(name, target) {
  x <- blobs(5e4, 5L, 8L, spread = 2)
  if (name == "ejaccard") x <- stats::plogis(2 * x)
  family <- flexclust::kccaFamily(name)
  centers <- family@preproc(x[sample.int(nrow(x), 8L), ])
  time <- system.time(theirs <- flexclust::kcca(x, centers, family))[["elapsed"]]
  ours <- rkcca(x, centers, family)
  task <- sprintf("%s, 50,000 x 5, k = 8 (%d and %d iterations)", name, theirs@iter, ours@iter)
  compare(task, time, seconds(rkcca(x, centers, family)), target)
}

parts <- list(
  small = function() {
    teams <- as.data.frame(volleyball())
    control <- list(initcent = "kmeanspp")
    theirs <- seconds(flexclust::kcca(teams, k = 4, control = control), budget = 1)
    compare("k-means++, 334 x 2, k = 4", theirs, seconds(rkcca(teams, k = 4, control = control)), target = 10)
  },
  kmeans = function() large("kmeans", 100),
  kmedians = function() large("kmedians", 30),
  angle = function() large("angle", 30),
  ejaccard = function() large("ejaccard", 30),
  convert = function() {
    x <- blobs(5e4, 5L, 8L, spread = 2)
    fit <- rkmeans(x, 8L)
    plain <- structure(unclass(fit), class = "kmeans")
    compare("as.kcca(), 50,000 x 5, k = 8", seconds(flexclust::as.kcca(plain, x)), seconds(flexclust::as.kcca(fit, x)))
  }
)

run_parts(parts)
