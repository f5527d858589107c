# tidyclust is not needed here. A package of that name stands in for it, and declares the model as it does.
install_stand_in <- function(library) {
  source <- file.path(withr::local_tempdir(), "tidyclust")
  dir.create(file.path(source, "R"), recursive = TRUE)
  write.dcf(list(Package = "tidyclust", Version = "0.0.1"), file.path(source, "DESCRIPTION"))
  directives <- c("export(extract_cluster_assignment)", "S3method(extract_cluster_assignment, kmeans)")
  writeLines(directives, file.path(source, "NAMESPACE"))
  code <- expression(
    .onLoad <- function(...) {
      modelenv::set_new_model("k_means")
      modelenv::set_model_mode("k_means", "partition")
    },
    extract_cluster_assignment <- function(object, ...) UseMethod("extract_cluster_assignment"),
    extract_cluster_assignment.kmeans <- function(object, prefix) { # nolint: object_name_linter, object_length_linter.
      data.frame(.cluster = paste0(prefix, match(object$cluster, unique(object$cluster))))
    }
  )
  writeLines(as.character(code), file.path(source, "R", "model.R"))
  withr::local_envvar(R_TESTS = "")
  utils::install.packages(source, library, repos = NULL, type = "source", quiet = TRUE, INSTALL_opts = "--no-test-load")
}

arrests <- as.matrix(USArrests)

test_that("the engine is registered in either order of loading, once, and runs as registered", {
  skip_if_not_installed("modelenv")
  skip_on_cran()
  library <- withr::local_tempdir()
  install_stand_in(library)
  withr::local_libpaths(library, action = "prefix")
  expect_registered <- function(order) {
    printed <- run_fresh_r(env = c(ORDER = order), {
      stopifnot(!any(c("tidyclust", "modelenv", "recipes") %in% loadedNamespaces()))
      if (Sys.getenv("ORDER") == "ours last") unloadNamespace("rkmeans")
      for (package in c("tidyclust", "rkmeans")) loadNamespace(package)
      if (Sys.getenv("ORDER") == "ours last") {
        unloadNamespace("rkmeans")
        invisible(loadNamespace("rkmeans"))
      }
      run <- function(entry, ...) do.call(getExportedValue(entry$func[["pkg"]], entry$func[["fun"]]), c(...))
      new_data <- cbind(a = c(11, NA, 1, 2))
      k <- stats::setNames(list(2L), modelenv::get_model_arg("k_means", "rkmeans")$original)
      object <- list(fit = run(modelenv::get_fit("k_means")$value[[1L]], list(x = new_data, na.rm = TRUE), k))
      writeLines(toString(modelenv::get_from_env("k_means")$engine))
      writeLines(toString(modelenv::get_dependency("k_means")$pkg[[1L]]))
      for (type in c("cluster", "raw")) {
        entry <- modelenv::get_pred_type("k_means", type)$value[[1L]]
        writeLines(toString(run(entry, entry$args)))
      }
      writeLines(toString(tidyclust::extract_cluster_assignment(object$fit, prefix = "C")$.cluster))
    })
    predicted <- c("Cluster_1, NA, Cluster_2, Cluster_2", "1, NA, 2, 2", "C1, NA, C2, C2")
    expect_identical(printed, c("rkmeans", "rkmeans, tidyclust", predicted))
  }
  expect_registered("ours first")
  expect_registered("ours last")
})

test_that("the fit is that of kmeans(), numbered by first rows", {
  theirs <- withr::with_seed(3L, stats::kmeans(arrests, 6L, nstart = 3L))
  ours <- withr::with_seed(3L, .k_means_fit_rkmeans(arrests, 6L, nstart = 3L, algorithm = "Hartigan-Wong"))
  first <- unique(theirs$cluster)
  expect_true(is.unsorted(first))
  expect_identical(unname(ours$cluster), match(theirs$cluster, first))
  expect_equal(ours$centers, theirs$centers[first, ], ignore_attr = TRUE)
  expect_equal(ours$withinss, theirs$withinss[first])
  expect_identical(attr(ours, "training_data"), arrests)
  expect_identical(.k_means_predict_rkmeans(ours, arrests), factor(paste0("Cluster_", ours$cluster)))
})

test_that("rows are kept for tidyclust's metrics only where those would be the fit's own sums", {
  withr::local_seed(1L)
  for (setting in list(list(scale = TRUE), list(distance = "manhattan"))) {
    expect_message(fit <- do.call(.k_means_fit_rkmeans, c(list(arrests, 3L), setting)), "metrics")
    expect_null(attr(fit, "training_data"))
    expect_identical(as.integer(.k_means_predict_rkmeans(fit, arrests)), unname(fit$cluster))
  }
  for (setting in list(list(size = "equal"), list(trim = 0.1), list(weights = 1:50))) {
    expect_null(attr(do.call(.k_means_fit_rkmeans, c(list(arrests, 3L), setting)), "training_data"))
  }
})

test_that("predictions take the names given, and an incomplete row gets none", {
  rows <- cbind(a = c(1, NA, 11, 21))
  fit <- .k_means_fit_rkmeans(rows, 3L, na.rm = TRUE)
  named <- factor(c("low", NA, "mid", "high"), c("low", "mid", "high"))
  expect_identical(.k_means_predict_rkmeans(fit, rows, labels = levels(named)), named)
})

test_that("errors name tidyclust's arguments", {
  expect_error(.k_means_fit_rkmeans(arrests), "`num_clusters` is missing", class = "rkmeans_error_argument")
  expect_error(.k_means_fit_rkmeans(arrests, 2.5), "`num_clusters` must", class = "rkmeans_error_argument")
  fit <- .k_means_fit_rkmeans(arrests, arrests[1:2, ])
  for (labels in list("a", c("a", "a"))) {
    expect_error(.k_means_predict_rkmeans(fit, arrests, labels = labels), "2 distinct names")
  }
})
