# A query may give other values each time, as one with RANDOM() does. A fit can come to rest within one pass, and then
# has no second to compare it with. So each pass also adds up one number a row, whose total the survey foretells.

#' @param columns A list of symbols: the clustered columns and the weight.
#' @param totals,sizes Double vectors: the total of each over the rows in use, and its greatest absolute value.
#' @param count Number: the rows in use.
#' @return A "checksum": a list of a row's `term`, its `total`, and the `tolerance` for adding in another order.
#' @noRd
as_checksum <- function(columns, totals, sizes, count) {
  # In equal units, a factor's indicators would add up alike whatever the level.
  units <- sizes * seq_along(columns)
  kept <- units > 0 & is.finite(units) & is.finite(totals)
  list(
    term = term_of("sum", c(1, scaled_terms(columns[kept], NULL, units[kept]))),
    total = count + sum(totals[kept] / units[kept]),
    tolerance = count * (1 + sum(1 / which(kept))) * (1e-9 + count * .Machine$double.eps)
  )
}

#' @param checksum A checksum.
#' @param totals Double vector: what a pass has added up for each of its groups, or `NA` if it has no row in use.
#' @noRd
verify_checksum <- function(checksum, totals) {
  if (!isTRUE(abs(sum(totals, na.rm = TRUE) - checksum$total) <= checksum$tolerance)) {
    hint <- "If its query is random, or others are writing to it, `compute()` it first."
    abort("changed", "The table's rows changed from one query to the next.", hint = hint)
  }
}
