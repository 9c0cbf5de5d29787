#include "triage/bisection.h"

#include <map>
#include <vector>

namespace torchrift {
namespace {

class Search {
 public:
  explicit Search(const std::function<Bisection::Try(size_t)>& try_target)
      : try_target_(try_target) {}

  const Bisection::Try& at(size_t index) {
    if (!tries_.contains(index)) tries_[index] = try_target_(index);
    return tries_.at(index);
  }

  /// `others` lead away from the bad one. Gives the last that is bad, and the good one after it.
  std::pair<std::string, std::string> edge(size_t bad, std::vector<size_t> others) {
    std::string good;
    while (!others.empty()) {
      const auto middle = others.begin() + std::ssize(others) / 2;
      const Bisection::Try& outcome = at(*middle);
      if (outcome.result == kBad) {
        bad = *middle;
        others.erase(others.begin(), middle + 1);
      } else if (outcome.result == kGood) {
        good = outcome.version;
        others.erase(middle, others.end());
      } else {
        others.erase(middle);
      }
    }
    return {at(bad).version, good};
  }

  [[nodiscard]] std::vector<Bisection::Try> tries() const {
    std::vector<Bisection::Try> all;
    all.reserve(tries_.size());
    for (const auto& [index, outcome] : tries_) all.push_back(outcome);
    return all;
  }

 private:
  const std::function<Bisection::Try(size_t)>& try_target_;
  std::map<size_t, Bisection::Try> tries_;
};

}  // namespace

Bisection bisect(size_t count, std::optional<size_t> hint,
                 const std::function<Bisection::Try(size_t index)>& try_target) {
  Search search(try_target);
  std::optional<size_t> bad;
  if (hint && search.at(*hint).result == kBad) bad = hint;
  for (size_t index = count; !bad && index-- > 0;) {
    if (search.at(index).result == kBad) bad = index;
  }
  Bisection result;
  if (bad) {
    std::vector<size_t> older;
    std::vector<size_t> newer;
    for (size_t index = *bad; index-- > 0;) older.push_back(index);
    for (size_t index = *bad + 1; index < count; ++index) newer.push_back(index);
    std::tie(result.first_bad, result.last_good) = search.edge(*bad, older);
    result.fixed_in = search.edge(*bad, newer).second;
  }
  result.tries = search.tries();
  return result;
}

}  // namespace torchrift
