# A fit inside a local Spark, against its own k-means. Run it as `tools/with-spark Rscript bench/spark.R`.

source("bench/common.R")
source("bench/inputs.R")
helpers <- new.env()
source("tests/testthat/helper-lazy.R", local = helpers)

folder <- tempfile()
dir.create(file.path(folder, "rows"), recursive = TRUE)
set.seed(1L)
x <- as.data.frame(blobs(2e6, 10L, 20L))
invisible(Map(arrow::write_parquet, split(x, rep(1:4, each = 5e5)), file.path(folder, "rows", paste0(1:4, ".parquet"))))

# Each side has a fresh Spark, so that neither warms Java up for the other.
three_rounds <- function(round) {
  connection <- helpers$connect_to_spark(folder, memory = "4G")
  on.exit(sparklyr::spark_disconnect(connection))
  table <- sparklyr::spark_read_parquet(connection, "blobs", file.path(folder, "rows"), memory = TRUE)
  do.call(rbind, lapply(1:3, round, table))
}

ours <- three_rounds(function(seed, table) {
  fit <- withr::with_seed(seed, timed(rkmeans_shards(table, 20L), budget = 0))
  scoring <- timed(dplyr::collect(dplyr::count(augment(fit$value, newdata = table), .cluster)), budget = 0)
  data.frame(seconds = fit$seconds, total = fit$value$tot.withinss, scoring = scoring$seconds)
})
theirs <- three_rounds(function(seed, table) {
  fit <- timed(sparklyr::ml_kmeans(table, ~., k = 20L, seed = seed), budget = 0)
  data.frame(seconds = fit$seconds, total = fit$value$summary$training_cost)
})
show_table("2,000,000 x 10, k = 20", data.frame(
  round = 1:3, ours = ours$seconds, ml_kmeans = theirs$seconds, share_of_time = ours$seconds / theirs$seconds,
  their_total_over_ours = theirs$total / ours$total, scoring = ours$scoring
))
