#include "routes/spelling.h"

#include <fmt/format.h>

#include "support/text.h"

namespace torchrift {

std::string example_inputs(const python::Harness& harness, bool are_copies) {
  python::Lines names;
  for (const auto& argument : harness.arguments)
    names.push_back(argument.name + (are_copies && argument.is_tensor ? ".clone()" : ""));
  return fmt::format("({}{})", join(names, ", "), names.size() == 1 ? "," : "");
}

std::string inductor_settings(const python::Harness& harness, python::Lines settings) {
  if (harness.uses_randomness) settings.emplace_back(R"("fallback_random": True)");
  if (harness.emulates_precision_casts) settings.emplace_back(R"("emulate_precision_casts": True)");
  return settings.empty() ? "" : fmt::format("{{{}}}", join(settings, ", "));
}

void save_to_memory(python::Compilation& compilation, const std::string& save,
                    const std::string& value) {
  compilation.imports.emplace("io");
  compilation.lines.insert(
      compilation.lines.end(),
      {"file = io.BytesIO()", fmt::format("{}({}, file)", save, value), "file.seek(0)"});
}

void copy_if_asked(python::Compilation& compilation, const python::Harness& harness,
                   const std::string& variable) {
  const bool pickles = harness.has("pickle");
  if (!pickles && !harness.has("deepcopy")) return;
  compilation.imports.emplace(pickles ? "pickle" : "copy");
  compilation.lines.push_back(pickles
                                  ? fmt::format("{0} = pickle.loads(pickle.dumps({0}))", variable)
                                  : fmt::format("{0} = copy.deepcopy({0})", variable));
}

}  // namespace torchrift
