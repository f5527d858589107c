# Four groups, each with one cause: a large number, a tiny one, a level, and a date.
planted_causes <- function(n = 800L) {
  group <- rep_len(1:4, n)
  data.frame(
    name = paste("Person", seq_len(n)), x = 10 * group + rnorm(n), noise = rnorm(n, sd = 1e6),
    income = 1e4 * (rnorm(n) + 3 * (group == 1L)), rate = 1e-6 * (rnorm(n) - 3 * (group == 2L)),
    region = ifelse(group == 3L & runif(n) < 0.9, "north", sample(letters, n, replace = TRUE)),
    joined = as.Date("2020-01-01") + round(100 * (rnorm(n) + 3 * (group == 4L))),
    code = sample(sprintf("c%d", 1:200), n, replace = TRUE), rare = replace(rep(NA, n), 1:4, c(9, 0, 0, 0))
  )
}

test_that("planted causes come first, whatever their kind or size", {
  set.seed(1)
  data <- planted_causes()
  fit <- reorder(rkmeans(data["x"], 4L), "x")
  explained <- explain_clusters(fit, data[names(data) != "x"], 3L)
  expect_named(explained, c("cluster", "column", "level", "value", "overall", "effect", "clustered"))
  first <- explained[!duplicated(explained$cluster), ]
  expect_identical(first$column, c("income", "rate", "region", "joined"))
  expect_identical(first$level, c(NA, NA, "north", NA))
  expect_identical(sign(first$effect), c(1, -1, 1, 1))
  expect_identical(as.vector(table(explained$cluster)), rep(3L, 4L))
  explained <- explain_clusters(fit, augment(fit, data), Inf)
  expect_identical(explained$clustered, explained$column == "x")
  expect_false(any(c(".cluster", "name") %in% explained$column))
})

test_that("an effect is the cluster's mean of the scaled column or indicator", {
  set.seed(2)
  fit <- rkmeans(iris[1:4], 3L)
  explained <- explain_clusters(fit, iris, Inf)
  for (i in seq_len(nrow(explained))) {
    values <- iris[[explained$column[[i]]]]
    if (is.factor(values)) values <- values == explained$level[[i]]
    own <- fit$cluster == as.integer(explained$cluster[[i]])
    expected <- c(value = mean(values[own]), overall = mean(values), effect = mean(scale(values)[own]))
    expect_equal(unlist(explained[i, names(expected)]), expected)
  }
  expect_true(all(explained$effect[!is.na(explained$level)] > 0))
  expect_false(any(tapply(-abs(explained$effect), explained$cluster, is.unsorted)))
})

test_that("a level is treated as its indicator is, with holes and weights", {
  set.seed(3)
  flag <- replace(iris$Sepal.Width > 3, sample.int(150L, 40L), NA)
  data <- data.frame(flag, number = as.double(flag), huge = 1e200 * flag, far = 1e12 + flag, flat = 0.1)
  fit <- rkmeans(iris[1:4], 3L, trim = 0.1)
  times <- sample(0:3, 150L, replace = TRUE)
  explained <- explain_clusters(fit, data, Inf, weights = times)
  expect_false("flat" %in% explained$column)
  spread <- tapply(abs(explained$effect), explained$cluster, function(effects) diff(range(effects)))
  expect_lt(max(spread), 1e-3)
  numbers <- explained[explained$column == "number", ]
  means <- lapply(split(seq_len(150L), fit$cluster), function(own) weighted.mean(flag[own], times[own], na.rm = TRUE))
  expect_equal(numbers$value, unlist(means), ignore_attr = TRUE)
})

test_that("sparse text gives each cluster's top words, with the effects of the dense matrix", {
  set.seed(4)
  words <- sparse_topics(600L, 60L, 3L, entries = 20L)
  colnames(words) <- paste0(rep(c("sport", "law", "food"), each = 20L), 1:20)
  fit <- rkmeans(words, 3L, distance = "cosine", nstart = 5L)
  explained <- explain_clusters(fit, words)
  topics <- tapply(sub("[0-9]+", "", explained$column), explained$cluster, unique)
  expect_setequal(topics, c("sport", "law", "food"))
  expect_output(print(explained), "High in: (law[0-9]+, ){4}law")
  words[1:3, 2L] <- NA
  all_of <- function(x) tidy(explain_clusters(fit, x[, 1:59], Inf))
  dense <- all_of(as.matrix(words))
  expect_equal(all_of(words), dense[dense$effect > 0, ], ignore_attr = TRUE)
})

test_that("terms of the formula compete, and count as clustered on", {
  set.seed(5)
  fit <- rkmeans(mtcars, 3L, columns = ~ factor(gear) + I(hp / wt) + log(disp), scale = TRUE)
  explained <- explain_clusters(fit, mtcars, Inf)
  expect_setequal(explained$column[explained$clustered], c("gear", "I(hp/wt)", "hp", "wt", "disp"))
  expect_false(anyNA(explained$level[explained$column == "gear"]))
})

test_that("typical rows are those nearest the centre, in the fit's distance", {
  set.seed(6)
  fit <- rkmeans(scale(USArrests), 3L)
  rows <- augment(fit, USArrests)
  nearest <- lapply(split(seq_len(50L), rows$.cluster), function(own) own[order(rows$.distance[own])][1:3])
  explained <- explain_clusters(fit, USArrests)
  expect_identical(attr(explained, "typical"), nearest)
  expect_output(print(explained), toString(rownames(USArrests)[nearest[[1L]]]))
})

test_that("it says when one column decides, and only then", {
  set.seed(7)
  printed <- function(fit, data) paste(capture.output(explain_clusters(fit, data)), collapse = " ")
  expect_match(printed(kmeans(USArrests, 3L), USArrests), "`Assault` alone decides.*scale = TRUE")
  expect_no_match(printed(rkmeans(USArrests, 3L, scale = TRUE), USArrests), "decides")
  expect_no_match(printed(rkmeans(USArrests, 3L, distance = "mahalanobis"), USArrests), "decides")
  expect_no_match(printed(rkmeans(six, 2L), six), "decides")
  data <- data.frame(noise = rnorm(200L), kind = c("a", "b"))
  expect_match(printed(rkmeans(data, 2L, columns = ~., scale = TRUE), data), "`kind` alone decides.*centres.$")
})

test_that("the print is in plain words", {
  data <- data.frame(
    who = c("Ann", "Bo", "Cy", "Di", "Ed", "Flo"), `a %s` = six, member = six < 12, year = 2000 + six / 10,
    day = as.Date("2020-01-01") + six, wait = as.difftime(rev(six), units = "mins"), check.names = FALSE
  )
  fit <- name_clusters(rkmeans(data[2L], cbind(c(2, 12))), c("Low {x}", "High"))
  explained <- explain_clusters(fit, data)
  expect_snapshot(explained)
  expect_output(print(head(explained, 2L)), "cluster +column")
  expect_output(print(explain_clusters(rkmeans(six, 1L), six)), "Close to average")
})

test_that("the plot has a bar for each finding of the clusters asked for", {
  set.seed(8)
  explained <- explain_clusters(rkmeans(iris[1:4], 14L), iris, 2L)
  plot <- ggplot2::autoplot(explained)
  expect_identical(plot$data$effect, explained$effect[1:24])
  expect_silent(ggplot2::ggplot_build(plot))
  expect_identical(ggplot2::autoplot(explained, 14L)$data$effect, explained$effect[27:28])
  expect_error(ggplot2::autoplot(explained, "Nobody"), class = "rkmeans_error_argument")
})

test_that("bad input is refused", {
  fit <- rkmeans(six, 2L)
  expect_error(explain_clusters(fit), "`data` is missing", class = "rkmeans_error_argument")
  expect_error(explain_clusters(fit, six, 0), "`n`", class = "rkmeans_error_argument")
  expect_error(explain_clusters(fit, six[-1L]), class = "rkmeans_error_rows")
  expect_error(explain_clusters(fit, data.frame(id = letters[1:6])), class = "rkmeans_error_data")
})

test_that("short documents have top words too, where the distance ignores length", {
  set.seed(9)
  rates <- rbind(c(3, 1, 1), 10 * c(1, 3, 1), 10 * c(1, 1, 3))[rep(1:3, 50L), rep(1:3, each = 10L)]
  counts <- matrix(rpois(length(rates), rates), 150L)
  colnames(counts) <- paste0(rep(letters[1:3], each = 10L), 1:30)
  for (x in list(Matrix::Matrix(counts, sparse = TRUE), as.data.frame(counts))) {
    for (distance in c("cosine", "kl")) {
      fit <- rkmeans(x, counts[1:3, ] + 1, distance = distance)
      explained <- explain_clusters(fit, x[, 30:1], 3L)
      expect_identical(substr(explained$column, 1L, 1L), rep(letters[1:3], each = 3L))
      expect_equal(explained$value[[1L]], mean(counts[fit$cluster == 1L, explained$column[[1L]]]))
    }
  }
  expect_output(print(explained), "is high for the row's size")
})

test_that("untidy columns are explained or passed over", {
  data <- data.frame(x = six, town = rep(c("K\xf6ln", " Bonn"), each = 3L), empty = NA, far = c(Inf, 1:5))
  data$list <- as.list(six)
  explained <- explain_clusters(rkmeans(data["x"], c(2, 12)), data)
  expect_identical(explained$level[explained$column == "town"][[2L]], "Bonn")
  expect_identical(explained$value[explained$column == "far"], c(1.5, 4))
  expect_output(print(explained), "Passed over: `list`")
  expect_error(explain_clusters(rkmeans(six, 2L), six, weights = 0 * six), class = "rkmeans_error_argument")
})
