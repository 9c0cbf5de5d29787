#include <fmt/format.h>

#include <algorithm>

#include "check/filing.h"
#include "check/tests.h"
#include "cli/console.h"
#include "cli/scripts.h"
#include "cli/targets.h"
#include "corpus/finding_json.h"
#include "executors/interpreter.h"
#include "fuzz/selection.h"
#include "support/error.h"
#include "support/text.h"
#include "support/version.h"
#include "triage/bisection.h"
#include "triage/retest.h"

namespace torchrift::cli {
namespace {

using Result = scripts::Report::Result;
using Try = Bisection::Try;

std::vector<std::string> targets_of(const Options& options) {
  if (options.words.empty()) {
    StatusLine status;
    return releases::available([&](const std::string& text) { status.update(text); });
  }
  std::string newest;
  for (const std::string& target : options.words) {
    if (!releases::is_version(target)) {
      resolve_python(target);  // a wrong path says so before anything is installed
      continue;
    }
    if (is_older(target, newest))
      throw UserError(
          fmt::format("--targets go from the oldest up, but {} follows {}", target, newest));
    newest = target;
  }
  return options.words;
}

class Bisector {
 public:
  explicit Bisector(const Options& options) : options_(options) {
    const std::string& subject = options.id.value();
    if (!names_a_file(subject)) {
      finding_ = Store(options.database, Store::Mode::MustExist).finding(subject);
    } else if (subject == "-") {
      throw UserError("bisect reads its script once for each target, so it needs a file");
    } else {
      load_script(options);  // what cannot be read is no target's fault
    }
  }

  Bisection run() {
    const std::vector<std::string> targets = targets_of(options_);
    const std::string seen_in = finding_ ? finding_->last_version : "";
    const auto known = std::ranges::find(targets, seen_in.substr(0, seen_in.find('+')));
    const std::optional<size_t> hint =
        known == targets.end() ? std::nullopt : std::optional<size_t>(known - targets.begin());
    Bisection result = torchrift::bisect(targets.size(), hint, [&](size_t index) {
      Try outcome = try_on(targets[index]);
      StatusLine().say(trim(fmt::format("{}: {} {}", outcome.version, outcome.result,
                                        outcome.detail.empty() ? "" : "(" + outcome.detail + ")")));
      return outcome;
    });
    if (finding_) finding_id_ = finding_->id;
    if (!finding_id_.empty())
      Store(options_.database, Store::Mode::MustExist).save_bisection(finding_id_, result);
    return result;
  }

  [[nodiscard]] const std::string& finding_id() const { return finding_id_; }

 private:
  Try try_on(const std::string& target) {
    Options own = options_;
    try {
      own.campaign.python = releases::is_version(target) ? python_of_release(target) : target;
      return finding_ ? try_finding(own, *finding_) : try_script(own);
    } catch (const UserError& error) {
      // One that the user has named must work. Any other may lack a build that solves and starts.
      if (!options_.words.empty() || is_interrupted()) throw;
      return {target, kNotTried, error.what()};
    }
  }

  static Try try_finding(const Options& options, const Finding& finding) {
    ScriptWorker worker(replay_settings(options.campaign));
    const std::string version = worker.target().torch_version;
    const Retested result = torchrift::retest(worker, finding);
    if (!result.sighting) return {version, kNotTried, result.reason};
    // Most often it lacks something that the reproducer calls.
    if (result.sighting->result == Sighting::Result::Different)
      return {version, kNotTried, "it fails otherwise: " + result.sighting->detail};
    return {version, result.sighting->result == Sighting::Result::Same ? kBad : kGood};
  }

  Try try_script(const Options& options) {
    const LoadedScript script = load_script(options);
    const std::string version = script.worker->target().torch_version;
    StatusLine status;
    const scripts::Progress progress = [&](const std::string& text) {
      status.update(version + ": " + text);
    };
    std::vector<scripts::Checked> all;
    try {
      all = scripts::check_each(*script.worker, script.text, progress);
    } catch (const UserError& error) {
      return {version, kNotTried, error.what()};
    }
    const auto& [test, text, report] = scripts::gravest(all);
    if (report.result == Result::Agree || report.result == Result::Benign) return {version, kGood};
    if (report.result != Result::Discrepancy) return {version, kNotTried, report.detail};
    const Symptom& first = symptom_ ? *symptom_ : symptom_.emplace(report.symptom);
    const bool is_alike =
        is_silent(first.kind) ? is_silent(report.symptom.kind) : first.type == report.symptom.type;
    if (!is_alike) return {version, kNotTried, "it fails otherwise: " + report.detail};
    if (finding_id_.empty() && !options.script.no_store) {
      Store store(options.database, Store::Mode::CreateIfMissing);
      finding_id_ = scripts::file_discrepancy(store, *script.worker, text, report, progress).id;
    }
    return {version, kBad};
  }

  const Options& options_;
  std::optional<Finding> finding_;
  std::string finding_id_;
  /// Of a script, on the first target that is bad.
  std::optional<Symptom> symptom_;
};

}  // namespace

int bisect(const Options& options) {
  Bisector bisector(options);
  const Bisection result = bisector.run();
  if (std::ranges::count(result.tries, kNotTried, &Try::result) == std::ssize(result.tries))
    throw UserError("no target could run it: " + result.tries.at(0).detail);
  const std::string& id = bisector.finding_id();
  if (options.json) {
    Json value = json_of(result);
    value["finding"] = id.empty() ? Json() : Json(id);
    print_json(value);
  } else {
    print(sentence_of(result) + (id.empty() ? "\n" : "\nStored with the finding " + id + ".\n"));
  }
  return 0;
}

}  // namespace torchrift::cli
