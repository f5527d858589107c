# Tags are text beside points. Each looks for room when the plot is drawn, as only then is the size of a panel known.

#' @param data A data frame of `x`, `y` and `.tag`, a name that no facet of the user's will have. `NULL` stands for the
#'   plot's own data, with its `label`.
#' @param taken An environment that a plot's layers share. It holds the `boxes` that are taken in the current panel.
#' @param ... Fixed aesthetics of text, such as `size`.
#' @param is_boxed Logical: whether the text stands on white.
#' @param marks Number or `NULL`: for a plot's first tags, the size of the marks at their points, which are kept clear.
#' @param outward Logical: whether the tags name arrows. They prefer the side that faces away from the origin, and as
#'   an arrow says nothing without its name, they cover other layers' tags if they must.
#' @return A layer.
#' @noRd
tag_layer <- function(data, taken, ..., is_boxed = FALSE, marks = NULL, outward = FALSE) {
  draw_panel <- function(data, panel_params, coord) {
    spots <- coord$transform(data, panel_params)
    spots$angle <- if (outward) atan2(data$y, data$x) else pi / 2
    make <- function() tag_grobs(spots, taken, is_boxed, marks, outward)
    grid::delayGrob(make(), list(make = make))
  }
  text <- if (is.null(data)) "label" else ".tag"
  ggplot2::layer(
    ggplot2::ggproto(NULL, ggplot2::GeomText, draw_panel = draw_panel), "identity", data,
    ggplot2::aes(.data$x, .data$y, label = .data[[text]]), "identity", list(na.rm = TRUE, ...),
    inherit.aes = FALSE, show.legend = FALSE
  )
}

#' @param spots A data frame of a panel's text aesthetics, with `x` and `y` as shares of the panel.
#' @inheritParams tag_layer
#' @return A grob.
#' @noRd
tag_grobs <- function(spots, taken, is_boxed, marks, outward) {
  millimetres <- function(length) grid::unit(length, "mm")
  whole <- grid::unit(1, "npc")
  panel <- c(grid::convertWidth(whole, "mm", TRUE), grid::convertHeight(whole, "mm", TRUE))
  points <- cbind(spots$x * panel[[1L]], spots$y * panel[[2L]])
  if (!is.null(marks)) taken$boxes <- cbind(points, marks / 2, marks / 2)
  is_inside <- spots$x >= 0 & spots$x <= 1 & spots$y >= 0 & spots$y <= 1
  rows <- which(is_inside & nzchar(spots$label))
  # Of a crowd, only one in each small square is tried.
  if (length(rows) > 1000L) rows <- rows[!duplicated(round(spots$x[rows] * 40) + round(spots$y[rows] * 40) / 100)]
  if (length(rows) == 0L) {
    return(grid::nullGrob())
  }
  # Among a few points, text also keeps off the other points.
  if (!is_boxed && nrow(points) <= 100L) taken$boxes <- rbind(taken$boxes, cbind(points, 0.6, 0.6))
  spots <- spots[rows, ]
  size <- spots$size[[1L]]
  font <- grid::gpar(fontsize = size * ggplot2::.pt, fontface = spots$fontface[[1L]], col = spots$colour[[1L]])
  grid::pushViewport(grid::viewport(gp = font), recording = FALSE)
  widths <- grid::convertWidth(grid::stringWidth(spots$label), "mm", TRUE)
  grid::popViewport(recording = FALSE)
  halves <- cbind(widths / 2 + 0.15 * size, 0.55 * size)
  gap <- (marks %||% 1.2) / 2 + 0.1
  place <- function(at, taken) {
    anchors <- points[rows[at], , drop = FALSE]
    place_boxes(anchors, halves[at, , drop = FALSE], spots$angle[at], gap, panel, taken, outward)
  }
  boxes <- place(seq_along(rows), taken$boxes)
  is_left <- is.na(boxes[, 1L])
  if (outward && any(is_left)) boxes[is_left, ] <- place(which(is_left), boxes[!is_left, , drop = FALSE])
  shown <- which(!is.na(boxes[, 1L]))
  if (length(shown) == 0L) {
    return(grid::nullGrob())
  }
  boxes <- boxes[shown, , drop = FALSE]
  taken$boxes <- rbind(taken$boxes, boxes)
  at <- lapply(1:2, function(j) millimetres(boxes[, j]))
  ground <- if (is_boxed) {
    sides <- lapply(3:4, function(j) millimetres(2 * boxes[, j]))
    grid::rectGrob(at[[1L]], at[[2L]], sides[[1L]], sides[[2L]], gp = grid::gpar(fill = "#FFFFFFCC", col = NA))
  }
  grid::grobTree(ground, grid::textGrob(spots$label[shown], at[[1L]], at[[2L]], name = "tags", gp = font))
}

#' Put each box, in turn, on the first free side of its point. Together they cover at most a quarter of the panel.
#' @param points,halves Two-column matrices: each point, and half the width and height of its box.
#' @param angles Double vector: the direction that each would take first.
#' @param gap Number: the space between a point and its box.
#' @param panel Double vector: its width and height.
#' @param taken A matrix like the result, or `NULL`.
#' @param outward Logical: whether a box may not lie opposite its direction, where it would seem to name another arrow.
#' @return A matrix of each box's middle, and half its width and height. The middle is `NA` where there is no room.
#' @noRd
place_boxes <- function(points, halves, angles, gap, panel, taken, outward = FALSE) {
  sides <- cbind(c(0, 0, 1, -1, 1, -1, 1, -1), c(1, -1, 0, 0, 1, 1, -1, -1))
  # A point beside a centre's mark needs its box further out.
  gaps <- gap + rep(c(0, 2), each = 8L)
  sides <- rbind(sides, sides)
  boxes <- cbind(points * NA, halves)
  area <- prod(panel) / 4
  for (i in seq_len(nrow(points))) {
    half <- halves[i, ]
    facing <- sides %*% c(cos(angles[[i]]), sin(angles[[i]]))
    # A corner is further from the point, so it is tried after the sides.
    for (side in setdiff(order(gaps, rowSums(abs(sides)) * 3 - facing), which(outward & facing < -0.7))) {
      middle <- points[i, ] + sides[side, ] * (half + gaps[[side]])
      # Along its side, a box may slide in from the panel's edge.
      middle <- ifelse(sides[side, ] == 0, pmax(half, pmin(panel - half, middle)), middle)
      overlaps <- abs(taken[, 1L] - middle[[1L]]) < taken[, 3L] + half[[1L]] &
        abs(taken[, 2L] - middle[[2L]]) < taken[, 4L] + half[[2L]]
      if (!any(overlaps) && all(middle >= half, middle <= panel - half)) {
        boxes[i, 1:2] <- middle
        taken <- rbind(taken, boxes[i, ])
        area <- area - 4 * prod(half)
        break
      }
    }
    if (area < 0) break
  }
  boxes
}
