#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "subjects/subject.h"

namespace torchrift {

/// For one of `Subject::features`: 1 when no program has had it, down to 0 when many have.
using Rarity = std::function<double(const std::string& feature)>;

/// A kind of program.
struct Family {
  std::string name;
  /// The same state of `rng` gives the same program.
  std::function<SubjectPtr(Rng& rng)> generate;
  /// The same, with a liking for rare features. Null where programs are only screened whole. Draws
  /// with the same `kind`, from 0 to 1, give the same one of the family's kinds of program.
  std::function<SubjectPtr(Rng& rng, const Rarity& rarity, double kind)> generate_toward;
  /// Throws ParseError.
  SubjectPtr (*parse)(std::string_view text);
  /// One that every route which takes it should get right. Workers warm up on it.
  std::function<SubjectPtr()> sample;
  /// A Python module that the target must have; empty for none.
  std::string needs;
  /// Its share of the scripts of `generate`, and of a campaign's time.
  double weight = 1;
  double time_share = 1;
  /// A job runs the most novel of so many draws. More would shun what is common, such as the calls
  /// that make a rare construct show.
  int candidates = 4;
  /// The seconds that routes which generate code get for each second on the others. Most of
  /// Inductor's faults are in operators, and most faults of a model's Python show without it.
  double codegen_appetite = 0.2;
  /// Its programs are whole scripts, each as dear as dozens of the others. So it runs only when it
  /// is named, and needs nothing warmed up in the worker.
  bool is_of_scripts = false;
};

const std::vector<Family>& families();

/// The names of those that a campaign runs unless it is told otherwise.
std::vector<std::string> usual_families();

/// Throws UserError, listing the families, for an unknown name.
const Family& family_named(const std::string& name);

/// Reads the text form of any family. Throws ParseError. A text of version 1 starts with its
/// family, and any later one with `version N`.
SubjectPtr parse_subject(std::string_view text);

}  // namespace torchrift
