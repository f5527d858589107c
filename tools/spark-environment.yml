# What tools/with-spark adds to environment.yml's R. sparklyr needs an older dbplyr than the other tests use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=17
  - pyspark=3.5.5
  - r-base=4.5
  - r-dbplyr=2.5
  - r-sparklyr=1.9.3
