#' K-means over data in pieces
#'
#' Clusters data that lies in shards: files, database queries, or tables in a list. The data may be larger than memory,
#' or than one machine. It searches a sample for a start, and then runs Lloyd's algorithm over all rows in a few reads.
#'
#' @param shards A list or vector with an element for each shard, such as a path. Errors call a shard by its name, if
#'   it has one. Or a [lazy table][rkmeans-lazy] of a database, Arrow or Spark, which is never collected.
#' @param centers Integer: the number of clusters. Or a data frame or matrix of starting centres, as for [rkmeans()].
#' @param read A function that turns one element of `shards` into a table that [rkmeans()] accepts, such as `readRDS`.
#'   Columns are matched by name across shards, and an empty table or `NULL` is passed over. It must give the same rows
#'   in the same order whenever it is called, so a database query needs an `ORDER BY`. A shard that changes is an error
#'   at its next read. An error in `read` becomes the `parent` of ours.
#' @param cluster `NULL`, or workers from `parallel::makeCluster()` or `mirai::make_cluster()` that have rkmeans
#'   installed. See Where the work is done.
#' @param ... Must be empty. The arguments after it need their full names.
#' @param iter.max Integer: the most iterations.
#' @param nstart Integer: the number of starts on the sample. The shards are iterated over from the best.
#' @param effort Number from 0 to a million: how long the sample is searched. It gets four times the effort that
#'   [rkmeans()] would give it.
#' @param tol Number: the run ends once no centre moves by more than this share of a typical row's distance from its
#'   centre. With 0 it ends when no row changes its cluster.
#' @param weights String or `NULL`: the name of a column of case weights, which act as in [rkmeans()]. That column is
#'   not clustered on, unless `columns` names it.
#' @param columns Character vector, one-sided formula or `NULL`, as in [rkmeans()]. Factors and text take one more read
#'   to find their levels, up to 100,000 each. Calls that learn from all rows, such as `poly()`, are refused.
#' @param distance String: as in [rkmeans()], but for `"manhattan"` and `"wasserstein"`, whose medians do not follow
#'   from sums.
#' @param na.rm Logical: whether rows with a missing or infinite value, and rows that `distance` cannot measure, are
#'   left out and get the label `NA`. Otherwise they are an error.
#' @param labels Logical or `NULL`: whether the fit has a label for each row, which takes 4 bytes a row. By default it
#'   has, unless `shards` is a lazy table.
#' @param memory Number: how many bytes of rows this process may keep, besides the shard that it is reading. More
#'   memory saves reads. A sample of 200 rows a cluster, at least 4,000, is always kept.
#' @param threads Integer or `NULL`: how many threads each process uses. By default, the workers on a machine share out
#'   its cores.
#' @inheritParams rkmeans
#'
#' @section How often shards are read:
#' One pass checks the shards, and two draw samples: an even one, and then one that favours the rows which the first
#' serves badly, so that small, far groups are not missed. That sample is clustered by [rkmeans()]'s search.
#'
#' A pass of Lloyd's algorithm then keeps the rows that lie nearest a border between clusters, up to a tenth of all, and
#' of the others only their sums. Many iterations run on the kept rows before another pass is needed, so two or three
#' such passes are usual. A last one takes the sums of squares and the labels. From given centres no iteration may
#' differ from Lloyd's in memory, so the early ones, in which centres move far, take a pass each. So does each cluster
#' that falls empty.
#'
#' @section Where the work is done:
#' With no `cluster`, one shard is read at a time, in about four copies at the peak. As many shards as `memory` has
#' room for are kept from their second read on.
#'
#' With a `cluster`, shards are dealt to the workers in turn, and `read` runs there. Each worker reads its shards once
#' and keeps them all. It sends back sums, and the rows that are sampled or near a border. However the call ends, the
#' workers are left without the data and ready for other work. Ctrl-C therefore waits for the step that they are on. A
#' second Ctrl-C does not wait, and the cluster should then be stopped.
#'
#' The result is identical for any number and kind of workers.
#'
#' @return A fit like that of [rkmeans()] with `algorithm = "Lloyd"`, whose rows are those of the shards in turn. From
#'   the same centres the two agree, apart from near ties. With `labels = FALSE`, its `cluster` is `NULL`: use
#'   [predict()][predict.rkmeans] on each shard. `size` is a double vector if there are more than 2^31 - 1 rows.
#'
#' @seealso `vignette("large-data")`
#' @references
#' Bachem, O., Lucic, M. and Krause, A. (2018). Scalable k-means clustering via lightweight coresets. *KDD 2018*,
#' 1119-1127.
#'
#' @examples
#' paths <- tempfile(c("a", "b", "c"), fileext = ".rds")
#' pieces <- split(quakes, rep(1:3, length.out = 1000))
#' invisible(Map(saveRDS, pieces, paths))
#'
#' set.seed(1)
#' place <- ~ lat + long + depth
#' fit <- rkmeans_shards(paths, centers = 4, read = readRDS, columns = place, scale = TRUE)
#' summary(fit)
#'
#' workers <- parallel::makeCluster(2)
#' set.seed(1)
#' identical(rkmeans_shards(paths, 4, readRDS, workers, columns = place, scale = TRUE), fit)
#' parallel::stopCluster(workers)
#' unlink(paths)
#' @export
rkmeans_shards <- function(shards, centers, read = identity, cluster = NULL, ..., iter.max = 1000L, nstart = 1L,
                           effort = 1, tol = 0, weights = NULL, scale = NULL, na.rm = FALSE, columns = NULL,
                           distance = "euclidean", labels = NULL, memory = 250e6, threads = NULL) {
  check_dots_empty(...)
  if (missing(shards)) abort_missing("shards", "a list or vector with an element for each piece of the data")
  if (missing(centers)) abort_missing("centers", "a number of clusters, or starting centres")
  if (!is.function(read)) abort_argument("read", "a function, such as `readRDS`", read)
  if (!is.null(threads)) threads <- check_count(threads, max = 1024L)
  labels <- labels %||% !is_lazy(shards)
  job <- as_job(centers, iter.max, nstart, effort, tol, weights, scale, na.rm, distance, labels, memory)
  pool <- if (is_lazy(shards)) {
    check_lazy_arguments(!identical(read, identity), !is.null(cluster), job$labels)
    lazy_pool(shards, columns, weights, threads)
  } else if (is.null(cluster)) {
    local_pool(as_sources(shards), read, threads)
  } else {
    worker_pool(as_sources(shards), read, threads, cluster)
  }
  on.exit(pool$release(), add = TRUE)

  if (!is.null(columns)) job <- learn_columns(pool, job, columns)
  coded <- list(encoding = job$encoding, width = length(job$encoding$codings), sparse = FALSE)
  job$scale <- job$scale %||% scales_by_default(coded, job$distance)
  check_job_suits(job, coded)
  survey <- survey_pool(pool, job)
  job$layout <- shared_layout(survey, job)
  if (is_cluster_count(centers)) {
    job$seed <- as.double(sample.int(.Machine$integer.max, 2L))
  } else {
    job$start <- check_centers(centers, job$layout)
    inform_one_start(job$nstart)
  }
  job$spare <- call_rust("spare_memory", job$layout, job)
  result <- coordinate(pool, job, threads)
  fit <- sharded_fit(result, pool, job, survey)
  report_course(fit, result$refills)
  fit
}

#' Check the settings, and put them as the steps and the engine read them
#' @inheritParams rkmeans_shards
#' @return A "job". It later gains what `learn_columns()` finds, the `layout`, and a `seed` or a `start`.
#' @noRd
as_job <- function(centers, iter.max, nstart, effort, tol, weights, scale, na.rm, distance, labels, memory) {
  if (!is.null(weights) && !(is.character(weights) && length(weights) == 1L && !is.na(weights))) {
    abort_argument("weights", "the name of a column", weights)
  }
  distance <- check_choice(distance, distances)
  if (distance %in% median_distances) {
    hint <- "Its centres are medians, which do not follow from sums. Use `rkmeans()` on a sample."
    abort_combination("`shards`", paste0('`distance = "', distance, '"`'), hint)
  }
  list(
    k = if (is_cluster_count(centers)) check_count(centers) else NROW(centers), iter.max = check_count(iter.max),
    nstart = check_count(nstart, max = 1000000L), effort = check_number(effort, max = 1000000L),
    tol = check_number(tol), weights = weights, scale = if (!is.null(scale)) check_flag(scale),
    na.rm = check_flag(na.rm), distance = distance, labels = check_flag(labels), memory = check_number(memory)
  )
}

#' Run the engine's coordinator, and carry its requests to the pool and the replies back
#' @param pool A pool.
#' @param job A job.
#' @inheritParams rkmeans_shards
#' @return The engine's result, whose `cluster` has only the rows in use.
#' @noRd
coordinate <- function(pool, job, threads) {
  replies <- caught <- NULL
  # As in `poll_session()`, no condition may pass through the engine.
  keep <- function(condition) {
    caught <<- condition
    FALSE
  }
  courier <- function(request) {
    carry <- function() {
      if (!is.null(request)) replies <<- pool$run("answer", job, request)
      replies()
    }
    tryCatch(allowInterrupts(carry()), interrupt = keep, error = keep)
  }
  explain <- function(failure) {
    if (inherits(caught, "rkmeans_error")) stop(`[[<-`(caught, "call", user_call()))
    if (!is.null(caught)) resignal(caught)
    if (failure$kind == "too_few_rows") abort_too_few_rows(job$k, failure$facts[[2L]], job$layout)
  }
  call_rust("fit_shards", job$layout, job, courier, threads = threads, task = "Clustering shards", explain = explain)
}

#' @param result A list from `coordinate()`.
#' @param survey A list from `survey_pool()`.
#' @inheritParams coordinate
#' @return An object of class `"rkmeans"`.
#' @noRd
sharded_fit <- function(result, pool, job, survey) {
  starts <- list(init = if (is.null(job$start)) "sampled" else "given")
  method <- as_method("Lloyd", job$iter.max, job$effort)
  fit <- new_fit(replace(result, "cluster", list(NULL)), job$layout, method, starts)
  unweighted <- if (survey$sums[["unweighted"]] > 0) {
    fold_answers(pool$run("unweighted", job, unclass(fit)), function(all, more) c(all, list(more)))
  }
  size <- Reduce(`+`, lapply(unweighted, `[[`, "size"), as.double(result$size))
  fit$size <- if (sum(size) <= .Machine$integer.max) as.integer(size) else size
  if (!is.null(job$weights)) fit$details[c("weighted", "mean_weight")] <- list(TRUE, survey$sums[["mass"]] / sum(size))
  if (job$labels) fit$cluster <- label_shards(result$cluster, lapply(unweighted, `[[`, "labels"), survey$outlines)
  fit
}

#' @param labels Integer vector: the labels of the rows in use.
#' @param unweighted A list of integer vectors: the labels of the rows of weight 0.
#' @param outlines A list with the outline of each shard that has rows.
#' @return An integer vector with a label or `NA` for every row, named if every shard has row names.
#' @noRd
label_shards <- function(labels, unweighted, outlines) {
  ends <- cumsum(vapply(outlines, `[[`, 0, "height"))
  positions <- function(name) unlist(Map(function(one, end) one[[name]] + (end - one$height), outlines, ends))
  if (length(labels) < max(ends)) {
    labels <- replace(rep(NA_integer_, max(ends)), -positions("left_out"), labels)
    labels[positions("unweighted")] <- as.integer(unlist(unweighted))
  }
  row_names <- unlist(lapply(outlines, `[[`, "row_names"))
  if (length(row_names) == length(labels)) names(labels) <- row_names
  labels
}
