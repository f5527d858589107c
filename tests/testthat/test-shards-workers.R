local_workers <- function(kind, frame = parent.frame()) {
  skip_on_cran()
  if (kind == "mirai") skip_if_not_installed("mirai")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  workers <- if (kind == "mirai") mirai::make_cluster(2L) else parallel::makeCluster(2L)
  # stopCluster() gives up at a dead node.
  close_all <- function(error) for (node in workers) try(close(node$con), silent = TRUE)
  withr::defer(tryCatch(parallel::stopCluster(workers), error = close_all), frame)
  workers
}

# Also shows that the cluster answers the question that it is asked, and not an earlier one.
expect_nothing_held <- function(workers) {
  held <- parallel::clusterEvalQ(workers, c("held:", ls(asNamespace("rkmeans")$held)))
  expect_identical(unique(held), list("held:"))
}

for (kind in c("PSOCK", "mirai")) {
  test_that(paste(kind, "workers give the very fit that no cluster gives"), {
    workers <- local_workers(kind)
    set.seed(1)
    x <- blobs(6000L, 5L, 9L, spread = 2)
    x[c(7L, 4000L), 2L] <- NA
    shards <- cut_into(x, c(6L, 1L, 2000L, 0L, 993L, 3000L))
    for (centers in list(9L, x[1:6, ], rbind(x[1:3, ], 99, 98))) {
      fits <- lapply(list(NULL, workers), function(cluster) {
        set.seed(2)
        suppressMessages(rkmeans_shards(shards, centers, cluster = cluster, na.rm = TRUE, scale = is.matrix(centers)))
      })
      expect_identical(fits[[2L]], fits[[1L]])
    }
    frames <- cut_into(cbind(iris, w = rep(0:2, 50L)), c(0L, 60L, 40L, 50L))
    mixed <- function(...) {
      withr::with_seed(1L, rkmeans_shards(frames, 3, ..., columns = ~., weights = "w", scale = TRUE))
    }
    expect_identical(mixed(cluster = workers), mixed())
    expect_identical(rkmeans_shards(list(six), c(1, 2), cluster = workers), rkmeans_shards(list(six), c(1, 2)))
    expect_nothing_held(workers)
  })

  test_that(paste(kind, "workers read each shard once, and name one that fails"), {
    workers <- local_workers(kind)
    log <- withr::local_tempfile()
    read <- self_contained(log = log, function(i) {
      cat(paste0(i, "\n"), file = log, append = TRUE)
      if (i == 8L) warning("Odd rows.")
      if (i == 9L) stop("Not there.") else c(1, 2, 11, 12) + i
    })
    rkmeans_shards(1:5, 2, read, workers)
    expect_identical(sort(readLines(log)), as.character(1:5))
    expect_warning(rkmeans_shards(7:8, 2, read, workers), "Odd rows", class = "rkmeans_warning_worker")
    error <- expect_error(rkmeans_shards(c(1:3, 9L), 2, read, workers), "shard 4: `read` failed: Not there")
    expect_identical(conditionCall(error)[[1L]], quote(rkmeans_shards))
    expect_nothing_held(workers)
    expect_error(rkmeans_shards(list(six_rows, six_rows[1L]), 2, cluster = workers), "shard 2.*`b`")
    expect_nothing_held(workers)
  })

  test_that(paste("a", kind, "worker that dies is named, and the other is cleared"), {
    skip_on_os("windows")
    for (fatal in 3:4) {
      workers <- local_workers(kind)
      log <- withr::local_tempfile()
      read <- self_contained(log = log, fatal = fatal, function(i) {
        if (i == fatal) {
          writeLines(format(Sys.getpid()), log)
          tools::pskill(Sys.getpid(), tools::SIGKILL)
        }
        c(1, 2, 11, 12)
      })
      error <- expect_error(rkmeans_shards(1:6, 2, read, workers), class = "rkmeans_error_worker")
      expect_match(conditionMessage(error), paste0("^Worker [12] \\(process ", readLines(log), " on [^)]+\\) died"))
      expect_nothing_held(structure(unclass(workers)[5L - fatal], class = "cluster"))
    }
  })

  test_that(paste("a", kind, "cluster with no living worker is an error, not a wait"), {
    skip_on_os("windows")
    workers <- local_workers(kind)
    tools::pskill(unlist(parallel::clusterCall(workers, Sys.getpid)), tools::SIGKILL)
    Sys.sleep(0.3)
    expect_error(rkmeans_shards(list(six), 2, cluster = workers), class = "rkmeans_error_worker")
  })

  test_that(paste("Ctrl-C leaves", kind, "workers empty and usable"), {
    skip_on_os("windows")
    workers <- local_workers(kind)
    read <- self_contained(caller = Sys.getpid(), function(i) {
      if (i == 3L) tools::pskill(caller, tools::SIGINT)
      if (i >= 3L) Sys.sleep(0.5)
      c(1, 2, 11, 12)
    })
    expect_identical(tryCatch(rkmeans_shards(1:6, 2, read, workers), interrupt = \(condition) "stopped"), "stopped")
    expect_nothing_held(workers)
    expect_identical(rkmeans_shards(list(six, six), c(1, 2), cluster = workers)$tot.withinss, 8)
  })
}

test_that("Ctrl-C in the middle of a reply leaves a socket cluster usable", {
  skip_on_os("windows")
  workers <- local_workers("PSOCK")
  # Reading this back takes a hook, which stands for a key that is pressed while half of the reply is unread.
  first <- self_contained(caller = Sys.getpid(), function(i) {
    marker <- structure(new.env(), name = "package:rkmeansInterrupts")
    stop(errorCondition("Late.", marker = marker, rest = numeric(1e5)))
  })
  local_mocked_bindings(.package = "base", findPackageEnv = function(info) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(0.1)
    globalenv()
  })
  expect_identical(tryCatch(rkmeans_shards(1L, 2, first, workers), interrupt = \(condition) "stopped"), "stopped")
  expect_nothing_held(workers)
})
