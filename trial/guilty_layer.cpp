#include "trial/guilty_layer.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <span>

#include "observations/blame.h"

namespace torchrift {
namespace {

using Layers = std::span<const Submodule>;

class Search {
 public:
  Search(Runnable& runnable, const Route& route, const Judgement& whole,
         const std::function<void(const std::string&)>& on_try)
      : runnable_(runnable),
        route_(route),
        whole_(whole),
        on_try_(on_try),
        calls_(whole.step < 0 ? std::numeric_limits<int>::max() : whole.step + 1),
        all_(runnable.layers(route, calls_)) {}

  std::optional<GuiltyLayer> run() {
    for (std::string caller; true;) {
      std::vector<Submodule> called;
      std::ranges::copy_if(all_, std::back_inserter(called),
                           [&](const Submodule& layer) { return layer.caller == caller; });
      const auto guilty = std::ranges::find_if(
          called, [&](const Submodule& layer) { return goes_wrong({&layer, 1}); });
      if (guilty != called.end()) {
        caller = guilty->name;
        continue;
      }
      // Rounding that has grown is no reason to look for a fusion.
      if (found_ || whole_.verdict.failed()) try_chains(called);
      return found_;
    }
  }

 private:
  /// Remembers them when they do.
  bool goes_wrong(Layers layers) {
    Focus focus{.calls = calls_};
    for (const Submodule& layer : layers) focus.layers.push_back(layer.name);
    on_try_(names_of(layers));
    Trial trial(runnable_, Scrutiny::Full, {.focus = focus});
    const Judgement& own = trial.examine(route_);
    const bool is_alike = whole_.verdict.failed() ? differ_alike(own.verdict, whole_.verdict)
                                                  : is_silent(own.verdict.symptom.kind);
    if (!own.verdict.failed() || !is_alike) return false;
    found_ = {{layers.begin(), layers.end()}, own};
    return true;
  }

  void try_chains(Layers called) {
    while (!called.empty()) {
      const Layers chain(called.begin(),
                         std::ranges::find(called.subspan(1), false, &Submodule::follows));
      if (chain.size() > 1 && goes_wrong(chain)) {
        shorten(chain);
        return;
      }
      called = called.subspan(chain.size());
    }
  }

  /// To the earliest end, and then the latest start, that still go wrong.
  void shorten(Layers chain) {
    const auto fewest = [](size_t most, const auto& suffices) {
      const auto counts = std::views::iota(size_t{2}, most);
      const auto first = std::ranges::partition_point(counts, std::not_fn(suffices));
      return first == counts.end() ? most : *first;
    };
    chain = chain.first(fewest(chain.size(), [&](size_t n) { return goes_wrong(chain.first(n)); }));
    fewest(chain.size(), [&](size_t n) { return goes_wrong(chain.last(n)); });
  }

  Runnable& runnable_;
  const Route& route_;
  const Judgement& whole_;
  const std::function<void(const std::string&)>& on_try_;
  int calls_;
  std::vector<Submodule> all_;
  std::optional<GuiltyLayer> found_;
};

}  // namespace

std::optional<GuiltyLayer> find_guilty_layer(
    Runnable& runnable, const Route& route, const Judgement& whole,
    const std::function<void(const std::string&)>& on_try) {
  return Search(runnable, route, whole, on_try).run();
}

}  // namespace torchrift
