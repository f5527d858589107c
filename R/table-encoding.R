# How the variables that `columns` selects become numbers. An "encoding" is a list from `as_variables()` with:
#   codings   for each variable, its `kind` and any `levels`, `units` or `zone`, and the `columns` that it fills
#   sparse    whether there are so many levels that indicators are stored sparsely
#
# A table is first "coded", with one column of integer codes for each factor, so that missing values and scales are
# found variable by variable. `expand_levels()` then makes the indicators.

#' The coded table of the columns that a user selects
#' @param x,columns As the user gave them to [rkmeans()].
#' @return A table. It has an `encoding` unless the columns are plain numbers, which their names suffice to find again.
#' @noRd
select_columns <- function(x, columns) {
  x <- if (is_lazy(x)) collect_for_columns(x, columns) else as_known_class(x)
  if (!is.data.frame(x)) {
    table <- as_table(x)
    if (is.character(columns) || table$sparse) {
      return(select_by_name(table, columns))
    }
    x <- as.data.frame(table_matrix(table))
  }
  encoding <- as_variables(columns, x)
  if (inherits(x, "grouped_df") && "." %in% all.vars(columns)) check_ungrouped(x, "x", among = encoding$inputs)
  data <- c(unclass(x))
  values <- evaluate_variables(encoding, data, "x")
  if (nrow(x) == 0L) abort("data", "`x` has no rows.")
  encoding$codings <- Map(learn_coding, values, names(values), nrow(x))
  check_row_wise(encoding, data, values, nrow(x))
  is_plain <- function(code, coding) is.name(code) && coding$kind == "number"
  if (all(mapply(is_plain, encoding$code, encoding$codings))) {
    return(as_table(structure(values, row.names = .row_names_info(x, 0L), class = "data.frame")))
  }
  coded_table(values, lay_out(encoding), x, "x")
}

#' @param table A table.
#' @inheritParams select_columns
#' @return The table with only those columns.
#' @noRd
select_by_name <- function(table, columns) {
  columns <- as_variables(columns, new_tibble(sapply(table$names, function(name) 0, simplify = FALSE), 1L))$code
  if (!all(vapply(columns, is.name, NA))) abort("sparse", "`columns` can only name the columns of a sparse matrix.")
  match_columns(table, matrix(0, 0L, length(columns), dimnames = list(NULL, names(columns))))
}

#' @param values A variable's values.
#' @param name String: its name.
#' @param height Integer: the number of rows.
#' @return A coding.
#' @noRd
learn_coding <- function(values, name, height) {
  if (NROW(values) != height) {
    abort("columns", "`", name, "` must have a value for each row, but has ", NROW(values), ".")
  }
  coding <- if (is.ordered(values)) {
    list(kind = "rank", levels = unique(level_text(levels(values))))
  } else if (is.factor(values) || is.character(values) && is.null(dim(values))) {
    list(kind = "levels", levels = learn_levels(values, name))
  } else if (inherits(values, "Date")) {
    list(kind = "date")
  } else if (inherits(values, "POSIXt")) {
    list(kind = "time", zone = c(attr(values, "tzone"), "")[[1L]])
  } else if (inherits(values, c("difftime", "Duration", "Period"))) {
    list(kind = "duration", units = if (inherits(values, "difftime")) units(values) else "secs")
  } else if (is_numbers(values) && length(dim(values)) <= 2L) {
    list(kind = "number")
  } else {
    abort(
      "data", "`", name, "` cannot be clustered, as it is ", describe(values), ".", hint = "Leave it out of `columns`."
    )
  }
  coding$columns <- if (coding$kind == "levels") paste0(name, "_", coding$levels) else column_labels(values, name)
  coding
}

#' @param values A factor or a character vector.
#' @inheritParams learn_coding
#' @return A character vector: the levels that occur, in a factor's own order or else sorted alike in every locale.
#' @noRd
learn_levels <- function(values, name) {
  found <- if (is.factor(values)) levels(values)[tabulate(values, nlevels(values)) > 0L] else unique(values)
  levels <- setdiff(level_text(found), NA)
  advice <- if (!is.factor(values) || length(levels) > 20L) explain_text(values, paste0("Column `", name, "`"))
  if (length(levels) == 0L) {
    abort("missing", "Column `", name, "` of `x` is empty.", hint = "Leave it out of `columns`.")
  }
  if (is_identifying(length(levels), values)) {
    abort(
      "identifier", "`", name, "` has ", count_of(length(levels), "level"), " in ", count_of(length(values), "row"),
      ", so it tells rows apart and cannot group them.",
      hint = c(advice, "Leave it out of `columns`.")
    )
  }
  if (!is.null(advice)) {
    inform("text_levels", "`", name, "` is clustered as ", count_of(length(levels), "level"), ".\n", advice)
  }
  if (is.factor(values)) levels else sort(levels, method = "radix")
}

#' @param count Integer: the number of levels.
#' @inheritParams learn_levels
#' @return Logical: whether they tell rows apart, and so cannot group them.
#' @noRd
is_identifying <- function(count, values) {
  count > 3L && count >= 0.8 * sum(!is.na(values))
}

#' @param text A character vector.
#' @return It without the spaces that files leave around a value, and with `NA` for a blank.
#' @noRd
level_text <- function(text) {
  text <- trimws(iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte"))
  replace(text, !nzchar(text), NA)
}

#' @param encoding An encoding whose codings have just been learned.
#' @return It with distinct column names, and with `sparse`.
#' @noRd
lay_out <- function(encoding) {
  names <- lapply(encoding$codings, `[[`, "columns")
  is_levels <- has_levels(encoding)
  # Numbers come first, so that they keep their own names.
  order <- order(rep(is_levels, lengths(names)))
  distinct <- make.unique(unlist(names, use.names = FALSE)[order], sep = "_")[order(order)]
  distinct <- split(distinct, rep(seq_along(names), lengths(names)))
  encoding$codings <- Map(function(coding, names) replace(coding, "columns", list(names)), encoding$codings, distinct)
  # A stored entry costs about as much as eight dense ones.
  encoding$sparse <- sum(lengths(names)) > max(64L, 8L * sum(ifelse(is_levels, 1L, lengths(names))))
  encoding
}

#' @param encoding An encoding, or `NULL`.
#' @return A logical vector: whether each variable becomes indicators.
#' @noRd
has_levels <- function(encoding) {
  vapply(encoding$codings, function(coding) coding$kind == "levels", NA)
}

#' Replay an encoding on other rows
#' @param data Any object.
#' @param encoding An encoding.
#' @param argument String: the data's name in messages.
#' @return A table with the clustered columns. Data that already has those, such as a fit's centres, is taken as it is.
#' @noRd
encoded_table <- function(data, encoding, argument) {
  data <- if (is_lazy(data)) collect_lazy(data, encoding$inputs) else as_known_class(data)
  columns <- unlist(lapply(encoding$codings, `[[`, "columns"), use.names = FALSE)
  if (is.null(dim(data)) && is.atomic(data)) data <- t(data)
  if (!all(encoding$inputs %in% colnames(data)) && all(columns %in% colnames(data)) || is.null(colnames(data))) {
    return(as_table(data, argument, matrix(0, 0L, length(columns), dimnames = list(NULL, columns))))
  }
  if (!is.data.frame(data)) data <- as.data.frame(table_matrix(as_table(data, argument)))
  expand_levels(coded_table(evaluate_variables(encoding, c(unclass(data)), argument), encoding, data, argument))
}

#' @param values A list from `evaluate_variables()`.
#' @param data The data frame that they came from.
#' @inheritParams encoded_table
#' @return A coded table.
#' @noRd
coded_table <- function(values, encoding, data, argument) {
  blocks <- Map(apply_coding, values, encoding$codings, paste0("`", names(values), "` in `", argument, "`"), nrow(data))
  names <-
    Map(function(coding, name) if (coding$kind == "levels") name else coding$columns, encoding$codings, names(values))
  row_names <- if (.row_names_info(data) > 0L) row.names(data)
  table <- new_table(unname(blocks), nrow(data), sum(lengths(names)), unlist(names, use.names = FALSE), row_names)
  table[c("argument", "encoding")] <- list(argument, encoding)
  table
}

#' @inheritParams learn_coding
#' @param coding A coding.
#' @param title String: the variable in messages.
#' @return A numeric vector or matrix.
#' @noRd
apply_coding <- function(values, coding, title, height) {
  if (is.logical(values) && all(is.na(values)) && length(values) == height) {
    return(matrix(NA_real_, height, if (coding$kind == "number") length(coding$columns) else 1L))
  }
  numbers <- switch(coding$kind,
    number = if (is_numbers(values) && NCOL(values) == length(coding$columns)) plain_numbers(values),
    date = if (inherits(values, "Date")) as.double(values),
    time = if (inherits(values, "POSIXt")) as.double(values),
    duration = as_duration(values, coding$units),
    if (is.atomic(values) && is.null(dim(values))) match_levels(values, coding$levels, title)
  )
  if (is.null(numbers) || NROW(numbers) != height) {
    kind <- c(number = "numbers", date = "dates", time = "date-times", duration = "durations")[coding$kind]
    abort(
      "data", title, " must hold ", if (is.na(kind)) "levels" else kind, ", but it is ", describe(values), ".",
      hint = switch(coding$kind, date = "Convert it with `as.Date()`.", time = "Convert it with `as.POSIXct()`.")
    )
  }
  numbers
}

#' @param values Any object.
#' @param units String: a unit of [difftime()].
#' @return A double vector in those units, or `NULL` if the values are no durations.
#' @noRd
as_duration <- function(values, units) {
  if (inherits(values, c("Duration", "Period"))) values <- as.difftime(as.numeric(values), units = "secs")
  if (inherits(values, "difftime")) as.double(as.difftime(as.vector(values), units = units(values)), units = units)
}

#' @param values An atomic vector.
#' @param levels Character vector.
#' @inheritParams apply_coding
#' @return An integer vector: each value's position among the levels, by its text.
#' @noRd
match_levels <- function(values, levels, title) {
  if (!is.factor(values)) {
    distinct <- unique(values)
    values <- structure(match(values, distinct), levels = as.character(distinct))
  }
  text <- level_text(attr(values, "levels"))
  codes <- match(text, levels, incomparables = NA)
  unseen <- text[is.na(codes) & !is.na(text) & tabulate(unclass(values), length(text)) > 0L]
  if (length(unseen) > 0L) {
    inform(
      "new_level", title, " has ", count_of(length(unseen), "level"), " that the fit never saw, counted as missing: ",
      enumerate(encodeString(strtrim(unseen, 40L)), '"'), "."
    )
  }
  codes[unclass(values)]
}
