# Spark is only started under tools/with-spark.
lazy_engines <- if (Sys.getenv("RKMEANS_SPARK") == "true") "Spark" else c("DuckDB", "SQLite", "Arrow")

connect_to_spark <- function(folder, memory = "2G") {
  config <- sparklyr::spark_config()
  config[c("spark.driver.host", "spark.driver.bindAddress", "sparklyr.gateway.address")] <- "127.0.0.1"
  config[c("spark.ui.enabled", "spark.sql.catalogImplementation")] <- list("false", "in-memory")
  config[c("spark.sql.warehouse.dir", "sparklyr.shell.driver-memory")] <- list(folder, memory)
  # On the default port it would join any Spark that is running, or winding down. A busy machine is slow to answer.
  config$sparklyr.gateway.port <- 20000L + (Sys.getpid() + as.integer(Sys.time()) %% 10000L) %% 10000L
  config[c("sparklyr.connect.timeout", "sparklyr.gateway.interval")] <- list(300L, 10L)
  withr::with_dir(folder, withCallingHandlers(
    sparklyr::spark_connect("local", config = config),
    warning = function(warning) if (grepl("Spark UI", conditionMessage(warning))) invokeRestart("muffleWarning")
  ))
}

spark_for_tests <- local({
  connection <- NULL
  function() {
    if (is.null(connection)) {
      connection <<- connect_to_spark(withr::local_tempdir(.local_envir = teardown_env()))
      withr::defer(sparklyr::spark_disconnect(connection), teardown_env())
    }
    connection
  }
})

# The rows of a data frame, shuffled, in a table of that engine.
local_lazy <- function(x, engine, frame = parent.frame()) {
  skip_on_cran()
  packages <- list(DuckDB = c("duckdb", "dbplyr"), SQLite = c("RSQLite", "dbplyr"), Arrow = c("arrow", "dplyr"))
  for (package in packages[[engine]]) skip_if_not_installed(package)
  x <- withr::with_seed(1L, x[sample.int(nrow(x)), , drop = FALSE])
  row.names(x) <- NULL
  if (engine %in% c("Arrow", "Spark")) {
    folder <- withr::local_tempdir(.local_envir = frame)
    parts <- split(x, seq_len(nrow(x)) %% 3L)
    Map(arrow::write_parquet, parts, file.path(folder, paste0(seq_along(parts), ".parquet")))
    if (engine == "Arrow") {
      return(arrow::open_dataset(folder))
    }
    return(dplyr::tbl(spark_for_tests(), dbplyr::sql(paste0("SELECT * FROM parquet.`", folder, "`"))))
  }
  connection <- switch(engine,
    DuckDB = DBI::dbConnect(duckdb::duckdb()), SQLite = DBI::dbConnect(RSQLite::SQLite(), extended_types = TRUE)
  )
  withr::defer(DBI::dbDisconnect(connection), frame)
  DBI::dbWriteTable(connection, "the rows", x)
  dplyr::tbl(connection, "the rows")
}

# A table as people have them, with names and levels that need quoting.
awkward_table <- function(n = 300L) {
  x <- withr::with_seed(1L, data.frame(
    id = seq_len(n), a = stats::rexp(n) + seq_len(n) %% 3L, b = sample(50L, n, TRUE), c = stats::runif(n),
    flag = stats::runif(n) < 0.3, kind = sample(c("O'Brien", 'say "hi"', "a\\b", "50% ?", "caf\u00e9"), n, TRUE),
    rk_d1 = 7, month = as.double(sample(12L, n, TRUE))
  ))
  x$a[c(2L, 9L, 10L)] <- c(NA, Inf, NaN)
  x$b[20L] <- NA
  x$kind[30:35] <- c(NA, " O'Brien\t", rep(c("${spark.master}", "a\\"), 2L))
  # sparklyr cannot open a table that has a lone quote in a name, nor select a name with a dot.
  odd <- paste(if ("Spark" %in% lazy_engines) "just" else "it's.a", '"c" %s')
  stats::setNames(x, c("id", "a", "select", odd, "flag", "kind", "rk_d1", "month"))
}
