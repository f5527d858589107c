# Peak memory of the recommender on citeulike, and on ten times its items. It reads /proc, so it needs Linux.
# Run: tools/with-r Rscript bench/recommend-memory.R

source("bench/recommend-common.R")

# `times` copies of the items and of their histories. Every copy spells its tags anew, so the vocabulary grows too.
enlarge <- function(data, times) {
  stack <- function(table, change = function(table, copy) table) {
    copies <- lapply(seq_len(times - 1L), function(copy) {
      table$item <- table$item + copy * max(data$items$item)
      change(table, copy)
    })
    do.call(rbind, c(list(table), copies))
  }
  respell <- function(items, copy) replace(items, "tags", gsub("(\\S+)", paste0("\\1", copy), items$tags, perl = TRUE))
  list(items = stack(data$items, respell), seen = stack(data$seen), users = data$users)
}

# The most that a new R process holds, in MB, once it has read `data` and once it has recommended.
peak_memory <- function(data, method) {
  file <- tempfile(fileext = ".rds")
  on.exit(unlink(file))
  saveRDS(data, file, compress = FALSE)
  job <- bquote({
    peak <- function() as.double(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1e3
    data <- readRDS(.(file))
    before <- peak()
    rkmeans::recommend(rkmeans::recommender(data$items, data$seen, .(method)), data$users)
    cat(before, peak())
  })
  code <- paste0("invisible(", paste(deparse(job), collapse = "\n"), ")")
  peaks <- scan(text = system2(file.path(R.home("bin"), "Rscript"), "-", input = code, stdout = TRUE), quiet = TRUE)
  c(process = peaks[[2L]], added = peaks[[2L]] - peaks[[1L]])
}

data <- read_data_set("citeulike")
large <- enlarge(data, 10L)
for (method in c("centroid", "lexicographic")) {
  peaks <- rbind(citeulike = peak_memory(data, method), "ten times the items" = peak_memory(large, method))
  cat("\nPeak memory in MB,", method, "\n")
  print(round(rbind(peaks, ratio = peaks[2L, ] / peaks[1L, ]), 1L))
}
