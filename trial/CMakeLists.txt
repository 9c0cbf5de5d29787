# Nothing here may use `executors`: the Python module is imported beside the user's own PyTorch.
torchrift_library(trial
  SOURCES instruments.cpp side_by_side.cpp trial.cpp
  USES oracles routes)
