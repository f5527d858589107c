# Lints every R file and vignette, and fails on any finding.
folders <- Filter(dir.exists, c("R", "tests", "vignettes", "bench", "tools"))
findings <- lapply(folders, lintr::lint_dir, relative_path = FALSE)
invisible(lapply(Filter(length, findings), print))
quit(status = as.integer(sum(lengths(findings)) > 0L))
