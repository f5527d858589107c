kmeans_fields <- c("cluster", "centers", "totss", "withinss", "tot.withinss", "betweenss", "size", "iter", "ifault")
parity_algorithms <- c("Hartigan-Wong", "Lloyd", "MacQueen")

# Where R fuses multiply-adds, its distances differ from ours in the last digit. Only data with exact ties shows that.
breaks_ties_alike <- function() !any(kmeans_arithmetic()[c("fortran", "c")])

# Makes any R add as that of Apple Silicon does. Returns a `kmeans()` that does so, and has us follow it.
local_plain_sums <- function(frame = parent.frame()) {
  arithmetic <- replace(kmeans_arithmetic(), "plain", TRUE)
  testthat::local_mocked_bindings(kmeans_arithmetic = function() arithmetic, .env = frame)
  copy <- stats::kmeans
  environment(copy) <- list2env(list(sum = function(x) Reduce(`+`, x)), parent = environment(copy))
  copy
}

# Runs `kmeans()`, and gives NULL where it fails its user, since the two then differ on purpose.
# With `cut_short`, running out of iterations does not count as failing.
reference_fit <- function(..., cut_short = FALSE, kmeans = stats::kmeans) {
  failed <- FALSE
  note <- function(condition) {
    failed <<- failed || !(cut_short && grepl("did not converge", conditionMessage(condition)))
    invokeRestart("muffleWarning")
  }
  fit <- tryCatch(withCallingHandlers(kmeans(...), warning = note), error = function(error) NULL)
  if (!failed && !anyNA(fit$centers)) fit
}

# The names of the fields in which two fits break the parity rule.
parity_breaks <- function(ours, theirs) {
  exact <- c("cluster", "size", "iter", "ifault")
  differs <- vapply(kmeans_fields, function(field) {
    if (field %in% exact) {
      return(!identical(ours[[field]], theirs[[field]]))
    }
    scale <- if (field == "centers") max(abs(theirs$centers)) else theirs$totss
    !identical(attributes(ours[[field]]), attributes(theirs[[field]])) ||
      any(abs(ours[[field]] - theirs[[field]]) > 1e-10 * scale)
  }, NA)
  c(kmeans_fields[differs], if (!identical(names(ours)[1:9], names(theirs)[1:9])) "names")
}

# Whether rounding decides a tie in `kmeans()`, which then takes another course in other units.
rests_on_a_tie <- function(seed, arguments, ...) {
  course <- function(unit) {
    scaled <- c("x", if (length(arguments$centers) > 1L) "centers")
    arguments[scaled] <- lapply(arguments[scaled], `*`, unit)
    fit <- withr::with_seed(seed, do.call(reference_fit, c(arguments, ...)))
    list(match(fit$cluster, fit$cluster), fit$iter)
  }
  as_given <- course(1)
  !is.null(Find(\(unit) !identical(course(unit), as_given), sqrt(2:50)))
}

# Compares `rkmeans()` with `kmeans()` under each seed. `case` makes the arguments from a seed.
expect_parity <- function(seeds, case, cut_short = FALSE, at_least = length(seeds) / 2, kmeans = stats::kmeans) {
  compared <- 0L
  breaks <- character()
  for (seed in seeds) {
    set.seed(seed)
    arguments <- case(seed)
    set.seed(seed)
    theirs <- do.call(reference_fit, c(arguments, cut_short = cut_short, kmeans = kmeans))
    their_stream <- get(".Random.seed", globalenv())
    if (is.null(theirs)) next
    set.seed(seed)
    ours <- suppressWarnings(suppressMessages(do.call(rkmeans, arguments), "rkmeans_message_one_start"))
    found <- c(parity_breaks(ours, theirs), if (!identical(get(".Random.seed", globalenv()), their_stream)) "stream")
    may_differ <- length(found) > 0L && all(found %in% kmeans_fields) && !breaks_ties_alike()
    if (may_differ && rests_on_a_tie(seed, arguments, cut_short = cut_short, kmeans = kmeans)) next
    if (length(found) > 0L) breaks <- c(breaks, paste0("seed ", seed, ": ", toString(found)))
    compared <- compared + 1L
  }
  testthat::expect_identical(breaks, character())
  testthat::expect_gte(compared, at_least)
}
