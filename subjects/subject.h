#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "corpus/records.h"
#include "reducer/search.h"
#include "support/rng.h"

namespace torchrift {

class Examination;
class Subject;
class Worker;
struct Route;

using SubjectPtr = std::shared_ptr<const Subject>;

/// Against a path. Were it more, rare dtypes would win most draws, since all is new with them.
inline constexpr double kWeightOfKernels = 0.1;

/// A program on a route.
struct Pairing {
  SubjectPtr program;
  const Route* route = nullptr;
};

/// A program of any family, as a campaign sees it. Each IR implements this once.
class Subject {
 public:
  virtual ~Subject() = default;

  [[nodiscard]] virtual std::string family() const = 0;
  /// Starts with `family NAME`, and `parse_subject` reads it back.
  [[nodiscard]] virtual std::string text() const = 0;
  /// Eager is meant to reject it, so that it does not count as invalid.
  [[nodiscard]] virtual bool is_wrong_on_purpose() const { return false; }
  /// Whether it is still a test when eager ends so.
  [[nodiscard]] virtual bool may_raise(const Failure&) const { return false; }
  /// What it needs of the target beyond its family, such as a module. Without it, it is not run.
  [[nodiscard]] virtual std::string needs() const { return ""; }
  /// Whether this campaign draws such programs. One on a user's model draws no other.
  [[nodiscard]] virtual bool is_wanted() const { return true; }
  /// What a clean run of it is evidence for, by topic. Empty for most families.
  [[nodiscard]] virtual std::set<Part> conditions() const { return {}; }
  /// From program/options.h.
  [[nodiscard]] virtual std::set<std::string> options() const { return {}; }
  /// What it exercises that line coverage cannot tell apart.
  [[nodiscard]] virtual std::vector<std::string> features() const = 0;

  /// Those of its features that choose a path through the compiler, and not only a kernel's types.
  [[nodiscard]] virtual std::vector<std::string> paths() const { return features(); }

  /// Those of its features that may each open a whole part of the compiler, with weights up to 1.
  [[nodiscard]] virtual std::map<std::string, double> situations() const { return {}; }

  /// What a compile of it costs, against a plain one of its size.
  [[nodiscard]] virtual double dearness() const { return 1; }

  /// What the dashboard counts as exercised.
  [[nodiscard]] virtual std::set<Part> parts() const {
    std::set<Part> all;
    const Essentials own = essentials();
    for (const std::string& name : own.operators) all.insert({family(), name});
    return all;
  }

  /// The same program on the GPU. Null for an IR that runs only on the CPU.
  [[nodiscard]] virtual SubjectPtr on_cuda(Rng&) const { return nullptr; }
  /// Null when nothing could be kept.
  [[nodiscard]] virtual SubjectPtr mutated(Rng& rng) const = 0;
  [[nodiscard]] virtual SubjectPtr crossed(const Subject& other, Rng& rng) const = 0;

  /// Whether the route is meant for this program at all. One that is may still skip it.
  [[nodiscard]] virtual bool takes(const Route& route) const = 0;
  /// Multiplies the route's period, for a family whose routes differ much in cost.
  [[nodiscard]] virtual int64_t period_factor(const Route&) const { return 1; }
  [[nodiscard]] virtual std::unique_ptr<Examination> examination(Worker& worker) const = 0;
  /// A module that takes a fork server through the route. Empty when that would not pay.
  [[nodiscard]] virtual std::string warm_up_module(const Route& route) const = 0;
  /// For a route that runs another form of the program: the pairing that this amounts to. A fault
  /// is filed under that, so that it is one finding by whichever form it was met.
  [[nodiscard]] virtual std::optional<Pairing> restated(const Route&) const { return std::nullopt; }

  /// Only the part that computes the value which differs. Null when that cannot be told.
  [[nodiscard]] virtual SubjectPtr narrowed(const Verdict&) const { return nullptr; }
  [[nodiscard]] virtual reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const = 0;
  /// Of a reduced program, what its fault needs; of any other, all that it has. Both are sorted.
  [[nodiscard]] virtual Essentials essentials() const = 0;
  /// What a title mentions besides the essentials, such as dtypes.
  [[nodiscard]] virtual std::vector<std::string> circumstances() const { return {}; }
  /// Those of the statements that have a finding's operators.
  [[nodiscard]] virtual Facets facets(const Essentials&) const { return {}; }
  /// The same program with one of those changed. Without `are_cheap`, there are fewer.
  [[nodiscard]] virtual std::vector<SubjectPtr> variants(const Essentials&,
                                                         bool /*are_cheap*/) const {
    return {};
  }
  /// The same program without what may disguise a fault as one of this kind. May be null.
  [[nodiscard]] virtual SubjectPtr undisguised(Kind) const { return nullptr; }
  /// The same computation, with a compound operator written out in plain ones.
  [[nodiscard]] virtual std::vector<SubjectPtr> written_out() const { return {}; }
  /// For a program that has a finding's parts: whether it has them inside the extent.
  [[nodiscard]] virtual bool lies_in(const Essentials&) const { return true; }
  /// Whether a part of it shares its code with a finding's, so that reduction may lead there.
  [[nodiscard]] virtual bool has_a_relative_of(const Essentials&) const { return false; }
  /// The same program without a finding's essential part. Null when there is none to take out.
  [[nodiscard]] virtual SubjectPtr without(const Essentials& essentials) const = 0;

  /// Fails as long as the failed `verdict` holds.
  [[nodiscard]] virtual std::string reproducer(const Route& route,
                                               const Verdict& verdict) const = 0;
  /// Compares all that the oracles compare. Empty when no stand-alone check would be sound.
  [[nodiscard]] virtual std::optional<std::string> self_checking_script(
      const Route& route) const = 0;
};

/// Runs an IR's own reducer for a goal that speaks of subjects. `Wrapper` is its subject class.
template <class Wrapper, class Item, class Reduce>
reducer::Reduction<SubjectPtr> reduce_as(const Item& start, const Reduce& reduce,
                                         const reducer::Goal<SubjectPtr>& goal) {
  const auto wrap = [](const Item& item) -> SubjectPtr { return std::make_shared<Wrapper>(item); };
  const reducer::Reduction<Item> result =
      reduce(start, reducer::Goal<Item>{
                        [&](const Item& item) { return goal.is_interesting(wrap(item)); },
                        goal.should_stop, [&](const Item& item) { goal.on_progress(wrap(item)); }});
  return {wrap(result.program), result.queries, result.is_complete};
}

}  // namespace torchrift
