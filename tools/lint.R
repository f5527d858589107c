# Lints every R file and vignette, and fails on any finding.

# lintr reads one file at a time, so it is told what the files that others source define.
defined_in <- function(file) {
  assignments <- Filter(\(code) is.call(code) && identical(code[[1L]], quote(`<-`)), as.list(parse(file)))
  vapply(assignments, \(code) deparse(code[[2L]]), "")
}
lint_folder <- function(folder, shared) {
  names <- unlist(lapply(Sys.glob(file.path(folder, shared)), defined_in))
  withr::local_environment(list2env(sapply(names, \(name) function(...) NULL, simplify = FALSE), new.env()))
  lintr::lint_dir(folder, relative_path = FALSE)
}

findings <- c(
  lapply(c("R", "vignettes", "tools"), lintr::lint_dir, relative_path = FALSE),
  list(lint_folder("bench", c("*common.R", "inputs.R", "race.R"))),
  list(withr::with_package("testthat", lint_folder("tests", "testthat/helper-*.R")))
)
invisible(lapply(Filter(length, findings), print))
quit(status = as.integer(sum(lengths(findings)) > 0L))
