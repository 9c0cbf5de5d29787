#include "triage/confirmation.h"

#include "oracles/scrub.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr size_t kQuotedLength = 20;

/// A wild access ends in any of these, by where memory happens to lie.
bool may_be_a_memory_error(const std::string& death) {
  return death == "SIGSEGV" || death == "SIGBUS" || death == "SIGABRT";
}

}  // namespace

bool shows(const ScriptResult& script, const Symptom& symptom, const Failure& failure) {
  if (!script.status) return symptom.kind == Kind::Hang;
  if (script.status->succeeded()) return false;
  const auto mentions = [&](const std::string& text) {
    return script.output.find(text) != std::string::npos;
  };
  // A script that compares exceptions has this name only once eager has raised.
  if (mentions("NameError: name 'expected' is not defined")) return false;
  if (symptom.kind == Kind::Exception || (is_silent(symptom.kind) && !failure.type.empty())) {
    // A wrapper may show the cause's message without its type.
    const std::string message = headline(failure.message);
    return mentions(symptom.type) ||
           (!message.empty() && mentions(message.substr(0, kQuotedLength)));
  }
  if (symptom.kind == Kind::Crash) {
    const std::string death = script.status->describe();
    return death == symptom.type ||
           (may_be_a_memory_error(death) && may_be_a_memory_error(symptom.type));
  }
  return !is_silent(symptom.kind) || mentions("\nAssertionError") ||
         mentions("\nTypeError: No comparison pair");
}

}  // namespace torchrift
