#' Cut long names short, for labels and narrow columns. They lose their middle, as names often differ only at one end.
#' Those that would then look the same lose the start that they share.
#' @param text Character vector.
#' @param width Integer: the most columns of a line, above 4.
#' @param lines Integer: 1, or 2 to break the text first.
#' @param kept Integer: how many letters of that start stay. Names that clash again keep what told them from others.
#' @return A character vector.
#' @noRd
short_text <- function(text, width, lines = 1L, kept = 0L) {
  distinct <- unique(text)
  short <- cut_middle(distinct, width, lines)
  for (clash in unique(short[duplicated(short)])) {
    alike <- which(short == clash)
    rest <- cut_shared_start(distinct[alike], width %/% 4L)
    rest <- short_text(rest, max(5L, width - 3L - kept), lines, kept = width %/% 4L)
    short[alike] <- paste0(substr(distinct[alike], 1L, kept), "...", rest)
  }
  replace(text, TRUE, short[match(text, distinct)])
}

#' @param text Character vector of distinct strings with the same first letter.
#' @param most Integer: how many shared letters may stay, to keep a word whole.
#' @return A character vector, from where they differ.
#' @noRd
cut_shared_start <- function(text, most) {
  shared <- 1L
  while (length(unique(substr(text, 1L, shared + 1L))) == 1L) shared <- shared + 1L
  stem <- nchar(sub("^.*[ _./-]", "", substr(text[[1L]], 2L, shared)))
  substring(text, shared + 1L - min(stem, most))
}

#' @inherit short_text
#' @noRd
cut_middle <- function(text, width, lines) {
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
