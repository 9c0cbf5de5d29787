#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "observations/run.h"
#include "oracles/references.h"
#include "routes/routes.h"

namespace torchrift {

/// Only these layers take the route, fused, within a model that is otherwise eager. So they get
/// eager's own inputs, and their calls are the steps.
struct Focus {
  /// Empty for the whole.
  std::vector<std::string> layers;
  /// The run ends after so many calls of the model.
  int calls = 0;

  auto operator<=>(const Focus&) const = default;
};

/// How a trial changes its runs to test an explanation.
struct Variation {
  /// Generated code draws eager's random numbers, and rounds half precision as eager does.
  bool matches_eager = false;
  /// The reference tells code that asks that it is being compiled.
  bool answers_as_compiled = false;
  /// No elements are left out, not even those of a large value that a call leaves alone.
  bool is_whole = false;
  Focus focus;
  /// When set, the route's run lists its suspects, and does without those named here.
  std::optional<std::vector<std::string>> switched_off;

  /// Without what only concerns a compiler, so that references are shared.
  [[nodiscard]] Variation in_eager() const {
    return {.answers_as_compiled = answers_as_compiled, .is_whole = is_whole, .focus = focus};
  }

  auto operator<=>(const Variation&) const = default;
};

/// One of the runs of a trial. All but the first are forms of the reference.
struct Request {
  enum class Side : uint8_t { Route, Reference, Repetition, Float64, Probe };

  Side side = Side::Reference;
  Variation variation;
  Probe probe;
  /// It may end after so many steps.
  size_t steps = SIZE_MAX;

  auto operator<=>(const Request&) const = default;
};

/// What can be tried: a generated program, a flow, a Pyro model, a user's script or model. It
/// makes the runs, and a `Trial` judges them.
class Runnable {
 public:
  virtual ~Runnable() = default;

  /// Why the route promises nothing about it, if so.
  virtual std::optional<Verdict> declined_by(const Route&) { return std::nullopt; }

  virtual Terms terms(const Route& route) = 0;
  /// For one whose steps take several routes.
  virtual Terms terms_of(const Route& route, const RunStep&) { return terms(route); }

  /// Whether a small change of any value makes only a small change of the results.
  [[nodiscard]] virtual bool is_continuous() const { return false; }

  /// Null for a form of the reference that it does not have.
  virtual RunPtr run(const Route& route, const Request& request) = 0;

  /// Those that could show the route's fault sooner, the earliest first.
  virtual std::vector<const Route*> stages_below(const Route& route);

  /// Those that a `Focus` can name, within so many calls.
  virtual std::vector<Submodule> layers(const Route&, int /*calls*/) { return {}; }
  /// The failure in its own words. `step` is the one that differs.
  virtual Verdict restated(const Route&, Verdict failure, size_t /*step*/) { return failure; }
};

}  // namespace torchrift
