torchrift_library(triage SOURCES cause.cpp extent.cpp retest.cpp triage.cpp USES subjects)
