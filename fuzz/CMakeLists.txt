torchrift_library(fuzz
  SOURCES
    base.cpp campaign.cpp cluster.cpp digest.cpp explorer.cpp health.cpp ledger.cpp messages.cpp mix.cpp obstacles.cpp
    reached.cpp schedule.cpp script_series.cpp selection.cpp steering.cpp stock.cpp summary.cpp
  USES triage)
torchrift_share(dask_front.py)

# Apart, since libFuzzer's runtime belongs only in the binary that runs jobs.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
  OUTPUT_VARIABLE clang_resources OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LIBFUZZER_LIBRARY
  NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
  HINTS ${clang_resources}/lib PATH_SUFFIXES linux ${CMAKE_SYSTEM_PROCESSOR}-unknown-linux-gnu
  REQUIRED)
torchrift_library(fuzz_job SOURCES job.cpp USES fuzz ${LIBFUZZER_LIBRARY})
