#include "trial/laws.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "observations/wire.h"
#include "oracles/noise.h"
#include "trial/trial.h"

namespace torchrift {
namespace {

/// Users' flows guard themselves with epsilons that suit float32, and invert by iteration.
constexpr Tolerance kTolerance{1e-4, 1e-4};

/// One law of one layer. What the law expects is the reference.
class Claim : public Runnable {
 public:
  explicit Claim(const Observation& sides)
      : actual_(sides.snapshots.at(0)), expected_(sides.snapshots.at(1)) {
    expected_.name = actual_.name;
    if (sides.snapshots.size() > 2) allow(sides.snapshots[2].elements);
  }

  std::optional<Verdict> declined_by(const Route&) override {
    return is_open_ ? std::optional(Verdict::not_tried("it is ill-conditioned at these inputs"))
                    : std::nullopt;
  }
  Terms terms(const Route&) override { return {.keeps_autograd = false, .keeps_aliasing = false}; }

  RunPtr run(const Route&, const Request& request) override {
    const bool is_route = request.side == Request::Side::Route;
    Run run = *run_of({.snapshots = {is_route ? actual_ : expected_}});
    run.steps[0].tolerance = kTolerance;
    run.steps[0].is_exact = true;
    return std::make_shared<Run>(std::move(run));
  }

  [[nodiscard]] std::string sides_at(size_t position, const std::string& expectation) const {
    const auto spelled = [&](const Snapshot& side) {
      if (!side.has_elements()) return side.text;
      return actual_.shape == expected_.shape ? fmt::format("{:.6g}", side.elements[position])
                                              : fmt::format("of shape {}", side.shape);
    };
    return fmt::format("{} is {}, but {} is {}", actual_.name, spelled(actual_), expectation,
                       spelled(expected_));
  }

 private:
  /// Each element may be off by what a rounding of its own inputs does to it.
  void allow(const Elements& slack) {
    std::vector<double> expected = expected_.elements.reals();
    if (slack.size() != expected.size() || actual_.elements.size() != expected.size()) return;
    is_open_ = true;
    for (size_t i = 0; i < expected.size(); ++i) {
      const bool is_open = !std::isfinite(slack[i]) || !std::isfinite(expected[i]);
      is_open_ &= is_open;
      if (is_open || std::abs(actual_.elements[i] - expected[i]) <= kMargin * slack[i])
        expected[i] = actual_.elements[i];
    }
    expected_.elements = Elements(std::move(expected));
  }

  Snapshot actual_;
  Snapshot expected_;
  bool is_open_ = false;
};

}  // namespace

LawReport judge_laws(const Json& claims) {
  LawReport report;
  for (const Json& item : claims) {
    const std::string law = item.at("law");
    const std::string layer = item.at("layer");
    const std::string type = item.at("type");
    const std::string title = layer == type ? type : fmt::format("{} ({})", layer, type);
    const auto leave_out = [&](const std::string& why) {
      report.not_compared.push_back(fmt::format("the law `{}` of {}: {}", law, title, why));
    };
    if (item.contains("left_out")) {
      leave_out(item.at("left_out"));
      continue;
    }
    const auto sides = item.get<Observation>();
    Claim claim(sides);
    const Verdict verdict = Trial(claim).examine(route_named(law)).verdict;
    if (verdict.skipped()) leave_out(verdict.reason);
    report.held += verdict.passed() ? 1 : 0;
    if (!verdict.failed()) continue;
    report.breach = {
        .law = law,
        .layer = layer,
        .type = type,
        .is_users = item.at("is_users"),
        .line = item.value("line", 0),
        .assertion = item.value("assertion", ""),
        .symptom = {.kind = verdict.symptom.kind, .stage = law},
        .detail = fmt::format("{} breaks the law `{}`: {}", title, law,
                              claim.sides_at(verdict.evidence.position, sides.snapshots[1].name))};
    break;
  }
  return report;
}

}  // namespace torchrift
