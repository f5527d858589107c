# The path of a file under RKMEANS_DATA. Skips the test where that data is absent.
data_path <- function(...) {
  path <- file.path(Sys.getenv("RKMEANS_DATA"), ...)
  testthat::skip_if_not(nzchar(Sys.getenv("RKMEANS_DATA")) && file.exists(path), "RKMEANS_DATA is not set")
  path
}
