# Pages of the manual that belong to no one function.

#' Distances
#'
#' The `distance` of [rkmeans()], [choose_k()], [rsilhouette()] and [rkmeans_shards()] says what a row loses at a
#' centre. `withinss` adds up that loss, and `totss` is the loss about one centre for all rows. Below, `x` is a row, `c`
#' a centre, and `p` is `x / sum(x)`.
#'
#' | `distance` | Loss | Centre | Suits |
#' |---|---|---|---|
#' | `"euclidean"` | `sum((x - c)^2)` | mean | measurements |
#' | `"manhattan"` | `sum(abs(x - c))` | median of each column | heavy tails |
#' | `"cosine"` | 1 - cosine | mean of the unit-length rows, at unit length | text, embeddings |
#' | `"mahalanobis"` | `mahalanobis(x, c, cov)` | mean | correlated columns |
#' | `"hellinger"` | `1 - sum(sqrt(p * c))` | a distribution | counts, shares |
#' | `"kl"` | `sum(p * log(p / c))` | mean of `p` | counts, shares |
#' | `"wasserstein"` | `sum(abs(cumsum(p) - cumsum(c)))` | a distribution | histograms, in equal bins |
#'
#' * Cosine cannot take a row of zeros, and the last three also refuse negative values. Such rows are counted in one
#'   error, or left out under `na.rm = TRUE`, and get `NA` from `predict()`.
#' * Sparse rows stay sparse under Euclidean, cosine, Hellinger and Kullback-Leibler.
#' * Mahalanobis distance uses the unweighted covariance of all clustered rows, or its pseudo-inverse if a column is
#'   constant or follows from the others. It takes up to 4,096 columns.
#' * Kullback-Leibler's divergence is infinite where a centre has a zero and the row does not. The logarithm of that
#'   zero counts as -750, so a row that is infinitely far from every centre goes to the one that misses least of it.
#' * A row that shares no column with any starting centre is as far from one as from another. Such rows start out spread
#'   over the clusters.
#' * The silhouette compares rows by unsquared Euclidean and Mahalanobis distance, and otherwise by the loss. Under
#'   `"kl"` it takes Hellinger's, which is symmetric and finite. A missing cell counts there as its column's mean.
#'
#' @examples
#' # Makes of car by the shape of their measurements, whatever their size.
#' set.seed(1)
#' fit <- rkmeans(mtcars, 3, distance = "cosine")
#' predict(fit, mtcars[1:3, ], type = "distance")
#'
#' # Hair colours by how their eye colours are distributed.
#' rkmeans(margin.table(HairEyeColor, 1:2), 2, distance = "hellinger")$centers
#' @name rkmeans-distances
NULL

#' Mixed and untidy tables
#'
#' How [rkmeans()] takes factors, dates, holes and outliers, and makes clusters of usable size. The fit keeps what was
#' done to the table, and `predict()` does the same to new rows.
#'
#' @section Columns:
#' `columns` is a vector of names, or a one-sided formula in which `.` stands for all columns. A term may be any
#' expression of a row's own values, such as `log(income)` or `factor(zip)`. The fit copies the constants and functions
#' that it needs from your workspace. A term such as `rank(income)`, which depends on the other rows, is refused.
#'
#' | Column | Becomes | Its centre is |
#' |---|---|---|
#' | factor, text | an indicator for each level, named as in `species_Adelie` | each level's share |
#' | ordered factor | its rank | a mean rank |
#' | date, date-time, duration | days, seconds, or the duration's units | a mean in those |
#' | logical | 0 and 1 | a share |
#'
#' Levels are matched by their text, without the spaces around it. A blank counts as missing, and so does a level that
#' the fit never saw, with a message. A column with a level for four rows in five, or more, is refused as an identifier.
#' Many levels are stored sparsely. `print()`, `summary()` and `tidy()` show a factor's commonest level and its share.
#'
#' @section Scale and weight:
#' `scale = TRUE` gives each column a variance of 1, and a factor's indicators that variance together. Scaling is
#' unweighted, uses the rows that are clustered, leaves alone a column that is constant to 14 digits, and keeps a sparse
#' matrix sparse. `column_weights` then applies: a column of weight 2 counts as two copies of it would.
#'
#' @section Missing cells:
#' With `na.rm = "cells"` a row's loss is summed over the cells that it has, and a centre is the mean of what is
#' present. Where a cluster has no value of some column, it takes the mean of all rows. Only a row with no value at all
#' gets the label `NA`.
#'
#' @section Outliers:
#' With `trim = 0.05`, the 5% of rows that are furthest from their centres, rounded down, are left out at every step.
#' They get the label `NA`, and are listed in `fit$trimmed`. All sums, `totss` included, are over the other rows.
#' Where those have fewer distinct values than there are clusters, as counts may, a fit is an error, and [choose_k()]
#' stops at the k before.
#'
#' `scale = TRUE` and Mahalanobis distance learn from all rows, trimmed ones too. A code for "no data", such as -3.4e38,
#' then swamps its column, as it does in `scale()`. Make it `NA` first.
#'
#' @section Sizes:
#' With `size`, each step of Lloyd's algorithm finds the labels with the least total among all that keep within the
#' limits. `"equal"` makes sizes differ by at most one. Sizes count rows, whatever their weights. A row's centre need
#' not be its nearest, which is still what `predict()` gives.
#'
#' @references
#' Bradley, P. S., Bennett, K. P. and Demiriz, A. (2000). Constrained k-means clustering. Microsoft Research,
#' MSR-TR-2000-65.
#'
#' Cuesta-Albertos, J. A., Gordaliza, A. and Matrán, C. (1997). Trimmed k-means: an attempt to robustify quantizers.
#' *The Annals of Statistics* 25, 553-576.
#'
#' @examples
#' set.seed(1)
#' weather <- ~ log(Ozone) + Solar.R + Temp + factor(Month)
#' fit <- rkmeans(airquality, 3, columns = weather, na.rm = "cells")
#' tidy(fit)
#' predict(fit, data.frame(Ozone = 80, Solar.R = NA, Temp = 90, Month = 7), type = "membership")
#'
#' rkmeans(USArrests, 5, scale = TRUE, size = "equal")$size
#' rownames(USArrests)[rkmeans(USArrests, 2, scale = TRUE, trim = 0.05)$trimmed]
#' @name rkmeans-tables
NULL

#' What a fit holds
#'
#' A fit from [rkmeans()] is plain data, with no copy of the rows and no environment of yours. After the nine components
#' of a [stats::kmeans()] result come these.
#'
#' * `details`, a list of:
#'   * `algorithm`, `init`, `candidates` and `method` (with `iter.max`, `effort`, and any `size` or `trim`), as given;
#'   * `converged`, `start_totals` (each start's `tot.withinss`) and `gain` (how much the search lowered the best of
#'     them, or `NULL` where none ran). Both are `NaN` where a single start on one column of 50,000 rows or more was
#'     slow, and gave way to the exact search;
#'   * `weighted` and `mean_weight`;
#'   * `distance`, `by_cells`, and `moments` (the `mean`, `sd` and `cor` behind Mahalanobis distance);
#'   * `encoding` (how `columns` makes numbers), `is_standardised` and `column_weights`;
#'   * `scaling`, the `center` and `scale` that those two come to, and `prescaling`, those that `scale()` had left on
#'     `x`;
#'   * `names`, after [name_clusters()];
#'   * `format_version`, which is 2. A fit of format 1 has only some of these, and works as it is.
#' * `trimmed`, after `trim`: the numbers of the rows that were left out as outliers.
#' * `history`, if asked for: the data frames `centers` (`iteration`, `cluster` and the coordinates) and `labels`
#'   (`iteration`, `row`, `cluster`). Iteration 0 holds the seeds, in the order drawn, with the labels that they give.
#'   Whatever the search gained is one last iteration.
#'
#' @name rkmeans-fit
NULL
