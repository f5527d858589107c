# Spark is only started under tools/with-spark.
lazy_engines <- if (Sys.getenv("RKMEANS_SPARK") == "true") "Spark" else c("DuckDB", "SQLite", "Arrow")

connect_to_spark <- function(folder, memory = "2G") {
  config <- sparklyr::spark_config()
  config[c("spark.driver.host", "spark.driver.bindAddress", "sparklyr.gateway.address")] <- "127.0.0.1"
  config[c("spark.ui.enabled", "spark.sql.catalogImplementation")] <- list("false", "in-memory")
  config[c("spark.sql.warehouse.dir", "sparklyr.shell.driver-memory")] <- list(folder, memory)
  withr::with_dir(folder, sparklyr::spark_connect("local", config = config))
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
  connection <- DBI::dbConnect(if (engine == "DuckDB") duckdb::duckdb() else RSQLite::SQLite())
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
  x$a[c(2L, 9L)] <- c(NA, Inf)
  x$b[20L] <- NA
  x$kind[30:31] <- c(NA, " O'Brien\t")
  stats::setNames(x, c("id", "a", "select", "it's \"c\" %s", "flag", "kind", "rk_d1", "month"))
}
