# A fit inside a local Spark, against its own k-means. Run it as `tools/with-spark Rscript bench/spark.R`.

source("bench/common.R")
source("bench/inputs.R")
source("tests/testthat/helper-lazy.R")

folder <- tempfile()
dir.create(file.path(folder, "rows"), recursive = TRUE)
set.seed(1L)
x <- as.data.frame(blobs(2e6, 10L, 20L))
invisible(Map(arrow::write_parquet, split(x, rep(1:4, each = 5e5)), file.path(folder, "rows", paste0(1:4, ".parquet"))))

connection <- connect_to_spark(folder, memory = "4G")
table <- sparklyr::spark_read_parquet(connection, "blobs", file.path(folder, "rows"), memory = TRUE)

# The two take turns. The first round also pays for Java's compiler, and ours, which goes first, for most of that.
rounds <- lapply(1:3, function(seed) {
  ours <- withr::with_seed(seed, timed(rkmeans_shards(table, 20L), budget = 0))
  theirs <- timed(sparklyr::ml_kmeans(table, ~., k = 20L, seed = seed), budget = 0)
  scoring <- timed(dplyr::collect(dplyr::count(augment(ours$value, newdata = table), .cluster)), budget = 0)
  data.frame(
    seed, ours = ours$seconds, ml_kmeans = theirs$seconds, share_of_time = ours$seconds / theirs$seconds,
    their_total_over_ours = theirs$value$summary$training_cost / ours$value$tot.withinss, scoring = scoring$seconds
  )
})
show_table("2,000,000 x 10, k = 20", do.call(rbind, rounds))
sparklyr::spark_disconnect(connection)
