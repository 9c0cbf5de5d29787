#include "subjects/network/survey.h"

#include <fmt/format.h>

#include "generators/network/networks.h"
#include "oracles/scrub.h"
#include "program/source/decoding.h"
#include "program/text.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::network {
namespace {

namespace fs = std::filesystem;

/// It calls the model a few dozen times.
constexpr int64_t kRunsOfASurvey = 10;

Source source_in(const std::string& model) {
  static const Pattern kForm(R"((?s)(.+\.py):([A-Za-z_]\w*))");
  const std::optional<Pattern::Groups> parts = kForm.match(model);
  if (!parts) throw UserError(fmt::format("--model takes FILE.py:function, not '{}'", model));
  return {.file = (*parts)[1], .function = (*parts)[2]};
}

std::string cause_of_ending(const Observation& ending) {
  const Failure& failure = ending.failure;
  if (ending.outcome == Outcome::TimedOut) return "it takes too long; --timeout raises the limit";
  if (ending.outcome == Outcome::OutOfMemory)
    return "it needs too much memory; --memory raises the limit";
  return fmt::format("it ends with {} {}", failure.type, headline(failure.message));
}

}  // namespace

std::string located(const std::string& model) {
  const Source source = source_in(model);
  std::error_code ignored;
  if (!fs::is_regular_file(source.file, ignored))
    throw UserError(fmt::format("the model's file {} does not exist", source.file));
  const fs::path file = fs::canonical(source.file);
  if (file.stem().has_extension())
    throw UserError(
        fmt::format("Python cannot import {}, whose name has a second dot", source.file));
  return file.string() + ":" + source.function;
}

void survey(Worker& worker, const std::string& model) {
  Source source = source_in(model);
  const fs::path file = source.file;
  ScriptWorker& scripts = worker.scripts(file.parent_path());
  const ScriptRun run = scripts.run(fmt::format("from torchrift_runtime.scripts import survey\n"
                                                "__torchrift_facts__ = survey.describe({}, {})\n",
                                                dump(file.string()), dump(source.function)),
                                    {.seconds = kRunsOfASurvey * scripts.settings().seconds});
  const auto refuse = [&](const std::string& cause) {
    throw UserError(printable(fmt::format("cannot use {}: {}", model, shorten(cause, 400))));
  };
  if (!run.facts.is_object()) refuse(cause_of_ending(run.ending));
  if (run.facts.contains("error")) refuse(run.facts.at("error"));
  try {
    // What was learnt of another state of the file says nothing of this one.
    source.digest = stable_hash(source::read_bytes(file));
    draw_only(std::move(source), interface_in(run.facts));
  } catch (const ParseError& error) {
    refuse(error.what());
  }
}

}  // namespace torchrift::network
