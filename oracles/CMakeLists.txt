torchrift_library(oracles
  SOURCES judge.cpp limits.cpp noise.cpp outcome.cpp scrub.cpp structure.cpp values.cpp
  USES observations)
# These read every element of a model's gradients.
set_source_files_properties(noise.cpp values.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
