// Any text is either refused with a UserError, or gives a script.

#include <cstdint>

#include "program/source/reading.h"
#include "support/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace torchrift;
  // Stands in for Python's parser, and refuses often enough that every fallback is tried.
  const source::Parser parse = [](const std::string& text) {
    if (text.size() % 4 == 0) return source::Parse{.module = source::Node{}};
    return source::Parse{.error_type = text.size() % 4 == 1 ? "IndentationError" : "SyntaxError",
                         .line = static_cast<int>(text.size() % 7)};
  };
  try {
    const std::string text(reinterpret_cast<const char*>(data), size);
    source::moved_to_cpu(source::read_report(text, "input", parse).script);
  } catch (const UserError&) {
    return 0;
  }
  return 0;
}
