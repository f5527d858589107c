# Every target sets up what it needs, under the git-ignored .build/.
WITH_R = tools/with-r
MANIFEST = --manifest-path src/rust/Cargo.toml

export RKMEANS_TARGET_DIR ?= $(CURDIR)/.build/target
export CARGO_TARGET_DIR = $(RKMEANS_TARGET_DIR)

.PHONY: demo install test test-rust test-r test-spark test-arm docs lint bench dist check

demo: install
	$(WITH_R) Rscript tools/demo.R .build/demo.png

install:
	$(WITH_R) R CMD INSTALL --no-docs --library=.build/library .

test: test-rust test-r

# `recheck` measures every row that a bound has skipped, and fails if the skip was wrong.
test-rust:
	$(WITH_R) cargo test $(MANIFEST) --package rkmeans-core --features=recheck

# FILTER=parity runs only the test files whose names match.
test-r: install
	NOT_CRAN=true $(WITH_R) Rscript -e 'testthat::test_local(filter = "$(FILTER)", load_package = "installed", reporter = "check")'

# The tests of lazy tables on a local Spark, which the first run installs.
test-spark: install
	NOT_CRAN=true tools/with-spark Rscript -e 'testthat::test_local(filter = "lazy", load_package = "installed", reporter = "check")'

# The core's tests on NEON, under emulation.
test-arm:
	tools/test-arm

docs: install
	$(WITH_R) Rscript -e 'roxygen2::roxygenise(load_code = "installed")'

lint: install
	$(WITH_R) cargo fmt $(MANIFEST) --all --check
	$(WITH_R) cargo check $(MANIFEST) --workspace
	$(WITH_R) cargo clippy $(MANIFEST) --workspace --all-targets -- --deny warnings
	RUSTDOCFLAGS="--deny warnings" $(WITH_R) cargo doc $(MANIFEST) --package rkmeans-core --no-deps
	$(WITH_R) Rscript tools/import-cycles.R
	$(WITH_R) Rscript tools/lint.R

# Installs the peers, and rewrites the table and the chart that the manual shows.
bench: install
	$(WITH_R) Rscript bench/speed.R

dist:
	$(WITH_R) Rscript tools/dist.R .build/dist

check: dist
	$(WITH_R) tools/check .build/dist
