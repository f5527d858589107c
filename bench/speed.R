# The speed benchmark: whole R calls against every peer, on the same data, centres and threads.
#
#   bench/speed.R                       runs all races, and rewrites the table and the chart of vignettes/speed.Rmd
#   bench/speed.R diamonds lloyd seed   runs those races on those inputs, and publishes nothing
#   bench/speed.R --resume              keeps the results so far, and runs the rest
#   bench/speed.R --resume --for=40     also starts no race after 40 seconds

source("bench/common.R")
source("bench/inputs.R")
source("bench/race.R")
source("bench/speed-report.R")

# These are never the fastest, and are left out where they would take long: beyond this many multiplications.
patience <- c(`kmeans()` = 4e9, ClusterR = 2e9, flexclust = 5e7)

# `total` is the peer's sum of squares over ours.
result <- function(work, peer, times, total = NA, ours = "ours") {
  ours_avx2 <- times[[paste0(ours, "_avx2")]]
  data.frame(work, peer, theirs = times[["theirs"]], ours = times[[ours]], ours_avx2, total)
}

quietly <- function(code) suppressMessages(suppressWarnings(code))

# Both sides draw the same starts at every call.
seeded <- function(code) {
  set.seed(1L)
  code
}

has_many_centres <- function(input) input$k >= 256L && ncol(input$x) >= 96L

r_peers <- list(
  `kmeans()` = \(x, centers, iterations) kmeans(x, centers, iterations, algorithm = "Lloyd"),
  ClusterR = \(x, centers, iterations) {
    ClusterR::KMeans_arma(x, nrow(centers), iterations, "keep_existing", CENTROIDS = centers + 0)
  },
  flexclust = \(x, centers, iterations) {
    flexclust::kcca(x, centers, control = list(iter.max = iterations), simple = TRUE)
  }
)

# Peers run for as many iterations as we do.
race_lloyd <- function(input, work, limit, peers = ask_peers("entrants", "lloyd")) {
  lloyd <- function() rkmeans(input$x, input$centers, limit, algorithm = "Lloyd")
  fit <- lloyd()
  iterations <- min(fit$iter, limit)
  if (has_many_centres(input)) {
    # Heats on all rows would take minutes, so they run on some first. SuperKMeans has fixed costs that only all rows
    # repay, and always gets through.
    load_peers(x = input$x[seq_len(max(8000L, nrow(input$x) %/% 8L)), ])
    leaders <- utils::head(names(heats("lloyd", iterations, peers, lag = 1.6)), 2L)
    peers <- union(grep("SuperKMeans", peers, value = TRUE), leaders)
    load_peers(x = input$x)
  }
  raced <- final("lloyd", iterations, heats("lloyd", iterations, peers), our_runners(lloyd))
  rows <- result(work, raced$peer, raced$times, raced$total / fit$tot.withinss)
  for (peer in names(patience)[patience > as.double(length(input$x)) * input$k * iterations]) {
    raced$times[["theirs"]] <- turn(\() r_peers[[peer]](input$x, input$centers, iterations))
    rows <- rbind(rows, result(work, peer, raced$times))
  }
  rows
}

# The peer that was quickest for 25 iterations, which later races on that input take over.
leader_at_25 <- function(input) {
  path <- result_file(input$name, "lloyd_25")
  (if (file.exists(path)) utils::read.csv(path) else races$lloyd_25(input))$peer[[1L]]
}

races <- list(
  lloyd_25 = function(input) {
    if (has_many_centres(input)) race_lloyd(input, "Lloyd, 25 iterations", 25L)
  },
  lloyd = function(input) {
    if (!has_many_centres(input)) {
      return(race_lloyd(input, "Lloyd", 1000L))
    }
    # The peers would take many minutes to converge on the largest inputs.
    if (as.double(length(input$x)) * input$k > 2e10) {
      return(NULL)
    }
    # Only a peer with bounds can overtake the leader in later iterations.
    race_lloyd(input, "Lloyd", 1000L, union(leader_at_25(input), "scikit-learn elkan, single"))
  },
  whole_fits = function(input) {
    if (!has_many_centres(input)) {
      return(NULL)
    }
    algorithms <- c(default = "auto", mini = "mini-batch")
    fitters <- lapply(algorithms, \(name) \() seeded(rkmeans(input$x, input$k, algorithm = name)))
    totals <- list()
    runners <- lapply(names(fitters), \(name) our_runners(\() totals[[name]] <<- fitters[[name]]()$tot.withinss, name))
    raced <- final("lloyd", 25L, stats::setNames(1, leader_at_25(input)), unlist(runners))
    rbind(
      result("Default, many centres", raced$peer, raced$times, raced$total / totals$default, "default"),
      result("Mini-batch, many centres", raced$peer, raced$times, raced$total / totals$mini, "mini")
    )
  },
  predict = function(input) {
    fit <- rkmeans(input$x, input$centers, 3L, algorithm = "Lloyd")
    load_peers(centers = fit$centers)
    on.exit(load_peers(centers = input$centers))
    raced <- final("predict", 1L, heats("predict"), our_runners(\() predict(fit, input$x)))
    result("predict()", raced$peer, raced$times)
  },
  # Seeding has no function of its own, so its time is what it adds to a fit of one iteration.
  seed = function(input) {
    if (as.double(length(input$x)) * input$k > 4e9) {
      return(NULL)
    }
    step <- function(centers) \() rkmeans(input$x, centers, 1L, algorithm = "Lloyd", init = "kmeans++")
    raced <- final("seed", 1L, heats("seed"), c(our_runners(step(input$k)), our_runners(step(input$centers), "given")))
    with_seeding <- raced$times[c("ours", "ours_avx2")]
    raced$times[names(with_seeding)] <- pmax(with_seeding - raced$times[c("given", "given_avx2")], with_seeding / 20)
    result("k-means++", raced$peer, raced$times)
  },
  # Where kmeans() abandons Hartigan-Wong it does less work for a worse answer, so those inputs stand apart.
  kmeans = function(input) {
    if (has_many_centres(input)) {
      return(NULL)
    }
    fits <- list()
    runner <- function(name, fitter, ...) \() fits[[name]] <<- seeded(fitter(input$x, input$k, ...))
    times <- by_turns(c(
      theirs = \() turn(runner("theirs", kmeans, iter.max = 1000L)),
      our_runners(runner("named", rkmeans, algorithm = "Hartigan-Wong"), "named"), our_runners(runner("ours", rkmeans))
    ))
    finished <- fits$theirs$ifault == 0L
    stopifnot(!finished || identical(fits$named$cluster, fits$theirs$cluster))
    work <- if (finished) "Hartigan-Wong" else "Hartigan-Wong, where kmeans() gives up"
    named <- result(work, "kmeans()", times, fits$theirs$tot.withinss / fits$named$tot.withinss, "named")
    # By default it stops after ten iterations. Up to there, the two calls are one.
    if (fits$theirs$iter > 10L) times[["theirs"]] <- by_turns(list(\() turn(runner("theirs", kmeans))))
    stopifnot(fits$theirs$tot.withinss > fits$ours$tot.withinss * (1 - 1e-10))
    rbind(named, result("Default", "kmeans()", times, fits$theirs$tot.withinss / fits$ours$tot.withinss))
  },
  scranpy = function(input) {
    if (as.double(length(input$x)) * input$k > 3e7) {
      return(NULL)
    }
    ours <- function() seeded(rkmeans(input$x, input$k, algorithm = "Hartigan-Wong"))
    raced <- final("hartigan-wong", 1000L, c(scranpy = 1), our_runners(ours))
    result("Hartigan-Wong, from other starts", raced$peer, raced$times, raced$total / ours()$tot.withinss)
  },
  optimum = function(input) {
    if (ncol(input$x) > 1L) {
      return(NULL)
    }
    ours <- function() seeded(rkmeans(input$x, input$k))
    raced <- final("optimum", 1L, c(ckmeans = 1), our_runners(ours))
    stopifnot(raced$total > ours()$tot.withinss * (1 - 1e-9))
    result("One column, proven optimum", raced$peer, raced$times, raced$total / ours()$tot.withinss)
  }
)

# Each call draws new starts.
race_small_calls <- function() {
  compare <- function(work, x, k, nstart) {
    fit <- function(algorithm) \() rkmeans(x, k, nstart = nstart, algorithm = algorithm)
    runners <- c(theirs = \() turn(\() kmeans(x, k, nstart = nstart)), our_runners(fit("auto")))
    times <- by_turns(c(runners, our_runners(fit("Hartigan-Wong"), "named")), rounds = 7L)
    rows <- rbind(result(work, "kmeans()", times, ours = "named"), result(work, "kmeans()", times))
    cbind(rows, input = c("Hartigan-Wong named", "default"), shape = "")
  }
  rbind(
    if (has_data()) compare("30 starts on 334 x 2", as.data.frame(volleyball()), 4L, 30L),
    compare("One start on iris", iris[1:4], 3L, 1L)
  )
}

result_file <- function(input, race) kept_file(paste0("speed ", make.names(input), " ", race, ".csv"))

# The input in hand, which the peers have too.
fetch_input <- local({
  input <- NULL
  function(name) {
    if (!identical(input$name, name)) {
      input <<- make_input(name)
      load_peers(x = input$x, centers = input$centers)
    }
    input
  }
})

run_race <- function(name, race) {
  message("Timing ", race, " on ", name)
  if (name == "small") {
    return(quietly(race_small_calls()))
  }
  input <- fetch_input(name)
  rows <- quietly(races[[race]](input))
  shape <- sprintf("%s x %s, k = %s", nrow(input$x), ncol(input$x), input$k)
  if (!is.null(rows)) cbind(rows, input = name, shape)
}

asked <- commandArgs(trailingOnly = TRUE)
those_asked <- function(all) if (any(asked %in% all)) intersect(all, asked) else all
inputs <- c(setdiff(names(makers), if (!has_data()) needs_data), "small")
stopifnot(asked %in% c(inputs, names(races), "--resume") | startsWith(asked, "--for="))
deadline <- min(Inf, as.numeric(sub("--for=", "", asked[startsWith(asked, "--for=")])))

plan <- expand.grid(race = those_asked(names(races)), input = those_asked(inputs), stringsAsFactors = FALSE)
plan <- plan[plan$input != "small" | plan$race == "kmeans", ]
plan$file <- result_file(plan$input, plan$race)
if (!"--resume" %in% asked) unlink(plan$file)
for (step in which(!file.exists(plan$file))) {
  if (proc.time()[["elapsed"]] > deadline) break
  rows <- run_race(plan$input[[step]], plan$race[[step]])
  if (is.null(rows)) file.create(plan$file[[step]]) else utils::write.csv(rows, plan$file[[step]], row.names = FALSE)
}

if (all(file.exists(plan$file))) {
  files <- plan$file[file.size(plan$file) > 0L]
  results <- do.call(rbind, lapply(files, utils::read.csv, colClasses = c(shape = "character")))
  report(results, publish = all(startsWith(asked, "--")) && has_data())
  cat("\nThe peers' BLAS kernels:", ask_peers("blas"), sep = "\n  ")
} else {
  message(sum(!file.exists(plan$file)), " races are left. Run it again with --resume.")
}
