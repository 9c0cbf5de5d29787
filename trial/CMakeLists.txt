# Nothing here may use `executors`: the Python module is imported beside the user's own PyTorch.
torchrift_library(trial
  SOURCES culprit.cpp guilty_layer.cpp instruments.cpp laws.cpp side_by_side.cpp trial.cpp
  USES oracles routes)
