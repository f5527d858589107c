# What all benchmarks share. Run them from the package root, as `tools/with-r Rscript bench/<name>.R`.

library(rkmeans)

threads <- 2L
options(rkmeans.threads = threads, width = 160L)

# The median wall time of a call. Quick calls are repeated for about `budget` seconds, and slow ones run once.
# The first of several runs counts only if the code is `warm`.
seconds <- function(code, budget = 0.5, warm = FALSE) {
  run <- eval.parent(call("function", NULL, substitute(code)))
  once <- function() {
    start <- bench::hires_time()
    run()
    as.numeric(bench::hires_time() - start)
  }
  gc()
  times <- once()
  if (times > 5 * budget) {
    return(times)
  }
  stats::median(c(if (warm) times, replicate(max(3L - warm, min(2000L, ceiling(budget / times))), once())))
}

# How far a call raises the process's resident memory, in megabytes. Linux only.
peak_megabytes <- function(code) {
  status <- function(name) {
    as.numeric(gsub("\\D", "", grep(name, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- status("^VmRSS")
  force(code)
  status("^VmHWM") - before
}

geometric_mean <- function(values) exp(mean(log(values), na.rm = TRUE))

show_table <- function(title, table) {
  cat("\n", title, "\n", sep = "")
  print(format(table, digits = 3L), row.names = FALSE)
}

# Shows the table of each part that the command line names, or of all. Times are in seconds.
run_parts <- function(parts) {
  asked <- commandArgs(trailingOnly = TRUE)
  for (name in if (length(asked) > 0L) asked else names(parts)) {
    set.seed(1L)
    show_table(name, parts[[name]]())
  }
}

# Runs code once, and returns its value with its wall time. Quick code is timed again, as by `seconds()`.
timed <- function(code, budget = 0.3) {
  run <- eval.parent(call("function", NULL, substitute(code)))
  suppressMessages(suppressWarnings({
    first <- system.time(value <- run())[["elapsed"]]
    list(value = value, seconds = if (first > 5 * budget) first else seconds(run(), budget, warm = TRUE))
  }))
}

has_data <- function() nzchar(Sys.getenv("RKMEANS_DATA"))

data_file <- function(...) {
  if (!has_data()) stop("Set RKMEANS_DATA to the folder of benchmark data.", call. = FALSE)
  file.path(Sys.getenv("RKMEANS_DATA"), ...)
}

# A path in the git-ignored folder where benchmarks keep things between runs.
kept_file <- function(name) {
  dir.create(".build/bench", showWarnings = FALSE, recursive = TRUE)
  file.path(".build/bench", name)
}

# A headerless CSV file under RKMEANS_DATA, as a double matrix. It is parsed once.
read_points <- function(folder, name) {
  parsed <- kept_file(paste0(name, ".rds"))
  if (!file.exists(parsed)) {
    path <- data_file(folder, paste0(name, ".csv.gz"))
    table <- readr::read_csv(path, col_names = FALSE, col_types = list(.default = "d"), progress = FALSE)
    saveRDS(unname(as.matrix(table)), parsed, compress = FALSE)
  }
  readRDS(parsed)
}

# The Python that has the peers, installed on first use. RKMEANS_PEERS says where it lives.
peer_python <- function() {
  home <- Sys.getenv("RKMEANS_PEERS", ".build/peers")
  python <- file.path(home, "bin", "python")
  installed <- file.path(home, "requirements.txt")
  if (!file.exists(installed) || !identical(readLines(installed), readLines("bench/requirements.txt"))) {
    stopifnot(
      system2("python3", c("-m", "venv", home)) == 0L,
      system2(python, c("-m", "pip", "install", "--quiet", "-r", "bench/requirements.txt")) == 0L,
      file.copy("bench/requirements.txt", home, overwrite = TRUE)
    )
  }
  python
}

best_simd <- function() withr::with_options(list(rkmeans.simd = NULL), rkmeans:::call_rust("describe_session")$simd)

# The peers' environment. The OpenBLAS that some wheels bundle falls back to SSE on processors newer than itself, and is
# then three to four times too slow, so it is told which kernels to use.
peer_variables <- function() {
  kernels <- unname(c(avx512 = "SkylakeX", avx2 = "Haswell")[best_simd()])
  c(OPENBLAS_CORETYPE = kernels, OPENBLAS_L2_SIZE = NA, LD_LIBRARY_PATH = NA, OMP_NUM_THREADS = threads)
}

# A value as the peers read it: a matrix or a long vector through a file at `path`, and anything else as text.
peer_argument <- function(value, path) {
  if (!is.matrix(value) && length(value) == 1L) {
    return(format(value, scientific = FALSE))
  }
  writeBin(as.double(if (is.matrix(value)) t(value) else value), path)
  paste0("@", NCOL(value), ":", path)
}

# Runs a task of bench/peers.py with named arguments, and returns the data frame that it prints.
run_peers <- function(task, ..., script = "bench/peers.py") {
  folder <- withr::local_tempdir()
  as_argument <- function(value, name) paste0(name, "=", peer_argument(value, file.path(folder, name)))
  arguments <- Map(as_argument, list(...), ...names())
  withr::local_envvar(peer_variables())
  output <- system2(peer_python(), shQuote(c(script, task, unlist(arguments))), stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  utils::read.csv(text = output)
}
