test_that("a number of clusters is searched for, unless effort is 0", {
  set.seed(1)
  x <- positive_groups(20L, 20L, width = 12L, noise = 0.01)
  for (family in c("kmeans", "kmedians", "angle")) {
    run <- function(...) withr::with_seed(2L, suppressMessages(rkcca(x, 20L, family, ...)))
    expect_true(is_same_partition(run()@cluster, rep(1:20, 20L)))
    expect_gt(glance(run(effort = 0))$tot.distance, 2 * glance(run())$tot.distance)
  }
})

test_that("reorder() renumbers every slot", {
  set.seed(1)
  fit <- rkcca(iris[1:4], 4L, "kmedians")
  sorted <- reorder(fit, "Petal.Length")
  expect_false(is.unsorted(sorted@centers[, "Petal.Length"]))
  afresh <- rkcca(iris[1:4], sorted@cluster, "kmedians", control = list(iter.max = 0))
  for (slot in c("centers", "cluster", "clusinfo", "cldist")) expect_equal(slot(sorted, slot), slot(afresh, slot))
  expect_identical(reorder(sorted, by = fit), fit)
})

test_that("texts that share no word with any seed do not crowd into one cluster", {
  set.seed(1)
  topic <- rep(1:5, 100L)
  x <- t(vapply(topic, function(j) tabulate(60L * (j - 1L) + sample(60L, 5L, TRUE), 300L), integer(300L)))
  for (distance in c("cosine", "hellinger", "kl")) {
    expect_lt(max(suppressWarnings(rkmeans(x, x[1:5, ], iter.max = 1L, distance = distance))$size), 150L)
  }
  agreement <- function(fit) flexclust::randIndex(fit@cluster, topic)
  theirs <- replicate(10L, agreement(flexclust::kcca(x, x[1:5, ], flexclust::kccaFamily("angle"))))
  expect_gte(agreement(rkcca(x, x[1:5, ], "angle")), mean(theirs))
})

test_that("an ejaccard fit has converged only if predict() gives its labels", {
  x <- apply(iris[1:4], 2L, function(values) (values - min(values)) / diff(range(values)))
  stuck <- 0L
  for (seed in 1:12) {
    set.seed(seed)
    warnings <- capture_warnings(fit <- suppressMessages(rkcca(x, 2L + seed %% 4L, "ejaccard")))
    stuck <- stuck + any(grepl("cannot converge", warnings))
    expect_identical(fit@converged, identical(predict(fit, x), fit@cluster))
  }
  expect_gt(stuck, 0L)
})
