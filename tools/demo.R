# Clusters the 1986 season's baseball hitters, prints the result, and writes a plot to the path given.

library(rkmeans)

set.seed(1)
hitters <- ISLR::Hitters
fit <- rkmeans(hitters[c("Hits", "HmRun", "Walks", "Years")], centers = 4, nstart = 30, scale = TRUE)
print(summary(fit))

path <- commandArgs(trailingOnly = TRUE)
ggplot2::ggsave(path, ggplot2::autoplot(fit, hitters), width = 7, height = 4.5, dpi = 110)
cat("\nThe plot is in ", path, "\n", sep = "")
