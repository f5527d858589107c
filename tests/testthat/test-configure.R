# Runs `configure` and the Makevars that it writes on made-up machines, whose tools are stand-ins.
skip_on_os("windows")
sources <- normalizePath(test_path("..", ".."))
skip_if_not(file.exists(file.path(sources, "configure")), "The package's sources are not at hand")

linux <- c(r = "x86_64-pc-linux-gnu", rust = "x86_64-unknown-linux-gnu")
windows <- c(r = "x86_64-w64-mingw32", rust = "x86_64-pc-windows-msvc")
mac <- c(r = "aarch64-apple-darwin20", rust = "aarch64-apple-darwin")

write_tool <- function(path, ...) {
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  writeLines(c("#!/bin/sh", ...), path)
  Sys.chmod(path)
}

# Returns a folder, of which only `bin` is on the PATH. That has no `uname`, no `xz` and no Rust.
local_machine <- function(system = linux, rustc = "1.100.0", cargo = rustc, targets = NULL, links = TRUE,
                          frame = parent.frame()) {
  machine <- withr::local_tempdir(.local_envir = frame)
  at <- function(...) file.path(machine, ...)
  write_tool(at("R", "bin", "Rscript"), paste("printf", system[["r"]]))
  dir.create(at("bin"))
  file.symlink(Sys.which(c("sh", "sed", "cut", "tr", "mkdir", "rm", "touch")), at("bin"))
  home <- "home"
  if (grepl("mingw", system[["r"]])) {
    home <- "Ann O'Neil"
    write_tool(at("bin", "cygpath"), r"(printf '%s' "${2#C:}" | tr '\134' /)")
  }
  write_tool(
    at(home, ".cargo", "bin", "cargo"), paste('[ "$1" != --version ] || { echo "cargo', cargo, '"; exit; }'),
    r"(echo "cargo $* with <$CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER>")"
  )
  write_tool(
    at(home, ".cargo", "bin", "rustc"), 'case "$1" in', paste0('--version) echo "rustc ', rustc, '" ;;'),
    paste0("-vV) echo 'host: ", system[["rust"]], "' ;;"), r"(--print) printf '%s\\%s\n' "$MACHINE" "$4" ;;)",
    paste("-) exit", as.integer(!links), ";;"), "esac"
  )
  for (target in c(system[["rust"]], targets)) write_tool(at(target, "libstd-0123.rlib"))
  dir.create(at("src", "rust"), recursive = TRUE)
  files <- c("configure", "configure.win", "src/Makevars.in", "src/rust/find-cargo.sh")
  stopifnot(file.copy(file.path(sources, files), at(files)))
  machine
}

# The output as one string, with the exit status as an attribute.
run_on <- function(machine, command, ...) {
  force(command)
  withr::local_dir(machine)
  withr::local_envvar(
    MACHINE = machine, PATH = file.path(machine, "bin"), R_HOME = file.path(machine, "R"), CARGO_HOME = NA,
    HOME = file.path(machine, "home"), USERPROFILE = paste0("C:", chartr("/", "\\", machine), "\\Ann O'Neil"),
    MAKEFLAGS = NA, CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER = NA
  )
  output <- suppressWarnings(system2(command, shQuote(c(...)), stdout = TRUE, stderr = TRUE))
  structure(paste(output, collapse = "\n"), status = attr(output, "status") %||% 0L)
}

suffix <- function(machine) if (file.exists(file.path(machine, "bin", "cygpath"))) ".win" else ""
configure <- function(machine) run_on(machine, "sh", paste0("configure", suffix(machine)))

expect_refusal <- function(machine, ...) {
  output <- configure(machine)
  expect_identical(attr(output, "status"), 1L)
  for (text in c(...)) expect_match(output, text, fixed = TRUE)
  expect_identical(dir(file.path(machine, "src"), "^Makevars"), "Makevars.in")
}

# What the stand-in for Cargo says of how it was called.
build <- function(machine, cc = "gcc") {
  expect_identical(attr(configure(machine), "status"), 0L)
  makevars <- paste0("Makevars", suffix(machine))
  run_on(machine, Sys.which("make"), "-s", "-C", "src", "-f", makevars, "engine", "SHLIB=none", paste0("CC=", cc))
}

test_that("Rust that is missing, broken or too old is refused, with the remedy", {
  for (tool in c("cargo", "rustc")) {
    machine <- local_machine()
    path <- file.path(machine, "home", ".cargo", "bin", tool)
    write_tool(path, "echo 'no default toolchain' >&2; exit 1")
    expect_refusal(machine, paste(tool, "does not run"), "no default toolchain", "rustup default stable")
    unlink(path)
    expect_refusal(machine, paste(tool, "was not found"), "https://rustup.rs")
  }
  expect_refusal(local_machine(cargo = "1.99.0"), "cargo 1.99.0", "too old", "rustup update")
  expect_refusal(local_machine(rustc = "1.9.0", cargo = "1.100.0"), "rustc 1.9.0 is too old")
})

test_that("the oldest Rust is the same in configure, DESCRIPTION and Cargo's manifest", {
  oldest <- sub(".*=", "1.", grep("^OLDEST_MINOR=", readLines(file.path(sources, "configure")), value = TRUE))
  expect_match(read.dcf(file.path(sources, "DESCRIPTION"), "SystemRequirements"), oldest, fixed = TRUE)
  expect_contains(readLines(file.path(sources, "src", "rust", "Cargo.toml")), sprintf('rust-version = "%s"', oldest))
})

test_that("on Linux, a Rust that is new enough builds for its own target", {
  for (version in c("1.100.0", "1.102.0-nightly")) {
    expect_match(build(local_machine(rustc = version)), "^cargo build --release .*/target with <>$")
  }
})

test_that("on Windows, rustup's default is refused with the command that mends it", {
  expect_refusal(local_machine(windows), "  rustup target add x86_64-pc-windows-gnu\n")
  expect_match(build(local_machine(windows, targets = "x86_64-pc-windows-gnu")), "--target=x86_64-pc-windows-gnu ")
  expect_refusal(local_machine(windows, links = FALSE), "Visual Studio", "rustup default stable-x86_64-pc-windows-gnu")
})

test_that("on Windows, Cargo gets the bare name of R's compiler", {
  machine <- local_machine(replace(windows, "rust", "x86_64-pc-windows-gnu"), links = FALSE)
  for (cc in c("gcc ", "gcc  -std=gnu2x", "ccache gcc -m64")) expect_match(build(machine, cc), "with <gcc>$")
})

test_that("the target follows R's architecture, whatever Rust's own is", {
  arm <- c(r = "aarch64-w64-mingw32", rust = "aarch64-pc-windows-msvc")
  expect_refusal(local_machine(arm), "rustup target add aarch64-pc-windows-gnullvm")
  expect_refusal(local_machine(c(windows["r"], arm["rust"])), "rustup target add x86_64-pc-windows-gnu\n")

  expect_no_match(build(local_machine(mac)), "--target=")
  expect_refusal(local_machine(replace(mac, "rust", "x86_64-apple-darwin")), "rustup target add aarch64-apple-darwin")
  intel_r <- replace(mac, "r", "x86_64-apple-darwin20")
  expect_refusal(local_machine(intel_r), "R for Apple Silicon", "rustup target add x86_64-apple-darwin")
  machine <- local_machine(intel_r, targets = "x86_64-apple-darwin")
  expect_match(build(machine), "--target=x86_64-apple-darwin with <>$")
  expect_match(readLines(file.path(machine, "src", "Makevars")), "/x86_64-apple-darwin/release", all = FALSE)
})

test_that("a Mac without the command line tools is refused", {
  expect_refusal(local_machine(mac, links = FALSE), "xcode-select --install")
})

test_that("the bundled crates need only a tar that reads them", {
  machine <- local_machine(mac)
  file.create(file.path(machine, "src", "rust", "vendor.tar.xz"))
  write_tool(file.path(machine, "bin", "tar"), "exit 2")
  expect_refusal(machine, "Install xz")
  write_tool(file.path(machine, "bin", "tar"), 'echo "tar $*"')
  expect_match(build(machine), "^tar -xf vendor.tar.xz -C target\ncargo build .* --offline")
})
