library(testthat)
library(rkmeans)

test_check("rkmeans")
