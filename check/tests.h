#pragma once

#include <string>
#include <vector>

#include "check/check.h"

/// Files of pytest's and unittest's tests.
namespace torchrift::scripts {

/// A script that was checked, and what came of it.
struct Checked {
  /// Empty unless it is one test of a file.
  std::string test;
  /// For a test, the file with that test's call in place of its runner.
  std::string script;
  Report report;
};

/// Checks each test that the script defines and does not call itself, or else the script. Never
/// empty. Throws UserError when nothing of it can run here.
std::vector<Checked> check_each(ScriptWorker& worker, const std::string& script,
                                const Progress& progress);

/// The first of those with the gravest result.
const Checked& gravest(const std::vector<Checked>& all);

}  // namespace torchrift::scripts
