torchrift_library(observations
  SOURCES blame.cpp elements.cpp observation.cpp spool.cpp verdict.cpp wire.cpp
  USES support)
