torchrift_library(triage SOURCES cause.cpp retest.cpp triage.cpp USES subjects)
