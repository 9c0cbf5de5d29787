// The commands that ask about the target: `ops` and `doctor`.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/commands.h"
#include "cli/console.h"
#include "corpus/coverage.h"
#include "corpus/store.h"
#include "executors/builtin/machine.h"
#include "fuzz/selection.h"
#include "generators/schemas/discovery.h"
#include "program/omissions.h"
#include "program/operator.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

std::string wrapped(const std::set<std::string>& words) {
  constexpr size_t kWidth = 80;
  std::vector<std::string> lines{" "};
  for (const std::string& word : words) {
    if (lines.back().size() + word.size() >= kWidth) lines.emplace_back(" ");
    lines.back() += " " + word;
  }
  return join(lines, "\n") + "\n";
}

/// Those of `listed` in a program that `inductor` or `triton` has judged. Empty without a database.
std::optional<std::set<std::string>> sent_to_inductor(const std::string& path,
                                                      const std::vector<std::string>& listed) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  Store store(path, Store::Mode::MustExist);
  std::set<std::string> sent;
  for (const char* route : {"inductor", "triton"}) {
    for (const std::string& name : operators_judged_on(store, route)) {
      const Operator* op = find_operator(name);
      if (op != nullptr && calls_aten(*op) && std::ranges::count(listed, aten_name(*op)) > 0)
        sent.insert(aten_name(*op));
    }
  }
  return sent;
}

struct Diagnosis {
  std::string name;
  bool is_ok = true;
  std::string detail;
};

Diagnosis diagnose_database(const std::string& path) {
  if (!std::filesystem::exists(path)) return {"database", true, path + " does not exist yet"};
  Store store(path, Store::Mode::MustExist);
  return {"database", true,
          fmt::format("{}: {}", path, plural(std::ssize(store.findings()), "finding"))};
}

Diagnosis diagnose(std::string name, const Verdict& verdict) {
  return {std::move(name), verdict.passed(),
          verdict.passed() ? "agrees with eager" : verdict.reason + verdict.evidence.detail};
}

}  // namespace

int ops(const Options& options) {
  Worker worker({.python = options.campaign.python});
  std::set<std::string> from_schemas;
  for (const generators::AcceptedCall& call : generators::discover_calls(worker, 0))
    from_schemas.insert(aten_name(*call.statement.op));
  std::set<std::string> covered = aten_names_with_entries();
  covered.insert(from_schemas.begin(), from_schemas.end());

  std::set<std::string> uncovered;
  std::map<std::string_view, std::set<std::string>> by_reason;
  Json reasons = Json::object();
  const std::vector<std::string> listed = worker.compiler_operators();
  for (const std::string& name : listed) {
    if (covered.contains(name)) continue;
    std::string_view reason = reason_for_omitting(name);
    if (reason.empty()) reason = "it has no entry, and its schemas give no call that eager accepts";
    uncovered.insert(name);
    by_reason[reason].insert(name);
    reasons[name] = reason;
  }
  const std::optional<std::set<std::string>> sent = sent_to_inductor(options.database, listed);
  if (options.json) {
    Json report{{"covered", covered},
                {"from_schemas", from_schemas},
                {"uncovered", uncovered},
                {"reasons", reasons},
                {"listed", listed.size()}};
    if (sent) report["sent_to_inductor"] = *sent;
    print_json(report);
    return 0;
  }
  print(fmt::format("Covered ({}):\n{}", covered.size(), wrapped(covered)));
  if (!from_schemas.empty())
    print(fmt::format("\nOf those, called from their schemas:\n{}", wrapped(from_schemas)));
  print(
      fmt::format("\nUncovered, of the {} that Inductor lowers or decomposes in PyTorch {} ({}):\n",
                  listed.size(), worker.target().torch_version, uncovered.size()));
  for (const auto& [reason, names] : by_reason)
    print(fmt::format("\nAs {}:\n{}", reason, wrapped(names)));
  if (sent) {
    print(fmt::format("\nThe campaigns in {} have sent {} of the {} to Inductor.\n",
                      options.database, sent->size(), listed.size()));
  }
  return 0;
}

int doctor(const Options& options) {
  std::vector<Diagnosis> diagnoses{diagnose_database(options.database)};
  StatusLine().say("starting PyTorch; a first start takes about a minute");
  Worker worker(worker_options(options.campaign));
  const Target& target = worker.target();
  diagnoses.push_back(
      {"python", true, fmt::format("{} ({})", target.python, target.python_version)});
  diagnoses.push_back({"torch", true,
                       fmt::format("{}; the built-in executor has {}", target.torch_version,
                                   builtin::libtorch_version())});
  // The GPU's name follows, after a semicolon.
  const std::string compiler = target.compiler.substr(0, target.compiler.find("; "));
  diagnoses.push_back({"compiler", !compiler.empty(),
                       compiler.empty() ? "Inductor needs g++ on the path, or CXX" : compiler});
  if (options.campaign.uses_cuda) {
    // Without a driver or a GPU the worker would not have started.
    const std::string gpu = target.compiler.substr(target.compiler.rfind("; ") + 2);
    diagnoses.push_back({"gpu", !gpu.ends_with("missing"), gpu});
  }
  diagnoses.push_back({"feedback", true,
                       target.has_line_coverage
                           ? "line coverage"
                           : "compiler counters only; line coverage needs Python 3.12"});
  ProgramExamination examination(worker, sample_program());
  diagnoses.push_back(diagnose("builtin", examination.second_opinion()));
  const Selection selection = select(options.campaign, worker);
  for (const LeftOut& gap : selection.left_out)
    diagnoses.push_back({"modules", true, describe(gap)});
  for (const Route* route : selection.routes) {
    for (const auto& [family, weight] : selection.families) {
      if (!family->sample()->takes(*route)) continue;
      Rng rng(0);
      const SubjectPtr sample =
          options.campaign.uses_cuda ? family->sample()->on_cuda(rng) : family->sample();
      diagnoses.push_back(diagnose(route->name, sample->examination(worker)->on(*route)));
      break;
    }
  }
  const bool is_ok = std::ranges::all_of(diagnoses, &Diagnosis::is_ok);
  Json checks = Json::array();
  for (const Diagnosis& diagnosis : diagnoses) {
    checks.push_back(
        {{"name", diagnosis.name}, {"ok", diagnosis.is_ok}, {"detail", diagnosis.detail}});
    if (!options.json)
      print(fmt::format("{:<6}  {:<11}  {}\n", diagnosis.is_ok ? "ok" : "FAILED", diagnosis.name,
                        diagnosis.detail));
  }
  if (options.json) print_json({{"ok", is_ok}, {"checks", checks}});
  return is_ok ? 0 : 2;
}

}  // namespace torchrift::cli
