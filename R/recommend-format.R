# The layout of a model, which is plain data. A release that changes it must still read the earlier ones.
#
#   items       `id` as given, `title`, the `register` that finds an id, and how many were `founding`, not added
#   keywords    the distinct `words`, and the `lists` of each item's words, marked 1 (title), 2 (tags) or 3 (both)
#   histories   the register of the `users`; their `libraries`, marked with weights; each entry's `rating`; its `scale`
#   columns     the names that the tables had, and `title_words`
#   index       what follows from the above, kept so that a call need not work it out: `words`, `readers` and `blend`
recommender_format <- 2L

#' @param model Any object.
#' @return The model, in today's format.
#' @noRd
open_recommender <- function(model) {
  if (!inherits(model, "rkmeans_recommender")) abort_argument("model", "the result of `recommender()`", model)
  if (!is_number(model$format_version) || !model$format_version %in% seq_len(recommender_format)) {
    abort(
      "format", "`model` is in format ", describe(model$format_version), ", but this release of rkmeans reads formats ",
      "up to ", recommender_format, ".",
      hint = "Update rkmeans, or build the model again with `recommender()`."
    )
  }
  if (model$format_version == recommender_format) {
    return(model)
  }
  # A service that loads an old model asks it again and again. `identical()` is instant for the same object.
  found <- Find(function(migration) identical(migration$from, model), migrations$recent)
  if (is.null(found)) {
    found <- list(from = model, to = migrate_recommender_1(model))
    migrations$recent <- c(list(found), utils::head(migrations$recent, 3L))
  }
  found$to
}

migrations <- new.env(parent = emptyenv())

#' Format 1 had no ratings and no index, and did not say which of an item's words came from its title
#' @param old A model in format 1.
#' @return A model.
#' @noRd
migrate_recommender_1 <- function(old) {
  count <- length(old$items$key)
  ids <- list(keys = old$items$key, index = seq_len(count))
  titles <- list(list(text = old$items$title, row = ids$index))
  of_titles <- tokenise(titles, list(), ids, old$method)
  in_title <- as_cells(of_titles$lists)
  item <- rep(ids$index, old$keywords$lengths)
  word <- match(old$keywords$words, of_titles$words)[old$keywords$entries]
  most <- length(of_titles$words)
  is_tag <- !pair_codes(item, word, most) %in% pair_codes(in_title$row, in_title$entry, most)
  tags <- split(old$keywords$words[old$keywords$entries[is_tag]], factor(item[is_tag], ids$index))
  tags <- list(list(text = vapply(tags, paste, "", collapse = " ", USE.NAMES = FALSE), row = ids$index))

  readers <- length(old$histories$users)
  histories <- no_histories()
  histories$users <- new_register(old$histories$users)
  histories$libraries <- as_libraries(old$histories, NULL, readers)
  new_recommender(
    old$method,
    items = list(id = old$items$id, title = old$items$title, register = new_register(old$items$key), founding = count),
    keywords = item_keywords(titles, tags, ids, old$method),
    histories = histories,
    columns = list(
      user = old$columns$user, item = old$columns$item, rating = "rating", id = old$columns$item, title = "title",
      tags = "tags", found = character(), title_words = TRUE
    )
  )
}

#' @param method String.
#' @param items,keywords,histories,columns Lists, as above.
#' @param word_index The index of `keywords`, or `NULL` to make it.
#' @param threads Integer or `NULL`, as the user gave it.
#' @return A model.
#' @noRd
new_recommender <- function(method, items, keywords, histories, columns, word_index = NULL, threads = NULL) {
  model <- structure(
    list(
      format_version = recommender_format, method = method, items = items, keywords = keywords, histories = histories,
      columns = columns
    ),
    class = "rkmeans_recommender"
  )
  run <- function(routine, ..., task = "Indexing") call_rust(routine, ..., threads = threads, task = task)
  model$index <- list(readers = run("index_readers", histories$libraries, length(items$title)))
  if (method == "centroid") {
    model$index$words <- if (is.null(word_index)) run("index_words", keywords) else word_index
    model$index$blend <- starting_blend
    model$index$blend <- run("learn_blend", engine_parts(model), task = "Learning the blend")
  }
  model
}

#' @param model A model.
#' @param settings A list like `centroid_settings`.
#' @return A list of what the engine reads of it.
#' @noRd
engine_parts <- function(model, settings = centroid_settings) {
  list(
    words = model$keywords$words, keywords = model$keywords$lists, libraries = model$histories$libraries,
    word_index = model$index$words, reader_index = model$index$readers, blend = model$index$blend, settings = settings,
    founding = as.double(model$items$founding)
  )
}
