# Choosing k: the silhouette, the gap statistic and the elbow, against the functions that they replace.
# Arguments pick parts, as in `bench/choose-k.R silhouette gap`.

source("bench/common.R")
source("bench/inputs.R")

compare <- function(task, peer, theirs, ours, target = NA) {
  data.frame(task, peer, theirs, ours, ratio = theirs / ours, target)
}

against_scikit_learn <- function(task, x, labels, target = NA) {
  theirs <- run_peers("silhouette", x = x, labels = labels)
  stopifnot(abs(mean(rsilhouette(labels, x)[, "sil_width"]) - theirs$width) < 1e-6)
  compare(task, "scikit-learn", theirs$seconds, seconds(rsilhouette(labels, x)), target)
}

parts <- list(
  silhouette = function() {
    x <- diamonds(20000L)
    labels <- rkmeans(x, 8L)$cluster
    wide <- blobs(5000L, 256L, 10L)
    rbind(
      against_scikit_learn("20,000 x 7", x, labels, target = 10),
      compare("20,000 x 7", "cluster", seconds(cluster::silhouette(labels, dist(x))), seconds(rsilhouette(labels, x))),
      against_scikit_learn("5,000 x 256", wide, rkmeans(wide, 10L)$cluster)
    )
  },
  memory = function() {
    x <- blobs(1e5, 7L, 8L)
    fit <- rkmeans(x, 8L)
    extra <- peak_megabytes(time <- system.time(rsilhouette(fit, x))[["elapsed"]])
    data.frame(task = "silhouette, 100,000 x 7", seconds = time, extra_megabytes = extra, target = 200)
  },
  gap = function() {
    x <- volleyball()
    theirs <- seconds(suppressWarnings(cluster::clusGap(x, FUN = kmeans, nstart = 30, K.max = 10, verbose = FALSE)))
    ours <- seconds(rclusGap(x, FUN = kmeans, nstart = 30, K.max = 10), budget = 1)
    compare("334 x 2, K.max = 10, nstart = 30", "clusGap()", theirs, ours, target = 10)
  },
  elbow = function() {
    teams <- tibble::as_tibble(volleyball())
    one_k <- function(k) {
      fit <- kmeans(dplyr::select(teams, "blocks_per_set", "kills_per_set"), centers = k, nstart = 30)
      tibble::tibble(clusters = k, total_wss = fit$tot.withinss)
    }
    theirs <- seconds(suppressWarnings(dplyr::bind_rows(purrr::map(2:15, one_k))))
    ours <- seconds(choose_k(teams, 2:15, "wss", nstart = 30, algorithm = "Hartigan-Wong"))
    compare("334 x 2, k = 2:15, nstart = 30", "map() over kmeans()", theirs, ours, target = 8)
  },
  sweep = function() {
    x <- diamonds(5000L)
    loadNamespace("factoextra")
    do.call(rbind, lapply(c("wss", "silhouette"), function(measure) {
      theirs <- seconds(suppressWarnings(factoextra::fviz_nbclust(x, kmeans, method = measure)))
      ours <- c(
        seconds(choose_k(x, measures = measure, algorithm = "Hartigan-Wong")), seconds(choose_k(x, measures = measure))
      )
      compare(paste("5,000 x 7,", measure, c("with Hartigan-Wong", "by default")), "fviz_nbclust()", theirs, ours, 50)
    }))
  }
)

run_parts(parts)
