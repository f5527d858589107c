data_slots <- c(
  "k", "cluster", "iter", "converged", "centers", "cldist", "clusinfo", "index", "control",
  "second", "xrange", "xcent", "totaldist", "clsim"
)

# Rows without near ties, in the range that the family needs.
family_data <- function(family, n = 150L, d = 6L) {
  x <- matrix(stats::rnorm(4L * d, sd = 1.5), 4L)[sample.int(4L, n, replace = TRUE), ] + stats::rnorm(n * d)
  dimnames(x) <- list(paste0("row", seq_len(n)), paste0("c", seq_len(d)))
  if (family == "ejaccard") stats::plogis(3 * x) else x
}

expect_same_slots <- function(ours, theirs, slots = intersect(data_slots, methods::slotNames(theirs))) {
  testthat::expect_true(methods::validObject(ours))
  testthat::expect_identical(class(ours), class(theirs))
  pick <- function(fit) sapply(slots, methods::slot, object = fit, simplify = FALSE)
  testthat::expect_equal(pick(ours), pick(theirs), tolerance = 1e-10)
}

test_that("from the same start, every slot is kcca()'s", {
  for (name in engine_families) {
    compared <- 0L
    family <- flexclust::kccaFamily(name)
    for (seed in 1:4) {
      set.seed(seed)
      x <- family_data(name, d = c(6L, 3L, 20L, 9L)[[seed]])
      rough <- rkcca(x, 3L, name)@cluster
      for (k in list(x[!duplicated(rough, fromLast = TRUE), ], unname(rough), rep_len(1:3, 150L))) {
        theirs <- flexclust::kcca(x, k, family, simple = seed == 4L)
        # Where flexclust drops an empty cluster, the two differ on purpose.
        if (theirs@k < 3L) next
        # A mean need not be the best Jaccard centre, so both may cycle.
        ours <- suppressWarnings(rkcca(x, k, family, simple = seed == 4L), classes = "rkmeans_warning_convergence")
        expect_same_slots(ours, theirs)
        compared <- compared + 1L
      }
    }
    expect_gte(compared, 10L)
  }
})

test_that("a fit that runs out has kcca()'s slots, and says so", {
  set.seed(1)
  for (name in engine_families) {
    x <- family_data(name)
    for (limit in 1:2) {
      control <- list(iter = limit)
      expect_warning(ours <- rkcca(x, x[1:5, ], name, control = control), class = "rkmeans_warning_convergence")
      expect_same_slots(ours, flexclust::kcca(x, x[1:5, ], flexclust::kccaFamily(name), control = control))
    }
  }
})

test_that("binary rows and saved data are kcca()'s too", {
  set.seed(1)
  x <- (matrix(runif(1200L), 100L) < runif(36L)[rep(0:2, length.out = 100L) * 12L + rep(1:12, each = 100L)]) + 0
  x[, 1L] <- 1
  centers <- matrix(runif(36L), 3L)
  for (name in c("ejaccard", "angle")) {
    ours <- rkcca(x, centers, name, save.data = TRUE)
    theirs <- flexclust::kcca(x, centers, flexclust::kccaFamily(name), save.data = TRUE)
    expect_same_slots(ours, theirs)
    expect_equal(ours@data@get("designMatrix"), theirs@data@get("designMatrix"))
  }
})

test_that("k-means++ draws in proportion to squared distance", {
  # With k = n, each row stays the centre that it was drawn as, so the labels give the order of the draws.
  x <- cbind(c(0, 1, 3, 4), c(0, 2, 1, 4))
  for (name in c("kmeans", "kmedians")) {
    squares <- as.matrix(dist(x, if (name == "kmeans") "euclidean" else "manhattan"))^2
    orders <- unname(as.matrix(expand.grid(1:4, 1:4, 1:4)))
    orders <- orders[apply(orders, 1L, anyDuplicated) == 0L, ]
    chance <- function(rows) {
      nearest <- pmin(squares[rows[[1L]], ], squares[rows[[2L]], ])
      proportions(squares[rows[[1L]], ])[[rows[[2L]]]] * proportions(nearest)[[rows[[3L]]]] / 4
    }
    set.seed(1)
    draw <- function() order(rkcca(x, 4L, name, control = list(initcent = "kmeanspp"), simple = TRUE)@cluster)[1:3]
    counts <- table(factor(replicate(1500L, toString(draw())), apply(orders, 1L, toString)))
    expect_gt(chisq.test(counts, p = apply(orders, 1L, chance))$p.value, 0.001)
    expect_lt(chisq.test(counts)$p.value, 1e-10)
  }
})

test_that("whole weights act as repeated rows", {
  set.seed(1)
  weights <- sample(0:3, 150L, replace = TRUE)
  for (name in engine_families) {
    x <- family_data(name)
    centers <- rkcca(x, 3L, name)@centers
    weighted <- rkcca(x, centers, name, weights)
    repeated <- rkcca(x[rep(1:150, weights), ], centers, name)
    expect_same_slots(weighted, repeated, c("centers", "iter", "xcent"))
    expect_identical(weighted@cluster, predict(repeated, x))
    expect_equal(glance(weighted)[1:3], glance(repeated)[1:3])
  }
})

test_that("ties, outliers, magnitudes and empty clusters are handled", {
  set.seed(1)
  expect_identical(split_of(rkcca(c(six, 9999999), 3L, nstart = 20L)@cluster), "1112223")
  for (name in c("kmeans", "kmedians")) {
    for (x in list(six * 1e155, six * 1e-170, six + 1.7e12)) {
      fit <- rkcca(x, cbind(x[c(1L, 2L)]), name)
      expect_identical(fit@cluster, rep(1:2, each = 3L))
      expect_identical(vapply(x, predict, 0L, object = fit), fit@cluster)
    }
    expect_message(fit <- rkcca(six, cbind(c(2, 12, 500)), name), class = "rkmeans_message_empty_cluster")
    expect_identical(sort(fit@clusinfo$size), 1:3)
    tied <- rkcca(six, cbind(c(12, 2)), name)
    expect_identical(c(predict(tied, rep(7, 20L)), flexclust::predict(tied, cbind(rep(7, 20L)))), rep(1L, 40L))
  }
  expect_identical(rkcca(rbind(c(1, 0), c(-2, 0)), 1L, "angle")@totaldist, 2)
  expect_identical(rkcca(six, 1L)@second, rep(NA_integer_, 6L))
  expect_identical(rkcca(c(six, NA), cbind(c(2, 12)), na.rm = TRUE)@cldist[, 1L], c(1, 0, 1, 1, 0, 1, NA))
})

test_that("more starts find no worse a fit, on any threads and instruction set", {
  for (name in engine_families) {
    x <- withr::with_seed(1L, family_data(name, n = 3000L, d = 9L))
    fit <- function(nstart, threads) {
      withr::with_seed(
        1L, rkcca(x, 7L, name, control = list(init = "kmeanspp"), nstart = nstart, effort = 0, threads = threads)
      )
    }
    best <- fit(8L, 2L)
    expect_identical(withr::with_options(list(rkmeans.simd = "portable"), fit(8L, 1L)), best)
    loss <- function(fit) sum(fit@cldist[, 1L]^if (name == "kmeans") 2 else 1)
    expect_lt(loss(best), loss(fit(1L, 2L)))
  }
})

test_that("sparse rows give the dense fit, and are never made dense", {
  skip_if_not_installed("Matrix")
  set.seed(1)
  x <- Matrix::rsparsematrix(200L, 30L, 0.4, rand.x = runif)
  for (name in c("kmeans", "angle", "ejaccard")) {
    fit <- rkcca(x, x[1:4, ], name)
    expect_same_slots(fit, rkcca(as.matrix(x), as.matrix(x[1:4, ]), name))
    expect_identical(predict(fit, x), fit@cluster)
    expect_equal(rsilhouette(fit, x)[, ], rsilhouette(fit, as.matrix(x))[, ])
  }
  expect_error(rkcca(x, 2L, "kmedians"), "sparsity", class = "rkmeans_error_sparse")
  expect_error(rkcca(x, 2L, "jaccard"), "sparsity", class = "rkmeans_error_sparse")
  expect_error(rkcca(x, 2L, save.data = TRUE), "sparsity", class = "rkmeans_error_sparse")
  # Dense, this would take 80 GB.
  huge <- Matrix::sparseMatrix(rep(1:1e5, 2L), sample.int(1e5, 2e5, replace = TRUE), x = 1, dims = c(1e5, 1e5))
  for (name in c("kmeans", "angle")) expect_length(augment(rkcca(huge, 2L, name), huge)$.cluster, 1e5)
})

test_that("what needs flexclust is handed over", {
  x <- as.matrix(iris[1:4])
  centers <- x[c(1L, 60L, 120L), ]
  custom <- flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans, name = "kmeans")
  cases <- list(
    list(family = flexclust::kccaFamily("kmeans", trim = 0.2)), list(family = custom),
    list(group = rep(1:50, each = 3L)), list(control = list(classify = "simann"))
  )
  for (case in cases) {
    run <- function(f) withr::with_seed(1L, do.call(f, c(list(x, centers), case)))
    expect_same_slots(suppressWarnings(run(rkcca)), run(flexclust::kcca), c("centers", "iter"))
  }
  set.seed(1)
  expect_identical(rkcca(diag(2L)[rep(1:2, 5L), ], 2L, "jaccard", nstart = 2L)@family@name, "jaccard")
  expect_warning(rkcca(x, rbind(centers, 99), custom), "3 of 4", class = "rkmeans_warning_empty_cluster")
  expect_warning(rkcca(diag(2, 2L), 2L, "ejaccard", simple = TRUE), class = "rkmeans_warning_jaccard")
  expect_error(rkcca(x, 3L, custom, weights = 1:150), "`weights`", class = "rkmeans_error_argument")
  expect_error(rkcca(x, 1L, custom), class = "rkmeans_error_flexclust")
})

test_that("bad input gets the errors of rkmeans()", {
  for (x in list(iris, c(six, NA), dist(six), six_rows[0L, ], scale(cbind(six, 1)))) {
    theirs <- expect_error(rkmeans(x, 2L), class = "rkmeans_error")
    # rkcca() has no `na.rm = "cells"` to offer.
    message <- sub(', or `na.rm = "cells"`[^.]*', "", conditionMessage(theirs))
    expect_error(rkcca(x, 2L), message, fixed = TRUE, class = class(theirs)[[1L]])
  }
  for (k in list(2.5, NA, -1, factor(3), 2:4, c(1, 1, 1, 3, 3, 3), cbind(c(1, 1)))) {
    expect_error(rkcca(six, k), "`k`", class = "rkmeans_error_argument")
  }
  expect_error(rkcca(six, 7L), "`k` asks for 7", class = "rkmeans_error_too_few_rows")
  for (control in list(list(iter = -1), list(iterations = 5), list(3), list(init = "k++"), list(iter = "a"), 5)) {
    expect_error(rkcca(six, 2L, control = control), class = "rkmeans_error_argument")
  }
  expect_error(rkcca(six, 2L, "cosine"), "`family`", class = "rkmeans_error_argument")
  expect_error(rkcca(six, 2L, weights = 1:2), "`weights`", class = "rkmeans_error_argument")
  expect_error(rkcca(six, 2L, nstarts = 2L), "nstarts", class = "rkmeans_error_argument")
})

test_that("a zero row under the angle family is named", {
  x <- rbind(a = c(1, NA), b = c(1, 2), c = c(0, 0), d = c(2, 1))
  expect_error(rkcca(x, 2L, "angle", na.rm = TRUE), "Row 3 (c)", fixed = TRUE, class = "rkmeans_error_zero_row")
  expect_error(rkcca(x[c(2L, 4L), ], x[2:3, ], "angle"), "Centre 2", class = "rkmeans_error_zero_row")
  skip_if_not_installed("Matrix")
  expect_error(rkcca(Matrix::Matrix(x[-1L, ], sparse = TRUE), 2L, "angle"), "Row 2", class = "rkmeans_error_zero_row")
})

test_that("every edited part of a family is honoured", {
  x <- as.matrix(iris[1:4])
  start <- x[c(1L, 60L, 120L), ]
  rounded <- flexclust::kccaFamily("kmeans")
  rounded@allcent <- function(x, cluster, k) unname(round(rowsum(x, cluster) / tabulate(cluster)))
  biased <- flexclust::kccaFamily("kmeans")
  biased@cluster <- function(x, centers, n = 1, distmat = flexclust::distEuclidean(x, centers)) {
    max.col(-t(t(distmat) * 1:3), "first")
  }
  for (family in list(rounded, biased)) {
    fit <- rkcca(x, start, family, simple = TRUE)
    expect_equal(fit@centers, withr::with_seed(1L, flexclust::kcca(x, start, family, simple = TRUE))@centers)
    expect_false(isTRUE(all.equal(fit@centers, rkcca(x, start)@centers)))
  }
  expect_identical(predict(fit, x), fit@cluster)

  together <- flexclust::kccaFamily("kmeans", groupFun = function(cluster, group, distmat) as.integer(group))
  expect_identical(rkcca(x, start, together, group = iris$Species, simple = TRUE)@cluster, as.integer(iris$Species))
})

test_that("no iterations leave the centres where they start", {
  still <- list(iter = 0)
  fit <- expect_silent(rkcca(six, cbind(c(0, 5)), control = still))
  expect_identical(c(fit@centers), c(0, 5))
  expect_identical(fit@cluster, c(1L, 1L, 2L, 2L, 2L, 2L))
  expect_identical(fit@iter, 0L)
  expect_identical(c(rkcca(six, c(1, 2, 2, 2, 2, 2), control = still)@centers), c(1, 8.2))
  for (name in c("kmeans", "kmedians")) expect_in(c(rkcca(six, 3L, name, control = still)@centers), six)
  expect_equal(rowSums(rkcca(six_rows, 2L, "angle", control = still)@centers^2), c(1, 1))
})

test_that("a centre that flexclust leaves without rows keeps its place", {
  custom <- flexclust::kccaFamily(dist = flexclust::distMax, cent = colMeans)
  expect_warning(
    fit <- rkcca(c(3.5, 4, 10, 10.5), cbind(c(0.5, 7, 13.5)), custom, control = list(iter.max = 1L)),
    class = "rkmeans_warning_convergence"
  )
  expected <- list(size = c(2L, 0L, 2L), max_dist = c(0.5, NA, 0.5))
  expect_identical(as.list(tidy(name_clusters(fit, c("a", "b", "c")))[names(expected)]), expected)
})
