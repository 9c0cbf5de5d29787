#include "routes/capabilities.h"

namespace torchrift {
namespace {

Verdict lacking(const std::string& capability) {
  return Verdict::not_tried("the target has no " + capability);
}

}  // namespace

std::string inductor_capability(std::string_view setting) {
  return "torch._inductor.config." + std::string(setting.substr(1, setting.find('"', 1) - 1));
}

std::optional<Verdict> unmet_need(const Target& target, const Route& route, const Terms& terms) {
  if (target.lacks(route.needs)) return lacking(route.needs);
  for (const std::string& need : terms.needs) {
    if (target.lacks(need)) return lacking(need);
  }
  for (const std::string& name : terms.switches) {
    if (!target.switches.contains(name)) return lacking("switch " + name);
  }
  return std::nullopt;
}

Verdict unless_rounding_is_open(const Target& target, const Route& route, Verdict failure) {
  if (!route.generates_code || failure.symptom.kind > Kind::Gradient) return failure;
  if (route.terms({}).demands.contains(Demand::Onnx))
    return Verdict::not_tried("ONNX Runtime need not round to half precision between operators");
  if (target.lacks(kPrecisionCasts)) return lacking(kPrecisionCasts);
  return failure;
}

}  // namespace torchrift
