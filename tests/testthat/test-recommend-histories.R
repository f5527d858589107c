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

test_that("an id that is spelt another way keeps its history", {
  model <- recommender(six_films, data.frame(user = c(7, 8), item = 1:2))
  expected <- recommend(model, 8, seen = data.frame(user = 8, item = 3))
  expect_setequal(expected$item, c(1L, 4L))
  for (seen in list(data.frame(user = "008", item = 3), data.frame(user = c("ann", "008"), item = c(6, 3)))) {
    expect_setequal(recommend(model, "008", seen = seen)$item, expected$item)
    expect_setequal(recommend(update(model, seen = seen), "0008")$item, expected$item)
  }
})

test_that("histories that come with a call score as if the model had them", {
  withr::local_seed(6)
  for (trial in 1:20) {
    library <- random_library()
    is_late <- runif(nrow(library$seen_table)) < 0.4
    ask <- function(model, ...) suppressMessages(recommend(model, library$user_table, 5, ...))
    model <- recommender(library$item_table, library$seen_table[!is_late, ])
    whole <- recommender(library$item_table, library$seen_table)
    expect_equal(ask(model, seen = library$seen_table[is_late, ]), ask(whole))
  }
})
