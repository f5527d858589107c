# Fails if the top-level modules of the core import each other in a cycle, and otherwise prints their layers.

root <- "src/rust/core/src"

# A file's code, without its comments and its tests.
read_code <- function(file) {
  code <- paste(sub("//.*", "", readLines(file, encoding = "UTF-8")), collapse = "\n")
  sub("#\\[cfg\\(test\\)\\]\nmod [a-z_]+ \\{.*", "", code)
}

find_all <- function(pattern, text) unlist(regmatches(text, gregexpr(pattern, text, perl = TRUE)))

# The module behind each name that the crate's root offers.
exports <- find_all("(?<=use )[a-z_]+::[^;]+", read_code(file.path(root, "lib.rs")))
offered <- lapply(sub(".*::", "", exports), find_all, pattern = "\\w+")
homes <- c(stats::setNames(rep(sub("::.*", "", exports), lengths(offered)), unlist(offered)), with_rows = "data")

files <- list.files(root, "\\.rs$", recursive = TRUE)
files <- files[files != "lib.rs" & !grepl("(^|/)tests(/|\\.rs$)", files)]
imports <- lapply(split(files, sub("(/.*|\\.rs)$", "", files)), function(files) {
  paths <- find_all("(?<=crate::)(\\{[^;]+|\\w+)", vapply(file.path(root, files), read_code, ""))
  names <- find_all("(?<![:\\w])\\w+", paths)
  unique(ifelse(names %in% names(homes), homes[names], names))
})

while (length(imports) > 0L) {
  is_free <- mapply(\(used, module) !any(used %in% setdiff(names(imports), module)), imports, names(imports))
  if (!any(is_free)) stop("There is an import cycle among these modules, or below them: ", toString(names(imports)))
  writeLines(toString(names(imports)[is_free]))
  imports <- imports[!is_free]
}
