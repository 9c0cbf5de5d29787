#include "observations/blame.h"

#include <fmt/format.h>

#include "support/text.h"

namespace torchrift {
namespace {

std::string joined(std::span<const Submodule> layers, std::string Submodule::* field) {
  std::vector<std::string> parts;
  for (const Submodule& layer : layers) parts.push_back(layer.*field);
  return join(parts, " + ");
}

}  // namespace

std::string names_of(std::span<const Submodule> layers) { return joined(layers, &Submodule::name); }

Json blame_json(std::span<const Submodule> layers, const Suspect& culprit) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"module", or_null(names_of(layers))},
          {"module_type", or_null(joined(layers, &Submodule::type))},
          {"module_place", or_null(layers.empty() ? "" : layers[0].place)},
          {"culprit", or_null(culprit.name)},
          {"culprit_place", or_null(culprit.place)},
          {"workaround", or_null(culprit.workaround)}};
}

std::vector<std::pair<std::string, std::string>> blame_lines(std::span<const Submodule> layers,
                                                             const Suspect& culprit) {
  std::vector<std::pair<std::string, std::string>> lines;
  if (!layers.empty()) {
    lines.emplace_back("Module",
                       fmt::format("{} ({}){}", names_of(layers), joined(layers, &Submodule::type),
                                   layers.size() > 1 ? ", when fused" : ""));
    if (!layers[0].place.empty()) lines.emplace_back("Called at", layers[0].place);
  }
  if (!culprit.name.empty())
    lines.emplace_back("Culprit",
                       culprit.name + (culprit.place.empty() ? "" : ", " + culprit.place));
  if (!culprit.workaround.empty()) lines.emplace_back("Workaround", culprit.workaround);
  return lines;
}

}  // namespace torchrift
