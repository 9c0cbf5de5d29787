find_package(GTest REQUIRED)
add_subdirectory(parsers)

# One binary, so that the tests share one warm worker.
add_executable(torchrift_tests
  helpers/programs.cpp helpers/workers.cpp
  corpus/history_test.cpp corpus/store_test.cpp corpus/trait_test.cpp
  executors/builtin_test.cpp executors/modes_test.cpp
  executors/worker_test.cpp
  fuzz/explorer_test.cpp fuzz/ledger_test.cpp fuzz/mix_test.cpp
  fuzz/obstacles_test.cpp fuzz/reached_test.cpp fuzz/scripts_test.cpp fuzz/steering_test.cpp
  generators/arguments_test.cpp generators/contracts_test.cpp generators/generators_test.cpp
  generators/schemas_test.cpp
  observations/wire_test.cpp
  oracles/backends_test.cpp oracles/policy_test.cpp
  program/hazard_test.cpp program/program_test.cpp
  reducer/reduce_test.cpp
  support/pattern_test.cpp support/support_test.cpp
  triage/cause_test.cpp triage/triage_test.cpp
  generators/habits_test.cpp trial/checked_kernels_test.cpp trial/cuda_test.cpp
  trial/capabilities_test.cpp trial/kinds_test.cpp
  trial/net_cases.cpp trial/net_test.cpp trial/routes_test.cpp)
target_sources(torchrift_tests PRIVATE
  flow/flow_test.cpp flow/routes_test.cpp
  corpus/model_test.cpp network/network_test.cpp triage/bisection_test.cpp
  language/program_test.cpp language/routes_test.cpp
  pyro/exact_test.cpp pyro/model_test.cpp pyro/routes_test.cpp)
target_sources(torchrift_tests PRIVATE
  scripts/check_test.cpp scripts/reading_test.cpp scripts/reduce_test.cpp scripts/sandbox_test.cpp)
target_sources(torchrift_tests PRIVATE
  scripts/findings_test.cpp scripts/posted_test.cpp scripts/pyro_check_test.cpp
  scripts/truth_test.cpp)
target_link_libraries(torchrift_tests PRIVATE check dashboard fuzz GTest::gmock GTest::gtest_main)
target_compile_options(torchrift_tests PRIVATE -O0)
target_precompile_headers(torchrift_tests PRIVATE ../precompiled.h <gmock/gmock.h>)
set_source_files_properties(helpers/workers.cpp PROPERTIES
  COMPILE_DEFINITIONS
  "TORCHRIFT_TEST_TARGETS=\"${CMAKE_CURRENT_SOURCE_DIR}/targets\";TORCHRIFT_PYTHON_PACKAGE=\"${PROJECT_BINARY_DIR}/python\"")
add_dependencies(torchrift_tests _core)
