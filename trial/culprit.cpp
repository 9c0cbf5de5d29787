#include "trial/culprit.h"

#include <algorithm>
#include <optional>
#include <span>

namespace torchrift {
namespace {

using Suspects = std::span<const Suspect>;

class Search {
 public:
  Search(Runnable& runnable, const Route& route, const Judgement& failure,
         const std::function<void(const std::string&)>& on_try)
      : runnable_(runnable), route_(route), failure_(failure), on_try_(on_try) {}

  Suspect run() {
    const Judgement watched = without({});
    if (!is_the_same(watched.verdict)) return {};
    for (Suspects left = watched.suspects; !left.empty();) {
      const Suspects group(left.begin(), std::ranges::find_if(left, [&](const Suspect& suspect) {
                             return suspect.group != left[0].group;
                           }));
      on_try_(group[0].group);
      if (const std::optional<Suspect> culprit = among(group)) return *culprit;
      left = left.subspan(group.size());
    }
    return {};
  }

 private:
  [[nodiscard]] bool is_the_same(const Verdict& verdict) const {
    return verdict.failed() && differ_alike(verdict, failure_.verdict) &&
           verdict.symptom.frame == failure_.verdict.symptom.frame;
  }

  Judgement without(Suspects suspects) {
    Variation variation{.focus = failure_.variation.focus};
    std::vector<std::string>& names = variation.switched_off.emplace();
    for (const Suspect& suspect : suspects) names.push_back(suspect.name);
    return Trial(runnable_, Scrutiny::Full, variation).examine(route_);
  }

  /// Switching some off may break the compiler in another way, which clears none of them.
  std::optional<Suspect> among(Suspects suspects) {
    const Verdict verdict = without(suspects).verdict;
    if (suspects.size() == 1) return verdict.is_sound() ? std::optional(suspects[0]) : std::nullopt;
    if (is_the_same(verdict)) return std::nullopt;
    const size_t half = suspects.size() / 2;
    if (std::optional<Suspect> culprit = among(suspects.first(half))) return culprit;
    return among(suspects.subspan(half));
  }

  Runnable& runnable_;
  const Route& route_;
  const Judgement& failure_;
  const std::function<void(const std::string&)>& on_try_;
};

}  // namespace

bool may_have_a_culprit(const Route& route) {
  return route.runs_programs() && !route.is_foreign && route.terms({}).needs_a_graph;
}

Suspect find_culprit(Runnable& runnable, const Route& route, const Judgement& failure,
                     const std::function<void(const std::string&)>& on_try) {
  return Search(runnable, route, failure, on_try).run();
}

}  // namespace torchrift
