# The value of a call to fpc, from a fresh R: it loads kernlab, whose class "kcca" would shadow flexclust's here.
with_fpc <- function(call) {
  testthat::skip_if_not(nzchar(system.file(package = "fpc")), "fpc is not installed")
  path <- withr::local_tempfile()
  do.call(run_fresh_r, list(bquote({
    library(fpc)
    set.seed(1)
    saveRDS(.(call), .(path))
  })))
  readRDS(path)
}
