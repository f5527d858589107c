# Races our calls against the peers. Heats find the quickest of those in bench/race.py, and a final times them and us by
# turns, so that a slow spell of the machine falls on all alike.

# A call that takes longer than this many seconds is steady, and has one turn. Others have three.
long_call <- 2

# The median time of a call in one turn, which repeats a quick call for a twentieth of a second or so.
turn <- function(call) {
  times <- numeric()
  while (sum(times) < 0.06 || (times[[1L]] < 0.24 && length(times) < 2L)) {
    start <- bench::hires_time()
    call()
    times <- c(times, bench::hires_time() - start)
  }
  stats::median(if (length(times) > 1L) times[-1L] else times)
}

# The median over the turns of each runner, which is a function that takes a turn and returns its time.
by_turns <- function(runners, rounds = 3L) {
  gc()
  times <- lapply(runners, \(runner) runner())
  for (name in rep(names(which(unlist(times) < long_call)), rounds - 1L)) {
    times[[name]] <- c(times[[name]], runners[[name]]())
  }
  vapply(times, stats::median, 0)
}

# Runners for our call as it is, and with AVX-512 off. That has no time on a processor without it.
our_runners <- function(call, name = "ours") {
  without <- \() if (best_simd() == "avx512") withr::with_options(list(rkmeans.simd = "avx2"), turn(call)) else NA_real_
  stats::setNames(list(\() turn(call), without), paste0(name, c("", "_avx2")))
}

# Starts bench/race.py, and returns a function that sends it a request and returns its answer.
start_peers <- function() {
  command <- withr::with_envvar(peer_variables(), {
    processx::process$new(peer_python(), "bench/race.py", stdin = "|", stdout = "|", stderr = "", cleanup_tree = TRUE)
  })
  function(...) {
    command$write_input(paste0(paste(..., sep = "\t"), "\n"))
    while (length(answer <- command$read_output_lines(1L)) == 0L) {
      stopifnot(command$is_alive())
      command$poll_io(1000L)
    }
    strsplit(answer, "\t")[[1L]]
  }
}

# They start on the first request.
ask_peers <- local({
  delayedAssign("ask", start_peers())
  function(...) ask(...)
})

# Hands named matrices to the peers.
load_peers <- function(...) {
  folder <- withr::local_tempdir()
  Map(\(value, name) ask_peers("load", name, peer_argument(value, file.path(folder, name))), list(...), ...names())
}

# One turn of a peer: its seconds, which are infinite beyond the `limit`, and its sum of squares.
time_peer <- function(task, peer, iterations = 1L, limit = 600, total = FALSE) {
  answer <- utils::type.convert(ask_peers("time", task, peer, iterations, limit, total), as.is = TRUE)
  stats::setNames(as.double(answer), c("seconds", "total"))
}

# The time of each peer, from the quickest. One that takes `lag` times as long as the best so far is stopped.
heats <- function(task, iterations = 1L, peers = ask_peers("entrants", task), lag = 1.2) {
  times <- numeric()
  for (peer in peers) {
    limit <- lag * min(times, 500, na.rm = TRUE) + 0.05
    times[[peer]] <- time_peer(task, peer, iterations, limit)[["seconds"]]
  }
  sort(times, na.last = TRUE)
}

# Times the peers that came close in the heats by turns with `ours`, a list of runners. Returns the quickest `peer`, its
# `total`, and the `times` of all, where its own is "theirs".
final <- function(task, iterations, heat, ours, lag = 1.15) {
  finalists <- utils::head(names(which(heat <= lag * heat[[1L]])), 2L)
  totals <- list()
  run <- function(peer) {
    result <- time_peer(task, peer, iterations, total = is.null(totals[[peer]]))
    totals[[peer]] <<- c(totals[[peer]], result[["total"]])
    result[["seconds"]]
  }
  runners <- lapply(stats::setNames(nm = finalists), \(peer) \() run(peer))
  times <- by_turns(c(runners, ours))
  peer <- names(which.min(times[finalists]))
  list(peer = peer, total = totals[[peer]][[1L]], times = c(theirs = times[[peer]], times[names(ours)]))
}
