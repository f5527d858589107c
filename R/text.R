#' Cut long names short, for labels and narrow columns. They lose their middle, as names often differ only at one end.
#' @param text Character vector.
#' @param width Integer: the most columns of a line, above 4.
#' @param lines Integer: 1, or 2 to break the text first.
#' @return A character vector.
#' @noRd
short_text <- function(text, width, lines = 1L) {
  shorten <- function(text) {
    count <- nchar(text)
    # Some scripts have letters of two columns.
    width <- max(5L, (width * count) %/% nchar(text, "width"))
    gaps <- gregexpr("[ _./-]", text)[[1L]]
    gaps <- gaps[gaps > 0L & gaps <= width]
    if (lines == 1L || length(gaps) == 0L) {
      head <- ceiling(0.55 * (width - 3L))
      return(paste0(substr(text, 1L, head), "...", substring(text, count - (width - 4L - head))))
    }
    end <- gaps[[which.min(abs(gaps - count / 2))]]
    rest <- if (count - end > width) paste0("...", substring(text, count - width + 4L)) else substring(text, end + 1L)
    paste0(trimws(substr(text, 1L, end)), "\n", rest)
  }
  long <- which(nchar(text, "width", allowNA = TRUE) > width)
  replace(text, long, vapply(text[long], shorten, ""))
}
