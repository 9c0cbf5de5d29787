torchrift_library(routes
  SOURCES
    capabilities.cpp compile.cpp copy.cpp export.cpp flow_routes.cpp kernel.cpp pyro_routes.cpp
    routes.cpp spelling.cpp tracing.cpp
  USES oracles program)
