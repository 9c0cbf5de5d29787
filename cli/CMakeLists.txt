add_executable(torchrift
  bisect.cpp draft.cpp targets.cpp
  check.cpp command_line.cpp completion.cpp configuration.cpp console.cpp dashboard.cpp duration.cpp
  edits.cpp findings.cpp fuzz.cpp generate.cpp inspect.cpp judge.cpp main.cpp outcome.cpp reduce.cpp
  reduce_script.cpp retest.cpp scripts.cpp)
target_link_libraries(torchrift PRIVATE check dashboard fuzz_job CLI11::CLI11)
torchrift_cold(torchrift)
# The linker keeps the first copy of a template, and a campaign needs the optimized ones.
set(hot $<TARGET_FILE:support>,$<TARGET_FILE:program>,$<TARGET_FILE:observations>)
target_link_options(torchrift PRIVATE LINKER:--whole-archive,${hot},--no-whole-archive)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS TORCHRIFT_VERSION="${PROJECT_VERSION}")
install(TARGETS torchrift RUNTIME DESTINATION ${TORCHRIFT_HOME}/bin)
