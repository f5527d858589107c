test_that("tokens lose their case and outer punctuation", {
  expect_identical(keywords_of("  C++ and (C#): POSIX-threads, .NET!"), c("c++", "and", "c#", "posix-threads", "net"))
  expect_identical(keywords_of("20,000 Leagues", "sea,leagues"), c("20,000", "leagues", "sea"))
  expect_identical(keywords_of(1984, 1e5), c("1984", "100000"))
})

test_that("tags may be spelt in any usual way", {
  spellings <- list(
    "machine learning r", "Machine Learning, R", "machine learning;r;", "machine|learning|r", "#machine\t#learning\n#r",
    "['machine learning', 'r']", factor("machine learning, r"), list(c("machine learning", NA, "r")),
    I(list(factor(c("machine learning", "r")))), list(list("machine", list("learning", NULL, "r"))),
    list(data.frame(tag = c("machine learning", "r")))
  )
  for (tags in spellings) expect_identical(keywords_of(tags = tags), c("machine", "learning", "r"))
})

test_that("missing and empty text has no keywords", {
  for (tags in list(NA, NA_character_, NA_real_, "", " - ", list(NULL), list(character()), list(NA))) {
    expect_identical(keywords_of("word", tags), "word")
  }
})

test_that("accents and other scripts match in any encoding and locale", {
  items <- data.frame(item = 1:3, title = c("CAF\u00c9", "\u041c\u0418\u0420", "\u6771\u4eac"))
  unmarked <- rawToChar(charToRaw("caf\u00e9"))
  keywords <- c(iconv("caf\u00e9", "UTF-8", "latin1"), "cafe\u0301", unmarked, "\u043c\u0438\u0440", "\u6771\u4eac")
  found <- function() recommend(recommender(items), data.frame(user = 1:5, keywords))$item
  expect_identical(found(), c(1L, 1L, 1L, 2L, 3L))
  expect_identical(withr::with_locale(c(LC_CTYPE = "C"), found()), c(1L, 1L, 1L, 2L, 3L))
})

test_that("text in an undeclared encoding is refused by column and row", {
  items <- list2DF(list(item = 1:2, tags = list(c("a", "b"), rawToChar(as.raw(c(0x63, 0xe9))))))
  expect_error(recommender(items), "`items\\$tags` is not valid UTF-8 in row 2", class = "rkmeans_error_encoding")
})

test_that("curly and straight apostrophes are the same", {
  model <- recommender(data.frame(item = 1:2, title = c("Clouds", "Gulliver\u2019s travels")))
  expect_identical(recommend(model, data.frame(user = 1, keywords = "gulliver's"))$item, 2L)
})

test_that("full-width letters and other compatibility forms match their plain forms", {
  wide <- "\uff32\uff55\uff53\uff54"
  expect_identical(keywords_of(paste(wide, "\ufb01lm Java\u2122")), c("rust", "film", "java"))
  for (method in c("centroid", "lexicographic")) {
    model <- recommender(five_items, method = method)
    expect_identical(recommend(model, data.frame(user = 1, keywords = wide), 1)$keywords[[1L]], "rust")
  }
})

test_that("placeholders are no keywords, and fillers link nothing", {
  for (tags in c("(no genres listed)", "no-genres-listed", "[No tags]", "N/A", " None ", "unknown")) {
    expect_identical(keywords_of("word", tags), "word")
  }
  expect_identical(keywords_of(tags = "(no genres listed)|funny"), "funny")
  expect_identical(keywords_of(tags = "null, piano tags"), c("null", "piano", "tags"))
  items <- data.frame(item = 1:3, title = c("No Way Out", "Dr. No", "My Way"), tags = "(no genres listed)")
  picks <- recommend(recommender(items, data.frame(user = 1, item = 1)), 1)
  expect_identical(as.list(picks[c("item", "keywords")]), list(item = 3L, keywords = "way"))
})
