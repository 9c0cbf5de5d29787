torchrift_library(triage SOURCES bisection.cpp cause.cpp confirmation.cpp extent.cpp retest.cpp triage.cpp USES subjects)
