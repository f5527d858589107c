#' K-means over data in pieces
#'
#' Runs Lloyd's algorithm, exactly, on data that lies in shards: files, database queries, or tables in a list. The data
#' may be larger than memory, or than one machine.
#'
#' @param shards A list or vector with an element for each shard, such as a path. Errors call a shard by its name, if
#'   it has one.
#' @param centers Integer: the number of clusters. Or a data frame or matrix of starting centres, as for [rkmeans()].
#' @param read A function that turns one element of `shards` into a table that [rkmeans()] accepts, such as `readRDS`.
#'   Columns are matched by name across shards, and an empty table or `NULL` is passed over. It must give the same rows
#'   in the same order whenever it is called, so a database query needs an `ORDER BY`.
#' @param cluster `NULL`, or workers from `parallel::makeCluster()` or `mirai::make_cluster()` that have rkmeans
#'   installed. See Where the work is done.
#' @param ... Must be empty. The arguments after it need their full names.
#' @param iter.max Integer: the most iterations.
#' @param nstart Integer: the number of starts on the seeding's sample. The shards are iterated over once.
#' @param labels Logical: whether the fit has a label for each row. That takes 4 bytes a row.
#' @param threads Integer or `NULL`: how many threads each process uses. By default, the workers on a machine share out
#'   its cores.
#' @inheritParams rkmeans
#'
#' @section Where the work is done:
#' With no `cluster`, one shard is in memory at a time, in about four copies at the peak. Every shard is read again for
#' each iteration, twice more to check and to finish, and five more times to seed, so use a format that is quick to
#' read.
#'
#' With a `cluster`, shards are dealt to the workers in turn, and `read` runs there. Each worker reads its shards once,
#' and keeps them with 16 bytes a row of bounds. In an iteration, the centres go to each worker and their sums come
#' back from each shard. However the call ends, the workers are left without the data and ready for other work. Ctrl-C
#' therefore waits for the step that they are on. A second Ctrl-C does not wait, and the cluster should then be stopped.
#'
#' The result is identical for any number and kind of workers. On Linux, the default sockets of `makeCluster()` can add
#' 90 ms to each iteration. `vignette("speed")` shows how to turn that off.
#'
#' @section Seeding:
#' k-means|| draws one row, and then 2k more in each of three passes, with chances in proportion to the squared
#' distance from those drawn before. [rkmeans()] clusters that sample, weighted by how many rows each stands for.
#'
#' @return A fit like that of [rkmeans()] with `algorithm = "Lloyd"`, whose rows are those of the shards in turn. From
#'   the same centres the two agree, apart from near ties. With `labels = FALSE`, its `cluster` is `NULL`: use
#'   [predict()][predict.rkmeans] on each shard. `size` is a double vector if there are more than 2^31 - 1 rows.
#'
#' @references
#' Bahmani, B., Moseley, B., Vattani, A., Kumar, R. and Vassilvitskii, S. (2012). Scalable k-means++. *Proceedings of
#' the VLDB Endowment* 5, 622-633.
#'
#' @examples
#' paths <- tempfile(c("a", "b", "c"), fileext = ".rds")
#' pieces <- split(quakes[c("lat", "long", "depth")], rep(1:3, length.out = 1000))
#' invisible(Map(saveRDS, pieces, paths))
#'
#' set.seed(1)
#' fit <- rkmeans_shards(paths, centers = 4, read = readRDS, scale = TRUE)
#' summary(fit)
#'
#' workers <- parallel::makeCluster(2)
#' set.seed(1)
#' identical(rkmeans_shards(paths, 4, readRDS, workers, scale = TRUE), fit)
#' parallel::stopCluster(workers)
#' unlink(paths)
#' @export
rkmeans_shards <- function(shards, centers, read = identity, cluster = NULL, ..., iter.max = 1000L, nstart = 1L,
                           scale = FALSE, na.rm = FALSE, labels = TRUE, threads = NULL) {
  check_dots_empty(...)
  if (missing(shards)) abort_missing("shards", "a list or vector with an element for each piece of the data")
  if (missing(centers)) abort_missing("centers", "a number of clusters, or starting centres")
  if (!is.function(read)) abort_argument("read", "a function, such as `readRDS`", read)
  method <- as_method("Lloyd", iter.max)
  nstart <- check_count(nstart, max = 1000000L)
  labels <- check_flag(labels)
  job <- list(
    read = read, k = if (is_cluster_count(centers)) check_count(centers) else NROW(centers), scale = check_flag(scale),
    na.rm = check_flag(na.rm), threads = if (!is.null(threads)) check_count(threads, max = 1024L)
  )
  sources <- as_sources(shards)
  frame <- environment()
  pool <- if (is.null(cluster)) local_pool(sources, job, frame) else worker_pool(sources, job, frame, cluster)
  on.exit(pool$release(), add = TRUE)

  layout <- shared_layout(pool$survey(), job)
  given <- if (!is_cluster_count(centers)) to_engine_units(check_centers(centers, layout), layout$frame)
  if (!is.null(given)) inform_one_start(nstart)
  pool$settle(layout)
  course <- iterate_shards(pool, given %||% seed_shards(pool, job, nstart), method$iter.max)
  result <- sharded_result(pool, course, layout, labels)
  layout$row_names <- result$row_names
  fit <- new_fit(result, layout, method, list(init = if (is.null(given)) "kmeans||" else "given"))
  report_course(fit, course$refills)
  fit
}

#' Take the last pass, which finds the sums of squares
#' @param pool A pool.
#' @param course A list from `iterate_shards()`.
#' @param layout A list from `shared_layout()`.
#' @param labels Logical: whether to collect the labels.
#' @return A list like the engine's result for a fit in memory, with `row_names`.
#' @noRd
sharded_result <- function(pool, course, layout, labels) {
  parts <- pool$ask("finish_step", list(course$state, course$means, labels), function(parts, part) c(parts, list(part)))
  join <- function(name) unlist(lapply(parts, `[[`, name))
  size <- course$size
  overall <- colSums(course$means * (size / sum(size)))
  restore <- function(squares) squares * layout$frame$scale * layout$frame$scale
  within <- restore(Reduce(`+`, lapply(parts, `[[`, "withinss")))
  between <- restore(sum(size * colSums((t(course$means) - overall)^2)))
  cluster <- join("cluster")
  row_names <- join("row_names")
  list(
    cluster = cluster, row_names = if (length(row_names) == length(cluster)) row_names,
    centers = to_data_units(course$means, layout$frame), totss = sum(within) + between, withinss = within,
    total = sum(within), betweenss = between, size = if (sum(size) <= .Machine$integer.max) as.integer(size) else size,
    iter = course$iter, converged = course$converged, start_totals = sum(within)
  )
}

#' @inheritParams sum_step
#' @param means A matrix: the mean of each cluster.
#' @param labels Logical.
#' @return A list of `withinss` and, if asked for, `cluster` and `row_names`.
#' @noRd
finish_step <- function(shard, state, means, labels) {
  part <- list(withinss = 0)
  if (!is.null(shard$handle)) {
    assign_rows(shard, state)
    part <- shard_call(shard, "finish_shard", means, labels)
  }
  if (labels) part[c("cluster", "row_names")] <- list(for_all_rows(part$cluster %||% integer(), shard), shard$row_names)
  part
}
