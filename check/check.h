#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "corpus/records.h"
#include "executors/script_worker.h"
#include "trial/guilty_layer.h"
#include "trial/judgement.h"
#include "trial/laws.h"

/// Judging and reducing users' scripts. See docs/reports.md.
namespace torchrift::scripts {

struct Report {
  enum class Result : uint8_t { Discrepancy, Agree, Benign, Fails, NothingCompared };

  Result result = Result::NothingCompared;
  /// Of a discrepancy, or of the script's own failure. A benign difference has only its stage.
  Symptom symptom;
  std::string detail;
  ScriptPlace place;
  std::string cure;
  std::string traceback;
  /// What was left out, and why.
  std::vector<std::string> not_compared;
  /// The submodule that goes wrong by itself, or those that do when fused.
  std::optional<GuiltyLayer> guilty;
  Suspect culprit;
  /// Set when the fault is a flow's, and the symptom's stage is then the law.
  std::optional<LawReport::Breach> breach;
  /// Of the runs that were made to confirm it, those that showed the fault.
  int showings = 0;
  int runs = 0;

  // For reducing and storing.
  Judgement difference;
  /// Set when the script goes on to fail in eager too.
  std::optional<Symptom> later_failure;
  /// The stage before the symptom's, or empty.
  std::string previous_stage;
  std::vector<std::string> warnings;
  double slowest_seconds = 0;
  /// Whether the script catches the exception that is the fault.
  bool is_caught = false;

  /// A discrepancy, or a wrong result that is the script's own mistake.
  [[nodiscard]] bool differs() const {
    return !breach && (result == Result::Discrepancy ||
                       (result == Result::Fails && difference.verdict.failed()));
  }
  [[nodiscard]] std::vector<Submodule> layers() const {
    return guilty ? guilty->layers : std::vector<Submodule>{};
  }
  [[nodiscard]] bool is_flaky() const { return showings < runs; }
};

std::string_view name_of(Report::Result result);

/// For a script that fails by itself: what must stay the same while it is reduced.
Symptom symptom_of_ending(const ScriptRun& run);

/// Why a run ends in an error: what its last call has found, else just a well-known cure.
Mistake mistake_behind_ending(const ScriptRun& run);

/// Of the transforms that the script makes, at its own inputs.
LawReport laws_of(ScriptWorker& worker, const std::string& script, int64_t seconds = 0);

using Progress = std::function<void(const std::string&)>;

/// Throws UserError when the script lacks something here, or does not end even in eager.
Report check(ScriptWorker& worker, const std::string& script, const Progress& progress);

}  // namespace torchrift::scripts
