# Found by hand: TorchConfig.cmake also wants MKL's and Kineto's development files.
find_path(TORCH_INCLUDE_DIR ATen/core/dispatch/Dispatcher.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(C10_LIBRARY c10 REQUIRED)

torchrift_library(executors
  SOURCES
    builtin/allocation.cpp builtin/contracts.cpp builtin/dispatch.cpp builtin/numbers.cpp
    builtin/fatal.cpp builtin/hazards.cpp builtin/machine.cpp
    builtin/noise.cpp builtin/run.cpp
    exact/enumerate.cpp exact/tape.cpp
    interpreter.cpp releases.cpp sandbox.cpp scratch.cpp script_worker.cpp worker_client.cpp
  USES program trial)
target_include_directories(executors SYSTEM PRIVATE ${TORCH_INCLUDE_DIR})
target_link_libraries(executors PRIVATE ${TORCH_CPU_LIBRARY} ${C10_LIBRARY})

# The sandbox's first process. It brings its C++ library, since the sandbox may hide ours.
add_executable(torchrift-gate sandbox_gate.cpp)
target_link_options(torchrift-gate PRIVATE -static-libstdc++ -static-libgcc -pthread)
set_target_properties(torchrift-gate PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/torchrift)
install(TARGETS torchrift-gate RUNTIME DESTINATION ${TORCHRIFT_HOME}/share/torchrift)
add_dependencies(executors torchrift-gate)

set_source_files_properties(interpreter.cpp PROPERTIES
  COMPILE_DEFINITIONS TORCHRIFT_DEFAULT_PYTHON="${Python_EXECUTABLE}")
