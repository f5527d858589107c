# The inputs of the speed benchmark. Each makes a matrix, and says how many clusters to find in it.

blobs <- function(n, d, k, spread = 4) {
  centers <- matrix(stats::rnorm(k * d, sd = spread), k)
  centers[sample.int(k, n, replace = TRUE), , drop = FALSE] + stats::rnorm(n * d)
}

# Unit-length rows around many overlapping topics, with variance that decays from column to column.
embeddings <- function(n, d) {
  x <- blobs(n, d, 200L, spread = 0.7) * rep(seq_len(d)^-0.4, each = n)
  x / sqrt(rowSums(x^2))
}

standardised <- function(table) {
  x <- scale(stats::na.omit(as.data.frame(table)))
  matrix(x, nrow(x))
}

flight_columns <- c(
  "dep_time", "dep_delay", "arr_time", "arr_delay", "air_time", "distance", "sched_dep_time", "sched_arr_time"
)

makers <- list(
  diamonds = \() list(standardised(Filter(is.numeric, ggplot2::diamonds)), 8L),
  flights = \() list(standardised(nycflights13::flights[flight_columns]), 12L),
  letter = \() list(read_points("reference", "letter"), 26L),
  `blobs, long` = \() list(blobs(1e6, 2L, 16L, spread = 10), 16L),
  `blobs, medium` = \() list(blobs(1e5, 32L, 64L), 64L),
  `blobs, broad` = \() list(blobs(2e4, 256L, 100L), 100L),
  mnist = \() list(read_points("large", "mnist"), 10L),
  cifar_patches = \() list(read_points("large", "cifar_patches"), 50L),
  skin = \() list(read_points("reference", "skin"), 10L),
  `uniform noise` = \() list(matrix(stats::runif(5e5), ncol = 10L), 20L),
  `one Gaussian` = \() list(matrix(stats::rnorm(1e6), ncol = 32L, nrow = 31250L), 10L),
  embeddings = \() list(embeddings(2e4, 384L), 50L),
  `k = 2` = \() list(blobs(5e5, 8L, 10L, spread = 1), 2L),
  `k = 1,000` = \() list(blobs(5e4, 16L, 100L, spread = 2), 1000L),
  wide = \() list(blobs(200L, 2e4, 5L, spread = 0.2), 5L),
  duplicated = \() list(blobs(2000L, 4L, 16L)[sample.int(2000L, 3e5, replace = TRUE), ], 16L),
  sorted = \() list((\(x) x[order(x[, 1L]), ])(blobs(2e5, 4L, 16L, spread = 2)), 16L),
  # These five were added after tuning.
  `heavy tails` = \() list(exp(blobs(1e5, 12L, 8L, spread = 0.7)), 15L),
  `yes or no` = \() list((blobs(5e4, 60L, 12L, spread = 0.7) > 0.5) + 0, 12L),
  `one column` = \() list(matrix(stats::rgamma(5e5, 2)), 10L),
  colours = \() list(round(255 * stats::plogis(blobs(3e5, 3L, 12L, spread = 3) / 4)), 64L),
  `short table` = \() list(blobs(2000L, 6L, 5L, spread = 1.5), 5L),
  # Codebooks, and the indexes of vector databases.
  `titles, k = 512` = \() list(read_points("large", "titles"), 512L),
  `mnist, k = 256` = \() list(read_points("large", "mnist"), 256L),
  `cifar_patches, k = 1,000` = \() list(read_points("large", "cifar_patches"), 1000L),
  `embeddings, k = 1,000` = \() list(embeddings(5e4, 768L), 1000L),
  `embeddings, k = 4,096` = \() list(embeddings(1e5, 128L), 4096L)
)

needs_data <- grep("^(letter|mnist|cifar_patches|skin|titles)", names(makers), value = TRUE)

diamonds <- function(n) {
  x <- makers$diamonds()[[1L]]
  x[sample.int(nrow(x), n), ]
}

# Two standardised columns of a table of the size that is used in teaching.
volleyball <- function() {
  scale(utils::read.csv(data_file("volleyball.csv"))[c("blocks_per_set", "kills_per_set")])
}

# An input with its starting centres: distinct rows, drawn at random.
make_input <- function(name) {
  set.seed(1L)
  input <- stats::setNames(makers[[name]](), c("x", "k"))
  drawn <- unique(input$x[sample.int(nrow(input$x), min(nrow(input$x), 4L * input$k)), , drop = FALSE])
  c(input, list(name = name, centers = drawn[seq_len(input$k), , drop = FALSE]))
}
