#' @rdname explain_clusters
#' @param x A result of `explain_clusters()`. Once its rows are cut or sorted, it prints as a table.
#' @param clusters Integer: the most clusters to print.
#' @export
print.rkmeans_explanation <- function(x, ..., clusters = 20L) {
  notes <- attr(x, "notes")
  if (is.null(notes) || !identical(x[["effect"]], notes$effects) || !all(explanation_columns %in% names(x))) {
    return(NextMethod())
  }
  k <- length(notes$sizes)
  shown <- seq_len(if (identical(clusters, Inf)) k else min(k, check_count(clusters)))
  findings <- tidy.rkmeans_explanation(x)[as.integer(x$cluster) %in% shown, ]
  findings$label <- encodeString(short_text(findings$column, 40L))
  findings$level <- short_text(findings$level, 40L)
  findings <- split(findings, ~cluster)
  lines <- lapply(shown, function(cluster) {
    size <- notes$sizes[[cluster]]
    heading <- paste0(
      "Cluster ", encodeString(names(findings)[[cluster]]), ": ", count_of(size, "row"), " (",
      percent(size / sum(notes$sizes)), ")"
    )
    facts <- c(
      if (notes$is_sparse) top_columns(findings[[cluster]]) else finding_lines(findings[[cluster]], notes),
      if (length(notes$typical) > 0L) typical_line(attr(x, "typical")[[cluster]], notes$typical[[cluster]])
    )
    c(if (cluster > 1L) "", heading, strwrap(facts, getOption("width"), indent = 2L, exdent = 4L))
  })
  remarks <- c(
    if (k > length(shown)) paste0("... and ", count_of(k - length(shown), "more cluster"), ": see `tidy()`."),
    if (length(notes$passed_over) > 0L) paste0("Passed over: ", enumerate(encodeString(notes$passed_over)), "."),
    decider_line(notes$decider)
  )
  writeLines(c(unlist(lines), if (length(remarks) > 0L) c("", strwrap(remarks))))
  invisible(x)
}

explanation_columns <- c("cluster", "column", "level", "value", "overall", "effect", "clustered")

#' @rdname explain_clusters
#' @export
tidy.rkmeans_explanation <- function(x, ...) {
  check_dots_empty(..., .ignored = broom_arguments)
  new_tibble(c(unclass(x)), nrow(x))
}

#' @param findings One cluster's rows of an explanation, with a `label` for each column.
#' @param notes The explanation's attribute of that name.
#' @return A character vector, with a line for each finding that is not negligible.
#' @noRd
finding_lines <- function(findings, notes) {
  findings <- findings[abs(findings$effect) >= 0.1, ]
  if (nrow(findings) == 0L) {
    return("Close to average in every column")
  }
  line <- function(column, level, value, overall, effect, clustered, label, ...) {
    if (is.na(level)) {
      degree <- c("a little ", "", "very ")[findInterval(abs(effect), c(0, 0.5, 1.5))]
      state <- paste0(degree, directions(notes$units[[column]])[[1L + (effect > 0)]])
      if (clustered && notes$is_relative) state <- paste(state, "for the row's size")
      values <- told_apart(c(value, overall), notes$units[[column]])
    } else {
      state <- encodeString(level, quote = '"')
      values <- percent(c(value, overall))
    }
    paste0(
      label, " is ", state, ": ", values[[1L]], " against ", values[[2L]], " overall",
      if (!clustered) " (not clustered on)"
    )
  }
  unlist(.mapply(line, findings, NULL))
}

#' @param unit An empty vector of a column's class, or `NULL` for plain numbers.
#' @return Two strings: the words for below and above average.
#' @noRd
directions <- function(unit) {
  if (is.null(unit)) c("low", "high") else if (inherits(unit, "difftime")) c("short", "long") else c("early", "late")
}

#' @param values Two numbers.
#' @inheritParams directions
#' @return Two strings, with enough digits to show the difference.
#' @noRd
told_apart <- function(values, unit) {
  if (inherits(unit, c("Date", "POSIXct"))) {
    return(format(`attributes<-`(round(values), attributes(unit))))
  }
  digits <- min(15, max(3, 2 + floor(log10(max(abs(values)) / abs(diff(values)))), na.rm = TRUE))
  # The mean of a centred column is 0 but for rounding.
  values[abs(values) < 1e-10 * max(abs(values))] <- 0
  mark <- if (getOption("OutDec") != "," && max(abs(values)) >= 1e4) "," else ""
  text <- vapply(values, format, "", digits = digits, big.mark = mark, scientific = 6L)
  if (is.null(unit)) text else paste(text, units(unit))
}

#' @param shares Double vector.
#' @return A character vector, in which only 0 is "0%" and only 1 is "100%".
#' @noRd
percent <- function(shares) {
  text <- paste0(ifelse(shares < 0.01, sprintf("%.1g", 100 * shares), round(100 * shares)), "%")
  replace(replace(text, shares > 0 & shares < 1e-4, "under 0.01%"), shares >= 0.995 & shares < 1, "over 99%")
}

#' @inheritParams finding_lines
#' @return A character vector, with a line for each direction that has findings.
#' @noRd
top_columns <- function(findings) {
  columns <- paste0(findings$label, ifelse(findings$clustered, "", " (not clustered on)"))
  is_high <- findings$effect > 0
  c(
    if (any(is_high)) paste("High in:", toString(columns[is_high])) else "Above average in no column",
    if (!all(is_high)) paste("Low in:", toString(columns[!is_high]))
  )
}

#' @param rows Integer vector.
#' @param names Character vector or `NULL`: their names.
#' @return A string, or `NULL` if there are no rows.
#' @noRd
typical_line <- function(rows, names) {
  shown <- if (is.null(names)) rows else encodeString(short_text(names, 40L))
  if (length(rows) > 0L) paste0("Typical row", if (length(rows) > 1L) "s", ": ", toString(shown))
}

#' @param decider A value from `deciding_column()`.
#' @return A string or `NULL`.
#' @noRd
decider_line <- function(decider) {
  if (!is.null(decider)) {
    paste0(
      "`", encodeString(decider$name), "` alone decides the clusters: it makes ", percent(decider$share),
      " of the spread between their centres.",
      if (!decider$is_standardised) " If that is only because its numbers are larger, fit with `scale = TRUE`."
    )
  }
}
