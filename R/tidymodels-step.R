#' Add clusters to a recipe
#'
#' A step for the recipes package. `prep()` clusters the training rows on the chosen columns, and `bake()` adds each
#' row's nearest cluster as a factor.
#'
#' @param recipe A recipe.
#' @param ... Selectors of the columns to cluster on, as for [recipes::selections()]. They may be
#'   [of mixed types][rkmeans-tables].
#' @param num_clusters Integer: the number of clusters. With `tune()`, it is tuned from 2 to 10 by default.
#' @param options Named list of other arguments for [rkmeans()], such as `nstart`, `scale`, `distance` or `na.rm`.
#' @param name String: the name of the new column.
#' @param role String: its role.
#' @param keep_original_cols Logical: whether to keep the columns that were clustered.
#' @param trained Logical: whether the step has been prepared. `prep()` sets it.
#' @param skip Logical: whether `bake()` leaves the step out for new rows.
#' @param id String: a name for the step, unique in its recipe.
#'
#' @details
#' The factor always has the levels 1 to `num_clusters`. A row with a missing value gets `NA`, or is an error in
#' `prep()` unless `options` has `na.rm`. Frequency weights are used, and importance weights are not, as in other
#' unsupervised steps.
#'
#' `tidy()` of the step gives the centres, in the columns `terms`, `value`, `cluster` and `id`. The fit itself is the
#' step's `res`, without the labels of the training rows.
#'
#' @return The recipe, with the step added.
#' @seealso [The engine for tidyclust][rkmeans-tidyclust], where the clusters are the model.
#'
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' set.seed(1)
#' prepared <- recipes::recipe(mpg ~ disp + hp + wt, mtcars) |>
#'   step_rkmeans(recipes::all_predictors(), num_clusters = 3, options = list(scale = TRUE)) |>
#'   recipes::prep()
#' recipes::bake(prepared, head(mtcars))
#' tidy(prepared, number = 1)
#' @export
step_rkmeans <- function(recipe, ..., num_clusters = 5L, options = list(), name = ".cluster", role = "predictor",
                         keep_original_cols = TRUE, trained = FALSE, skip = FALSE, id = recipes::rand_id("rkmeans")) {
  if (!inherits(recipe, "recipe")) abort_argument("recipe", "a recipe from `recipes::recipe()`", recipe)
  if (!is.character(name) || length(name) != 1L || is.na(name) || !nzchar(name)) {
    abort_argument("name", "a string", name)
  }
  recipes::add_step(recipe, recipes::step(
    "rkmeans",
    terms = rlang::enquos(...), num_clusters = num_clusters, options = check_step_options(options), name = name,
    role = role, keep_original_cols = check_flag(keep_original_cols), trained = trained, res = NULL, columns = NULL,
    case_weights = NULL, skip = skip, id = id
  ))
}

#' @inheritParams step_rkmeans
#' @return The list.
#' @noRd
check_step_options <- function(options) {
  if (!is.list(options) || sum(nzchar(names(options))) < length(options)) {
    abort_argument("options", "a named list", options)
  }
  known <- setdiff(argument_names(rkmeans), c("x", "centers", "columns", "weights", "history"))
  unknown <- setdiff(names(options), known)
  if (length(unknown) > 0L) {
    abort(
      "argument", "`options` cannot set ", enumerate(unknown), ".",
      hint = paste0("It takes ", enumerate(known, most = length(known)), ".")
    )
  }
  options
}

#' @exportS3Method recipes::prep
prep.step_rkmeans <- function(x, training, info = NULL, ...) { # nolint: object_name_linter.
  k <- check_count(x$num_clusters, name = "num_clusters")
  columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  weights <- recipes::get_case_weights(info, training)
  is_weighted <- recipes::are_weights_used(weights, unsupervised = TRUE)
  fit <- NULL
  if (length(columns) > 0L) {
    weights <- if (isTRUE(is_weighted)) as.double(weights)
    fit_with <- function(...) rkmeans(training, k, ..., weights = weights, columns = columns)
    fit <- do.call(fit_with, x$options, quote = TRUE)
    fit["cluster"] <- list(NULL)
  }
  x[c("trained", "res", "columns", "case_weights")] <- list(TRUE, fit, columns, is_weighted)
  x
}

#' @exportS3Method recipes::bake
bake.step_rkmeans <- function(object, new_data, ...) { # nolint: object_name_linter.
  recipes::check_new_data(object$columns, object, new_data)
  fit <- object$res
  if (is.null(fit)) {
    return(new_data)
  }
  labels <- label_processed_rows(fit, new_data)
  new_data <- recipes::remove_original_cols(new_data, object, object$columns)
  if (object$name %in% names(new_data)) {
    abort("columns", "There is a column ", enumerate(object$name), " already.", hint = "Give the step another `name`.")
  }
  new_data[[object$name]] <- cluster_factor(labels, nrow(fit$centers))
  new_data
}

#' @export
print.step_rkmeans <- function(x, width = max(20L, getOption("width") - 30L), ...) {
  recipes::print_step(x$columns, x$terms, x$trained, "K-means clusters from ", width, case_weights = x$case_weights)
  invisible(x)
}

#' @export
tidy.step_rkmeans <- function(x, ...) {
  centers <- x$res$centers
  k <- NROW(centers)
  terms <- if (x$trained) rep(as.character(colnames(centers)), k) else recipes::sel2char(x$terms)
  unknown <- rep(NA_integer_, length(terms))
  new_tibble(list(
    terms = terms,
    value = as.double(if (k > 0L) t(centers) else unknown),
    cluster = cluster_factor(if (k > 0L) rep(seq_len(k), each = ncol(centers)) else unknown, k),
    id = rep(x$id, length(terms))
  ))
}

#' @exportS3Method generics::tunable
tunable.step_rkmeans <- function(x, ...) { # nolint: object_name_linter.
  # One cluster would be a constant column, which most models refuse.
  parameter <- list(pkg = "dials", fun = "num_clusters", range = c(2L, 10L))
  new_tibble(list(
    name = "num_clusters", call_info = list(parameter), source = "recipe", component = "step_rkmeans",
    component_id = x$id
  ))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_rkmeans <- function(x, ...) { # nolint: object_name_linter.
  "rkmeans"
}
