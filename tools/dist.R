# Builds the release tarball into the folder given. It carries its crates, so it installs with no network.

run <- function(command, ..., stdout = "") {
  output <- system2(command, shQuote(c(...)), stdout = stdout)
  failed <- if (is.character(output)) !is.null(attr(output, "status")) else output != 0L
  if (failed) stop(command, " failed.")
  invisible(output)
}

# Copies what git knows or would add, so that no build product reaches the tarball.
stage_sources <- function(stage) {
  files <- Filter(file.exists, run("git", "ls-files", "--cached", "--others", "--exclude-standard", stdout = TRUE))
  for (folder in unique(dirname(file.path(stage, files)))) dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  stopifnot(file.copy(files, file.path(stage, files)))
}

# Makes the archive that src/Makevars.in unpacks: the crates, and a Cargo home that points to them.
vendor_crates <- function(manifest) {
  scratch <- withr::local_tempdir()
  run("cargo", "vendor", "--quiet", "--manifest-path", manifest, file.path(scratch, "vendor"), stdout = FALSE)
  dir.create(file.path(scratch, "home"))
  config <- c("source.crates-io.replace-with = 'vendored'", "source.vendored.directory = 'vendor'")
  writeLines(config, file.path(scratch, "home", "config.toml"))
  withr::local_envvar(XZ_OPT = "-9")
  run("tar", "-cJf", file.path(dirname(manifest), "vendor.tar.xz"), "-C", scratch, "vendor", "home")
}

credit_crates <- function(manifest, stage) {
  metadata <- run("cargo", "metadata", "--format-version=1", "--manifest-path", manifest, stdout = TRUE)
  crates <- jsonlite::fromJSON(metadata)$packages
  crates <- crates[!is.na(crates$source), ]
  authors <- vapply(crates$authors, \(names) toString(trimws(sub("<.*", "", names))), "")
  authors[!nzchar(authors)] <- paste("The authors of", crates$name[!nzchar(authors)])
  credits <- paste0(crates$name, " ", crates$version, " (", crates$license, "): ", authors)
  dir.create(file.path(stage, "inst"), showWarnings = FALSE)
  heading <- "The Rust crates in src/rust/vendor.tar.xz, each with its licence and authors."
  writeLines(c(heading, "", credits), file.path(stage, "inst", "AUTHORS"))
  write("Copyright: For the bundled Rust crates, see inst/AUTHORS.", file.path(stage, "DESCRIPTION"), append = TRUE)
}

folder <- commandArgs(trailingOnly = TRUE)
unlink(Sys.glob(file.path(folder, "rkmeans_*.tar.gz")))
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
stage <- file.path(tempdir(), "rkmeans")
manifest <- file.path(stage, "src", "rust", "Cargo.toml")
stage_sources(stage)
vendor_crates(manifest)
credit_crates(manifest, stage)
# The vignettes are built from a first install, which so proves the vendored crates.
Sys.unsetenv(c("RKMEANS_TARGET_DIR", "CARGO_TARGET_DIR"))
withr::with_dir(folder, run(file.path(R.home("bin"), "R"), "CMD", "build", stage))
