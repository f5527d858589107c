# Lists are the engine's sparse tables, so they count from 0. Row `i` has the `entries` and the `marks` (a byte for each
# entry) from `starts[i]` up to `starts[i + 1]`. Cells are the same table in long form, counted from 1.

#' @param row Integer vector: the row of each cell, ascending.
#' @param entry Integer vector.
#' @param mark Raw vector.
#' @param rows Integer: the number of rows.
#' @return Lists.
#' @noRd
as_lists <- function(row = integer(), entry = integer(), mark = raw(length(entry)), rows = 0L) {
  list(starts = c(0L, cumsum(tabulate(row, rows))), entries = entry - 1L, marks = mark)
}

#' @param lists Lists.
#' @param rows Integer vector: the rows to take.
#' @return A list with a value for each cell: its `row` (a position in `rows`), `entry`, `mark` and `position` in
#'   `lists`.
#' @noRd
as_cells <- function(lists, rows = seq_len(length(lists$starts) - 1L)) {
  lengths <- lists$starts[rows + 1L] - lists$starts[rows]
  position <- sequence(lengths, lists$starts[rows] + 1L)
  list(
    row = rep.int(seq_along(rows), lengths), entry = lists$entries[position] + 1L, mark = lists$marks[position],
    position = position
  )
}

#' @param left,right Integer vectors.
#' @param most Number: the greatest that `right` can be.
#' @return A double vector with a distinct value for each distinct pair, for `match()`.
#' @noRd
pair_codes <- function(left, right, most) {
  left * as.double(most) + right
}
