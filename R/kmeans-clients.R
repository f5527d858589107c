# A fit is also a "kmeans" object, for which other packages have methods. Ours would hide them.

#' Find another package's method for a call that has arguments which ours lacks
#' @param generic String: the name of an S3 generic.
#' @param package String: the package that defines it.
#' @param given Character vector or `NULL`: the names of those arguments.
#' @return The method for `"kmeans"`, if one is loaded and knows them all, or else `NULL`.
#' @noRd
kmeans_method <- function(generic, package, given) {
  method <- utils::getS3method(generic, "kmeans", optional = TRUE, envir = asNamespace(package))
  if (is.null(method) || is.null(given)) {
    return(NULL)
  }
  # Every method has `...`, which would swallow a misspelt name. So only those that it passes on there count.
  home <- topenv(environment(method))
  passed_on <- switch(environmentName(home),
    ggfortify = c(argument_names(home$autoplot.pca_common), argument_names(home$ggbiplot)),
    parameters = "names"
  )
  if (all(given %in% c(argument_names(method), passed_on))) method
}

#' @param fit An object of class `"rkmeans"`.
#' @param client String: what would use it.
#' @noRd
check_plain_euclidean <- function(fit, client) {
  if (!is_plain_euclidean(fit)) {
    abort(
      "client", client, " would assign rows by their plain Euclidean distance from `centers`, which this fit does not.",
      hint = "Use `predict()` with its own arguments, or cluster data that you have prepared, as with `scale()`."
    )
  }
}

#' Hand a call of `predict()` on, with the rows in the fit's columns and units
#' @inheritParams predict.rkmeans
#' @return What the other package's method returns.
#' @noRd
predict_elsewhere <- function(object, newdata, ...) {
  method <- kmeans_method("predict", "stats", ...names()) %||% check_dots_empty(...)
  if (is.null(newdata)) {
    return(method(object, ...))
  }
  check_plain_euclidean(object, paste("The method that takes", enumerate(...names())))
  rows <- new_rows(object, newdata)
  rows$table["rows"] <- list(NULL)
  method(object, to_engine_units(table_matrix(rows$table), rows$table), ...)
}

#' Fits in other packages
#'
#' A fit is a `"kmeans"` object, so what other packages do with those, they do with it. These methods see to it that
#' they get it right.
#'
#' * `all.equal()` compares the nine components of a [stats::kmeans()] result, and not how the fit was found.
#' * `clue::cl_predict()` gives the labels of [predict()][predict.rkmeans].
#' * `pmml::pmml()` exports only centres, so it refuses a fit that scales, weights or encodes its columns, takes missing
#'   cells, or has another distance.
#' * `predict()`, `autoplot()` and `plot()` hand a call on if it has arguments that only another package's method for
#'   `"kmeans"` knows, such as ggfortify's `frame`. That package must be loaded. `predict()` refuses to do so for
#'   such a fit.
#'
#' @param target,object,model A fit from [rkmeans()].
#' @param current Any object, such as another fit or a result of `kmeans()`.
#' @param newdata Rows, as for [predict.rkmeans()], or `NULL` for those that were clustered.
#' @param type String: `"class_ids"` or `"memberships"`.
#' @param ... Passed on to the next method.
#'
#' @return What the generic returns for a `"kmeans"` object.
#'
#' @examples
#' fit <- rkmeans(faithful, centers = 1)
#' all.equal(fit, rkmeans(faithful, fit$centers))
#' all.equal(fit, kmeans(faithful, centers = 1))
#' @name rkmeans-clients
#' @method all.equal rkmeans
#' @export
all.equal.rkmeans <- function(target, current, ...) {
  results <- function(fit) unclass(fit)[!names(fit) %in% c("details", "history")]
  if (inherits(current, "kmeans")) all.equal(results(target), results(current), ...) else NextMethod()
}

#' @rdname rkmeans-clients
#' @exportS3Method clue::cl_predict
cl_predict.rkmeans <- function(object, newdata = NULL, # nolint: object_name_linter.
                               type = c("class_ids", "memberships"), ...) {
  if (is.null(newdata)) {
    return(NextMethod())
  }
  labels <- unname(predict.rkmeans(object, newdata))
  is_ids <- check_choice(type, c("class_ids", "memberships")) == "class_ids"
  if (is_ids) clue::as.cl_class_ids(labels) else clue::as.cl_membership(labels)
}

#' @rdname rkmeans-clients
#' @exportS3Method pmml::pmml
pmml.rkmeans <- function(model, ...) { # nolint: object_name_linter.
  check_plain_euclidean(model, "The exported model")
  NextMethod()
}
