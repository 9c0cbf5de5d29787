torchrift_library(check COLD
  SOURCES
    check.cpp cut_outs.cpp explanations.cpp fault.cpp filing.cpp preparation.cpp reduction.cpp self_check.cpp
    tests.cpp twice.cpp
  USES triage)
