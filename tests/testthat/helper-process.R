# Runs code in a fresh R that has rkmeans attached, and returns what it prints.
run_fresh_r <- function(code, env = character()) {
  script <- withr::local_tempfile(lines = c("library(rkmeans)", deparse(substitute(code))))
  withr::local_envvar(c(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "", env))
  suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = TRUE, timeout = 120L))
}

# The limit holds for the code alone, so a slow machine cannot run into it in the expectation around it.
within_seconds <- function(seconds, code) {
  setTimeLimit(elapsed = seconds, transient = TRUE)
  on.exit(setTimeLimit())
  code
}
