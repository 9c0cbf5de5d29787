#include "generators/habits.h"

#include <algorithm>
#include <ranges>

#include "program/switches.h"

namespace torchrift::generators {
namespace {

Habits learned;

/// Null for one that programs cannot call.
const Operator* entry_for(const std::string& name) {
  // What a graph holds in place of the operators that programs call.
  static const std::map<std::string, std::string> kCalledAs{{"convert_element_type", "to"},
                                                            {"_to_copy", "to"},
                                                            {"iota", "arange"},
                                                            {"_unsafe_view", "view"}};
  const Operator* op = find_operator(kCalledAs.contains(name) ? kCalledAs.at(name) : name);
  // In a graph, `getitem` takes one of several results.
  return op != nullptr && op->weight > 0 && op->has_plain && name != "getitem" ? op : nullptr;
}

std::vector<Chain> chains_of(const std::vector<std::vector<std::string>>& ways) {
  std::vector<Chain> chains;
  for (const std::vector<std::string>& names : ways) {
    Chain chain;
    for (const std::string& name : names) {
      if (name != "getitem") chain.push_back(entry_for(name));
    }
    if (!chain.empty() && std::ranges::count(chain, nullptr) == 0) chains.push_back(chain);
  }
  return chains;
}

}  // namespace

const Habits& habits() { return learned; }

void learn_habits(const std::map<std::string, bool>& switches,
                  const std::vector<std::vector<std::vector<std::string>>>& patterns,
                  bool checks_kernels) {
  learned = {.checks_kernels = checks_kernels};
  for (const auto& [name, is_on] : switches) {
    const std::optional<Switch> turned = switch_in(name + (is_on ? ".off" : ".on"));
    if (turned && turned->keeps_results()) learned.switches.push_back(turned->option());
  }
  for (const auto& ways : patterns) {
    if (std::vector<Chain> chains = chains_of(ways); !chains.empty())
      learned.rewrites.push_back(std::move(chains));
  }
  for (const Chain& chain : std::views::join(learned.rewrites)) {
    for (size_t i = 1; i < chain.size(); ++i) learned.links.emplace(chain[i - 1], chain[i]);
  }
}

}  // namespace torchrift::generators
