#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "trial/judgement.h"
#include "trial/runnable.h"

namespace torchrift {

enum class Scrutiny : uint8_t {
  Full,
  /// For the many queries of a reduction whose references are costly: one probe, and no second run
  /// of the reference.
  Brief,
};

/// Whether two verdicts are of one sort: both wrong results, or errors of one type, or skips.
bool differ_alike(const Verdict& a, const Verdict& b);

/// Does this, on that route, behave as its reference does? The one place where that is answered.
/// See docs/verdicts.md.
class Trial {
 public:
  /// All its runs have the variation `base`.
  explicit Trial(Runnable& runnable, Scrutiny scrutiny = Scrutiny::Full, Variation base = {})
      : runnable_(runnable), scrutiny_(scrutiny), base_(std::move(base)) {}

  /// With the route as the verdict's stage. A route is examined once.
  const Judgement& examine(const Route& route);

  /// Which difference of an earlier stage stands for that of a later one.
  enum class Likeness : uint8_t { AnyFailure, SameSort };

  /// The earliest stage that differs as this route does.
  const Route& locate(const Route& route, Likeness likeness = Likeness::AnyFailure);

  /// By the name of the route.
  [[nodiscard]] const std::map<std::string, Judgement>& judgements() const { return judgements_; }

 private:
  Judgement judge(const Route& route);

  Runnable& runnable_;
  Scrutiny scrutiny_;
  Variation base_;
  std::map<std::string, Judgement> judgements_;
};

}  // namespace torchrift
