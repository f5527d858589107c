# What all shards must agree on. A "survey" describes some rows, of one shard or of many:
#   width, names, sparse   as in a table
#   sums       the `count` of rows in use, the values `stored`, the rows that are `unweighted`, and the others' `mass`
#   heaviest   the greatest weight
#   ranges     each column's least value above its greatest, if any row is in use
#   spread     the `n`, `mean` and `sd` of the complete rows, if they are to be scaled
#   moments    the same with `cor` for the rows in use, if the distance needs it
#   checksum   from a database alone: see lazy-checksum.R

#' @param pool A pool.
#' @param job A list from `as_job()`.
#' @return The survey of all rows, with a list of the shards' `outlines`.
#' @noRd
survey_pool <- function(pool, job) {
  outlines <- list()
  survey <- fold_answers(pool$run("survey", job), function(all, survey) {
    if (!is.null(survey$outline)) outlines[[length(outlines) + 1L]] <<- survey$outline
    if (is.null(all)) survey else pool_surveys(all, naming_shard(survey$source, align_survey(survey, all)))
  })
  if (is.null(survey$ranges)) {
    if (isTRUE(survey$sums[["unweighted"]] > 0)) abort("argument", "`weights` must be positive for some complete row.")
    abort("data", "No shard has any ", if (job$na.rm) "complete ", "rows.", hint = survey$cause)
  }
  remark_on_columns(survey, survey$numbered)
  c(survey, list(outlines = outlines))
}

#' Check that a shard has the columns of those before it, and put its survey in their order
#' @param survey,all Surveys.
#' @return `survey`.
#' @noRd
align_survey <- function(survey, all) {
  extra <- if (!is.null(all$names)) setdiff(survey$names, all$names)
  order <- match_columns(survey, columns_of(all))$columns
  if (length(extra) > 0L) abort("columns", "`shard` has columns that the first lacks: ", enumerate(extra), ".")
  if (is.null(order)) {
    return(survey)
  }
  reorder <- function(moments) {
    cor <- moments$cor[order, order, drop = FALSE]
    if (!is.null(moments)) list(n = moments$n, mean = moments$mean[order], sd = moments$sd[order], cor = cor)
  }
  survey[c("ranges", "spread", "moments")] <- list(
    survey$ranges[, order, drop = FALSE], reorder(survey$spread), reorder(survey$moments)
  )
  survey
}

#' @inheritParams align_survey
#' @return The survey of the rows of both. The first that has names gives them.
#' @noRd
pool_surveys <- function(all, survey) {
  all[c("ranges", "moments", "spread")] <- call_rust("pool_summaries", all, survey)
  all[c("names", "sparse", "sums", "heaviest")] <- list(
    all$names %||% survey$names, all$sparse || survey$sparse, all$sums + survey$sums, max(all$heaviest, survey$heaviest)
  )
  all
}

#' The columns and coordinates that all shards share
#' @param survey A list from `survey_pool()`.
#' @inheritParams survey_pool
#' @return A table without data, which also has what the bridge's `read_layout()` reads.
#' @noRd
shared_layout <- function(survey, job) {
  layout <- c(survey[c("width", "names", "sparse")], as.list(survey$sums[c("count", "stored")]))
  heaviest <- if (is.null(job$weights)) 1 else survey$heaviest
  layout[c("argument", "encoding", "heaviest")] <- list("shards", job$encoding, heaviest)
  layout$checksum <- survey$checksum
  check_job_suits(job, layout)
  moments <- survey$moments
  if (job$scale) {
    layout <- with_scaling(layout, shared_scaling(survey$spread, layout))
    layout$is_standardised <- TRUE
    if (!is.null(moments)) {
      moments[c("mean", "sd")] <- list(drop(to_engine_units(t(moments$mean), layout)), moments$sd / layout$scale)
    }
  }
  layout$ranges <- to_engine_units(survey$ranges, layout)
  in_distance(layout, job$distance, moments)
}

#' @param table A table without data: what is known of the columns so far.
#' @inheritParams survey_pool
#' @noRd
check_job_suits <- function(job, table) {
  if (job$distance != "euclidean") check_distance_suits(job$distance, table, job$scale, FALSE, NULL)
}

#' @param spread The `spread` of a survey.
#' @param layout A table without data.
#' @return A list of `center` and `scale`. An indicator's mean is its level's share.
#' @noRd
shared_scaling <- function(spread, layout) {
  scaling <- as_scaling(cbind(spread$mean, spread$sd), layout$sparse)
  for (coding in layout$encoding$codings[has_levels(layout$encoding)]) {
    columns <- match(coding$columns, layout$names)
    scaling$center[columns] <- 0
    scaling$scale[columns] <- level_scale(spread$mean[columns])
  }
  scaling
}
