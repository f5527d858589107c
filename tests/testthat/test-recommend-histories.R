test_that("histories may come with the model, with the call, or with both", {
  seen <- small_library$seen
  for (in_model in list(integer(), 1:3, 1:6)) {
    model <- recommender(small_library$items, seen[in_model, ])
    later <- transform(seen[setdiff(1:6, in_model), ], user = as.character(user))
    expect_identical(recommend(model, small_library$users, seen = later), recommend_small())
  }
})

test_that("repeated rows of `seen` count once", {
  expect_identical(recommend_small(seen = small_library$seen[c(2, 1, 1:6, 4), ]), recommend_small())
})

test_that("unknown items are skipped and named", {
  seen <- rbind(small_library$seen, data.frame(user = c(1, 4, 4), item = c(2e6, 2e6, 8)))
  expect_warning(
    picks <- recommend_small(seen = seen), "2 items.*`2000000`, `8`",
    class = "rkmeans_warning_unknown_items"
  )
  expect_identical(picks, recommend_small())
})
