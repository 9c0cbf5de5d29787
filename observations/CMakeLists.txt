torchrift_library(observations
  SOURCES elements.cpp observation.cpp spool.cpp verdict.cpp wire.cpp
  USES support)
