# The parsers are built again with sanitizers. These objects come before the libraries' own.
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=undefined)
function(parser_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE parsers)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${parsers})
  target_compile_options(fuzz_${name} PRIVATE -O0 ${sanitizers})
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE program observations)
endfunction()

parser_fuzzer(program_text
  program/parse.cpp program/print.cpp program/records.cpp program/flow/text.cpp
  program/flow/types.cpp program/language/program.cpp program/language/text.cpp
  program/pyro/rules.cpp program/pyro/text.cpp)
parser_fuzzer(worker_frames
  observations/elements.cpp observations/wire.cpp support/channel.cpp support/dtype.cpp)
parser_fuzzer(report_input
  program/source/choice.cpp program/source/issue.cpp program/source/lines.cpp
  program/source/markdown.cpp program/source/notebook.cpp program/source/reading.cpp
  program/source/session.cpp program/source/shell.cpp program/source/snippets.cpp
  support/pattern.cpp support/text.cpp)
target_include_directories(fuzz_report_input SYSTEM PRIVATE
  ${CMARK_GFM_INCLUDE_DIR} ${PCRE2_INCLUDE_DIR})
