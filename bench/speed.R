# The speed benchmark: whole R calls against every peer, on the same data, centres and threads. A full run rewrites
# the table and the chart of vignettes/speed.Rmd. Arguments pick inputs, as in `bench/speed.R diamonds "k = 2"`.

source("bench/common.R")
source("bench/inputs.R")

# The R peers are never the fastest, and are left out where they would take minutes: beyond this many multiplications.
patience <- c(`kmeans()` = 1.5e10, ClusterR = 1.5e10, flexclust = 3e8)

has_avx512 <- rkmeans:::call_rust("describe_session")$simd == "avx512"

# Our time as it is, and with AVX-512 off.
timed_twice <- function(run) {
  ours <- timed(run())
  ours$avx2 <- if (has_avx512) withr::with_options(list(rkmeans.simd = "avx2"), timed(run())$seconds) else ours$seconds
  ours
}

# `total` is the peer's sum of squares over ours.
result <- function(work, input, peer, theirs, ours, total = NA) {
  data.frame(work, input, peer, theirs, ours = ours$seconds, ours_avx2 = ours$avx2, total)
}

sum_of_squares <- function(x, labels) {
  labels <- as.integer(factor(labels))
  sum((x - (rowsum(x, labels) / tabulate(labels))[labels, ])^2)
}

r_peers <- list(
  `kmeans()` = function(x, centers, iterations) {
    run <- timed(kmeans(x, centers, iterations, algorithm = "Lloyd"))
    list(seconds = run$seconds, labels = run$value$cluster)
  },
  ClusterR = function(x, centers, iterations) {
    run <- timed(ClusterR::KMeans_arma(x, nrow(centers), iterations, "keep_existing", CENTROIDS = centers + 0))
    list(seconds = run$seconds, labels = ClusterR::predict_KMeans(x, run$value))
  },
  flexclust = function(x, centers, iterations) {
    run <- timed(flexclust::kcca(x, centers, control = list(iter.max = iterations), simple = TRUE))
    list(seconds = run$seconds, labels = run$value@cluster)
  }
)

lloyd_and_predict <- function(input) {
  x <- input$x
  ours <- timed_twice(\() rkmeans(x, input$centers, algorithm = "Lloyd"))
  fit <- ours$value
  peers <- run_peers("lloyd", x = x, centers = input$centers, iterations = fit$iter)
  for (peer in names(patience)[patience > as.double(length(x)) * input$k * fit$iter]) {
    run <- r_peers[[peer]](x, input$centers, fit$iter)
    peers <- rbind(peers, list(peer, run$seconds, sum_of_squares(x, run$labels)))
  }
  predicted <- timed_twice(\() predict(fit, x))
  theirs <- run_peers("predict", x = x, centers = fit$centers)
  rbind(
    result("Lloyd", input$name, peers$peer, peers$seconds, ours, peers$total / fit$tot.withinss),
    result("predict()", input$name, theirs$peer, theirs$seconds, predicted, theirs$total / fit$tot.withinss)
  )
}

# Where kmeans() abandons Hartigan-Wong it does less work for a worse answer, so those inputs stand apart.
hartigan_wong <- function(input) {
  ours <- timed_twice(\() rkmeans(input$x, input$centers, algorithm = "Hartigan-Wong"))
  theirs <- timed(kmeans(input$x, input$centers, iter.max = 1000L))
  finished <- theirs$value$ifault == 0L
  stopifnot(!finished || identical(ours$value$cluster, theirs$value$cluster))
  work <- if (finished) "Hartigan-Wong" else "Hartigan-Wong, where kmeans() gives up"
  result(work, input$name, "kmeans()", theirs$seconds, ours, theirs$value$tot.withinss / ours$value$tot.withinss)
}

# Every timing starts from one seed, so that both draw the same starts.
default_call <- function(input) {
  seeded <- function(fit) {
    set.seed(1L)
    fit(input$x, input$k)
  }
  ours <- timed_twice(\() seeded(rkmeans))
  theirs <- timed(seeded(kmeans))
  total <- theirs$value$tot.withinss / ours$value$tot.withinss
  stopifnot(total > 1 - 1e-10)
  result("Default", input$name, "kmeans()", theirs$seconds, ours, total)
}

# Seeding has no function of its own, so its time is what it adds to a fit of one iteration.
seeding <- function(input) {
  step <- function(centers) timed_twice(\() rkmeans(input$x, centers, 1L, algorithm = "Lloyd", init = "kmeans++"))
  seeded <- step(input$k)
  given <- step(input$centers)
  ours <- Map(\(a, b) max(a - b, a / 20), seeded[c("seconds", "avx2")], given[c("seconds", "avx2")])
  result("k-means++", input$name, "scikit-learn", run_peers("seed", x = input$x, k = input$k)$seconds, ours)
}

# Each call draws new starts.
small_calls <- function() {
  compare <- function(work, name, x, k, nstart, algorithm) {
    run <- function() rkmeans(x, k, nstart = nstart, algorithm = algorithm)
    ours <- list(seconds = seconds(run()), avx2 = withr::with_options(list(rkmeans.simd = "avx2"), seconds(run())))
    result(work, name, "kmeans()", seconds(kmeans(x, k, nstart = nstart)), ours)
  }
  teams <- if (has_data()) as.data.frame(volleyball())
  rbind(
    if (has_data()) compare("30 starts on 334 x 2", "Hartigan-Wong named", teams, 4L, 30L, "Hartigan-Wong"),
    if (has_data()) compare("30 starts on 334 x 2", "default", teams, 4L, 30L, "auto"),
    compare("One start on iris", "Hartigan-Wong named", iris[1:4], 3L, 1L, "Hartigan-Wong"),
    compare("One start on iris", "default", iris[1:4], 3L, 1L, "auto")
  )
}

measure_input <- function(name) {
  message("Timing ", name)
  input <- make_input(name)
  rows <- rbind(lloyd_and_predict(input), hartigan_wong(input), default_call(input), seeding(input))
  cbind(rows, shape = sprintf("%s x %s, k = %s", nrow(input$x), ncol(input$x), input$k))
}

asked <- commandArgs(trailingOnly = TRUE)
names <- if (length(asked) > 0L) asked else setdiff(names(makers), if (!has_data()) needs_data)
results <- rbind(do.call(rbind, lapply(names, measure_input)), cbind(small_calls(), shape = ""))
source("bench/speed-report.R")
report(results, publish = length(asked) == 0L && has_data())
