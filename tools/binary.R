# Builds a binary package for this R, adds it to the package repository in the folder given, and installs it from there.

folder <- commandArgs(trailingOnly = TRUE)
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
folder <- normalizePath(folder, winslash = "/")
sources <- setwd(tempdir())
contrib <- utils::contrib.url(folder, .Platform$pkgType)
for (path in c(contrib, "built", "tried")) dir.create(path, showWarnings = FALSE, recursive = TRUE)

r_cmd <- function(...) stopifnot(tools::Rcmd(shQuote(c(...))) == 0L)
r_cmd("build", sources)
tarball <- Sys.glob("rkmeans_*.tar.gz")
r_cmd("INSTALL", "--build", "--library=built", tarball)
stopifnot(file.copy(setdiff(Sys.glob("rkmeans_*"), tarball), contrib, overwrite = TRUE))
tools::write_PACKAGES(contrib, type = sub("^mac.binary.*", "mac.binary", .Platform$pkgType), addFiles = TRUE)

repository <- paste0("file:///", sub("^/", "", folder))
utils::install.packages("rkmeans", "tried", repos = repository, type = .Platform$pkgType)
stopifnot(sort(loadNamespace("rkmeans", lib.loc = "tried")$rkmeans(faithful, 2L)$size) == c(100L, 172L))
