// Any text is either refused with a ParseError, or prints as text that reads back the same.

#include <cstdlib>

#include "program/flow/text.h"
#include "program/language/text.h"
#include "program/pyro/text.h"
#include "program/text.h"

namespace {

template <class Parse>
void check_round_trip(std::string_view text, const Parse& parse) {
  std::string printed;
  try {
    printed = to_text(parse(text));
  } catch (const torchrift::ParseError&) {
    return;
  }
  if (to_text(parse(printed)) != printed) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  check_round_trip(text, torchrift::parse_program);
  check_round_trip(text, torchrift::flow::parse_flow);
  check_round_trip(text, torchrift::pyro::parse_model);
  check_round_trip(text, torchrift::language::parse_program);
  return 0;
}
