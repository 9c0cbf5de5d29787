# Found by hand: TorchConfig.cmake also wants MKL's and Kineto's development files.
find_path(TORCH_INCLUDE_DIR ATen/core/dispatch/Dispatcher.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(C10_LIBRARY c10 REQUIRED)

torchrift_library(executors
  SOURCES
    builtin/dispatch.cpp builtin/hazards.cpp builtin/machine.cpp builtin/noise.cpp builtin/run.cpp
    routes.cpp routes/adapt.cpp routes/compile.cpp routes/copy.cpp routes/export.cpp
    routes/kernel.cpp routes/spelling.cpp routes/tracing.cpp
    scratch.cpp worker_client.cpp
  USES program observations)
target_sources(executors PRIVATE exact/enumerate.cpp exact/tape.cpp flow_routes.cpp pyro_routes.cpp)
target_sources(executors PRIVATE interpreter.cpp sandbox.cpp script_worker.cpp)
target_include_directories(executors SYSTEM PRIVATE ${TORCH_INCLUDE_DIR})
target_link_libraries(executors PRIVATE ${TORCH_CPU_LIBRARY} ${C10_LIBRARY})

# The sandbox's first process. It brings its C++ library, since the sandbox may hide ours.
add_executable(torchrift-gate sandbox_gate.cpp)
target_link_options(torchrift-gate PRIVATE -static-libstdc++ -static-libgcc -pthread)
set_target_properties(torchrift-gate PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/torchrift)
install(TARGETS torchrift-gate RUNTIME DESTINATION ${TORCHRIFT_HOME}/share/torchrift)
add_dependencies(executors torchrift-gate)

torchrift_share(worker)
set_source_files_properties(interpreter.cpp PROPERTIES
  COMPILE_DEFINITIONS TORCHRIFT_DEFAULT_PYTHON="${Python_EXECUTABLE}")
