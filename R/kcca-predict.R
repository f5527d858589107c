# flexclust turns `predict()` into an S4 generic, whose method would read new rows for our fits in its own way.

#' Have that method pass our fits to `predict.kccasimple()`, whenever flexclust is loaded
#' @noRd
share_predict_with_flexclust <- function() {
  setHook(packageEvent("flexclust", "onLoad"), function(...) wrap_flexclust_predict())
  if (isNamespaceLoaded("flexclust")) wrap_flexclust_predict()
}

#' @noRd
wrap_flexclust_predict <- function() {
  flexclust <- asNamespace("flexclust")
  generic <- flexclust::predict
  theirs <- methods::getMethod(generic, "kccasimple")
  method <- function(object, ...) {
    # flexclust's plots make their own matrices of points, under names of their own.
    is_internal <- identical(topenv(parent.frame()), flexclust) && ...length() > 0L && is.matrix(..1)
    if (is_rkcca_fit(object) && !is_internal) predict.kccasimple(object, ...) else theirs(object, ...)
  }
  methods::setMethod(generic, "kccasimple", method, where = new.env(parent = flexclust))
}

#' @param object An object of class `"kccasimple"`.
#' @return Logical: whether this package made it. Format 1 has no `details`, but has our rule for assigning rows.
#' @noRd
is_rkcca_fit <- function(object) {
  !is.null(attr(object, "details")) || same_code(object@family@cluster, engine_family("kmeans")@cluster)
}
