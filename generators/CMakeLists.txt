torchrift_library(generators
  SOURCES
    builder.cpp drafting.cpp dressing.cpp family.cpp finish.cpp mistakes.cpp mutate.cpp policy.cpp
    numbers.cpp options.cpp patterns.cpp scenario.cpp
    alias/alias.cpp fx/fx.cpp module/layers.cpp module/module.cpp tensor/fans.cpp tensor/tensor.cpp
  USES program executors)
target_sources(generators PRIVATE habits.cpp)
target_sources(generators PRIVATE flow/flows.cpp language/drawing.cpp language/programs.cpp
  network/networks.cpp pyro/models.cpp schemas/calls.cpp schemas/discovery.cpp schemas/schema.cpp)
