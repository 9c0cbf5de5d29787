#include "check/tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "program/source/scopes.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::scripts {
namespace {

using namespace source;
using Result = Report::Result;

bool is_test(const Node& node) { return node.is("FunctionDef") && node.text.starts_with("test"); }

bool starts_a_runner(const Node& statement, const std::map<std::string, std::string>& imports) {
  return !is_definition(statement) &&
         std::ranges::any_of(find_all(statement, {"Call"}), [&](const Node* call) {
           const std::string callee = full_name((*call)["func"], imports);
           return callee == "unittest.main" || callee == "pytest.main" ||
                  callee.ends_with("run_tests");
         });
}

/// Whether it has a test that nothing in it calls.
bool waits_for_a_runner(const Node& module) {
  Names called;
  for (const Node* call : find_all(module, {"Call"})) {
    called.insert((*call)["func"].text);
    // As in `torch.compile(test_fn)`.
    for (const Node& argument : call->all("args")) called.insert(argument.text);
  }
  const auto is_waiting = [&](const Node& node) {
    return is_test(node) && !called.contains(node.text) && uses_of(module, node.text).empty();
  };
  return std::ranges::any_of(module.all("body"), [&](const Node& node) {
    return is_waiting(node) ||
           (node.is("ClassDef") && std::ranges::any_of(node.all("body"), is_waiting));
  });
}

/// With blank lines in its place, so that the others keep their numbers.
std::string without_runner(const std::string& script, const Node& module) {
  const std::map<std::string, std::string> imports = imports_of(module);
  std::vector<std::string> lines = split_lines(script);
  for (const Node& statement : module.all("body")) {
    if (!starts_a_runner(statement, imports)) continue;
    for (int line = statement.line; line <= statement.end_line; ++line) lines.at(line - 1).clear();
  }
  return join(lines, "\n") + "\n";
}

Report not_run(std::string why) { return {.detail = why, .not_compared = {why}}; }

}  // namespace

std::vector<Checked> check_each(ScriptWorker& worker, const std::string& script,
                                const Progress& progress) {
  const std::optional<Node> module = worker.parse(script).module;
  std::string definitions;
  ScriptRun listing;
  if (module && waits_for_a_runner(*module)) {
    definitions = without_runner(script, *module);
    listing = worker.run(definitions, {.stage = kEager, .instrument = "tests"});
  }
  if (listing.tests.empty()) return {{"", script, check(worker, script, progress)}};

  // What it compiles outside its tests would be checked again with each.
  if (!listing.steps.empty()) {
    const Report own = check(worker, definitions, progress);
    if (own.differs()) return {{"", definitions, own}};
  }
  std::vector<Checked> all;
  std::vector<std::string> errors;
  for (const ScriptTest& test : listing.tests) {
    Checked& checked = all.emplace_back(test.name, definitions + test.call + "\n",
                                        not_run("it is marked to be skipped"));
    if (test.call.empty()) continue;
    try {
      checked.report = check(worker, checked.script, [&](const std::string& text) {
        progress(fmt::format("test {} of {}, {}", all.size(), listing.tests.size(), text));
      });
    } catch (const UserError& error) {
      checked.report = not_run(errors.emplace_back(error.what()));
    }
    const std::string& raised = checked.report.symptom.type;
    if (checked.report.result == Result::Fails && (raised == "SkipTest" || raised == "Skipped"))
      checked.report = not_run("it skips itself");
  }
  if (errors.size() == all.size()) throw UserError(errors[0]);
  return all;
}

const Checked& gravest(const std::vector<Checked>& all) {
  constexpr std::array kOrder{Result::Discrepancy, Result::Fails, Result::Benign, Result::Agree,
                              Result::NothingCompared};
  return *std::ranges::min_element(all, {}, [&](const Checked& checked) {
    return std::ranges::find(kOrder, checked.report.result) - kOrder.begin();
  });
}

}  // namespace torchrift::scripts
