test_that("results are identical for any thread count and instruction set", {
  set.seed(1)
  x <- blobs(40000L, 9L, 12L, spread = 1)
  for (algorithm in eval(formals(rkmeans)$algorithm)) {
    run <- function(threads, simd = NULL) {
      withr::local_options(rkmeans.simd = simd)
      withr::with_seed(1, rkmeans(x, 12, nstart = 2, algorithm = algorithm, init = "kmeans++", threads = threads))
    }
    expected <- run(1L)
    expect_identical(run(2L), expected)
    expect_identical(run(2L, "avx2"), expected)
    expect_identical(run(2L, "portable"), expected)
  }
})

test_that("the default thread count keeps to the limits, and the option overrides it", {
  threads <- function() call_rust("describe_session")$threads
  withr::local_options(rkmeans.threads = NULL)
  withr::with_envvar(c(OMP_THREAD_LIMIT = "1"), expect_identical(threads(), 1L))
  withr::with_envvar(c("_R_CHECK_LIMIT_CORES_" = "TRUE"), expect_lte(threads(), 2L))
  withr::with_options(list(rkmeans.threads = 3), expect_identical(threads(), 3L))
  withr::with_options(list(rkmeans.simd = "portable"), expect_identical(call_rust("describe_session")$simd, "portable"))
})

test_that("forked children can fit after the parent has", {
  skip_on_os("windows")
  skip_on_cran()
  output <- run_fresh_r({
    fit <- function(seed) withr::with_seed(seed, rkmeans(quakes, 9, nstart = 40, threads = 2))
    cat(identical(lapply(1:4, fit), parallel::mclapply(1:4, fit, mc.cores = 2L)))
  })
  expect_identical(output, "TRUE")
})

test_that("a time limit stops a call that would run for hours, and the next call works", {
  skip_on_cran()
  x <- matrix(runif(1e6), ncol = 10L)
  endless <- c(list(list(effort = 1e6)), lapply(c("Lloyd", "MacQueen"), \(name) list(nstart = 1e5, algorithm = name)))
  for (arguments in endless) {
    expect_error(within_seconds(0.3, do.call(rkmeans, c(list(x, 50), arguments))), "time limit")
    expect_equal(rkmeans(six, 2)$tot.withinss, 4)
  }
})

test_that("a time limit that runs out between the engine and its handler is still an error to catch", {
  skip_on_cran()
  poll <- poll_session
  local_mocked_bindings(poll_session = function(...) {
    for (i in seq_len(1e5)) identity(i)
    poll(...)
  })
  x <- matrix(runif(1e6), ncol = 10L)
  expect_error(within_seconds(0.3, rkmeans(x, 50, effort = 1e6)), "time limit")
})

test_that("Ctrl-C arrives as an interrupt, with progress shown before it", {
  skip_on_os("windows")
  skip_on_cran()
  output <- run_fresh_r({
    options(rkmeans.progress = TRUE, cli.progress_show_after = 0, cli.dynamic = TRUE)
    x <- matrix(runif(1e5), ncol = 10L)
    system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    outcome <- tryCatch(rkmeans(x, 50, nstart = 1e5), interrupt = function(condition) "interrupted")
    cat("\n", outcome, rkmeans(c(1, 2, 3, 11, 12, 13), 2)$tot.withinss, "\n")
  })
  expect_match(output, "Clustering", all = FALSE)
  expect_match(output, "interrupted 4", all = FALSE)
})

test_that("an error while R works out a lazy vector is one of ours, and the next call works", {
  output <- run_fresh_r({
    invisible(mem.maxVSize(500))
    cat(class(tryCatch(rkmeans(seq_len(1e9), 2), error = identity))[[1L]], rkmeans(1:6, 1)$totss)
  })
  expect_identical(output, "rkmeans_error_data 17.5")
})

test_that("a panic and an impossible allocation are R errors", {
  table <- as_table(six)
  table$rows <- 99L
  expect_error(call_rust("nearest_centres", table, matrix(1)), "out of bounds", class = "rkmeans_error_internal")
  expect_error(call_rust("nearest_centres", table, matrix(1)), "table[.]rs:[0-9]+")

  # A million columns that share one vector of a million rows would need 8 TB once copied.
  column <- seq_len(1e6) / 2
  skip_on_os("mac")
  expect_error(rkmeans(list2DF(rep(list(column), 1e6)), 2), "8000.0 GB", class = "rkmeans_error_memory")
  expect_equal(rkmeans(six, 2)$tot.withinss, 4)
})

test_that("the user's data and seed are left as kmeans() leaves them", {
  x <- as.matrix(USArrests) + 1e9
  before <- x + 0
  set.seed(1)
  seed <- .Random.seed
  predict(rkmeans(x, x[1:3, ], scale = TRUE), x)
  expect_identical(.Random.seed, seed)
  expect_identical(x, before)
  rkmeans(x, 3, init = "kmeans++")
  expect_false(identical(.Random.seed, seed))
})
