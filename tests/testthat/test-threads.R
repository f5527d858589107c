test_that("a child of mclapply() takes its share of the cores, unless it is told otherwise", {
  skip_on_os("windows")
  skip_on_cran()
  output <- run_fresh_r({
    threads <- function(...) rkmeans:::call_rust("describe_session")$threads
    all <- threads()
    cat(unlist(parallel::mclapply(1:2, threads, mc.cores = 2L)) == max(1L, all %/% 2L), "")
    cat(parallel::mccollect(parallel::mcparallel(threads()))[[1L]] == 1L, threads() == all, "")
    options(rkmeans.threads = 3L)
    cat(unlist(parallel::mclapply(1:2, threads, mc.cores = 2L)) == 3L)
  })
  expect_identical(output, paste(rep("TRUE", 6L), collapse = " "))
})

test_that("workers of parallel, future and mirai take one thread", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_if_not_installed("mirai")
  output <- run_fresh_r({
    threads <- function(...) rkmeans:::call_rust("describe_session")$threads
    for (workers in list(parallel::makeCluster(1L), mirai::make_cluster(1L))) {
      cat(parallel::clusterCall(workers, threads)[[1L]], "")
      parallel::stopCluster(workers)
    }
    future::plan(future::multisession, workers = I(1L))
    cat(future::value(future::future(threads())))
    future::plan(future::sequential)
  })
  expect_identical(output, "1 1 1")
})
