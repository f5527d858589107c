# Installs whatever DESCRIPTION and the development tools need and this R lacks.
# Fails if something is still missing afterwards.

description <- read.dcf(commandArgs(trailingOnly = TRUE))[1L, ]
oldest_r <- gsub("[^0-9.]", "", description[["Depends"]])
listed <- unlist(strsplit(description[c("Imports", "Suggests")], ","))
needed <- c(trimws(sub("\\(.*", "", listed)), "lintr", "roxygen2")

absent <- function() needed[!nzchar(vapply(needed, \(name) system.file(package = name), ""))]

stopifnot("This R is too old." = getRversion() >= oldest_r)
if (length(absent()) > 0L) {
  if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) utils::chooseCRANmirror(ind = 1L, local.only = TRUE)
  utils::install.packages(absent())
}
if (length(absent()) > 0L) stop("This R cannot install: ", toString(absent()))
