torchrift_library(fuzz
  SOURCES
    campaign.cpp cause.cpp cluster.cpp digest.cpp examiner.cpp explorer.cpp families.cpp ledger.cpp
    messages.cpp mix.cpp reached.cpp recording.cpp retest.cpp
    schedule.cpp script_series.cpp selection.cpp summary.cpp triage.cpp
    programs/checks.cpp programs/essentials.cpp programs/examination.cpp programs/features.cpp programs/passage.cpp
    programs/subject.cpp
  USES corpus executors generators oracles reducer)
target_sources(fuzz PRIVATE
  flow/essentials.cpp flow/examination.cpp flow/laws.cpp flow/passage.cpp flow/scripts.cpp
  flow/subject.cpp
  pyro/essentials.cpp pyro/examination.cpp pyro/queries.cpp pyro/scripts.cpp pyro/subject.cpp)
target_sources(fuzz PRIVATE
  scripts/check.cpp scripts/explanations.cpp scripts/fault.cpp scripts/filing.cpp
  scripts/preparation.cpp scripts/reduction.cpp scripts/self_check.cpp scripts/stages.cpp
  scripts/steps.cpp scripts/trial.cpp scripts/twice.cpp)
torchrift_share(dask_front.py)

# Apart, since libFuzzer's runtime belongs only in the binary that runs jobs.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
  OUTPUT_VARIABLE clang_resources OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LIBFUZZER_LIBRARY
  NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
  HINTS ${clang_resources}/lib PATH_SUFFIXES linux ${CMAKE_SYSTEM_PROCESSOR}-unknown-linux-gnu
  REQUIRED)
torchrift_library(fuzz_job SOURCES job.cpp USES fuzz ${LIBFUZZER_LIBRARY})
