autoplot <- ggplot2::autoplot

# The data that a layer was given, counting from the last.
layer_from_end <- function(plot, n = 1L) rev(plot$layers)[[n]]$data

# The text that a plot's tags come to on a page of that size: each `label`, and its middle in millimetres.
drawn_tags <- function(plot, width = 7, height = 4.5) {
  withr::local_pdf(NULL, width = width, height = height)
  print(plot)
  grid::grid.force()
  tags <- grid::grid.get("tags", grep = TRUE, global = TRUE)
  if (grid::is.grob(tags)) tags <- list(tags)
  do.call(rbind, lapply(tags, \(text) data.frame(label = text$label, x = as.double(text$x), y = as.double(text$y))))
}
