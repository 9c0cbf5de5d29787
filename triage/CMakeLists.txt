torchrift_library(triage SOURCES cause.cpp confirmation.cpp extent.cpp retest.cpp triage.cpp USES subjects)
