// The route that runs a copy of the model, in eager.

#include <fmt/format.h>

#include "routes/routes.h"
#include "routes/spelling.h"

namespace torchrift {
namespace {

python::Compilation spell_copy(python::Harness harness) {
  python::Compilation compilation;
  const std::string& model = harness.callee;
  if (harness.has("save_and_load")) {
    save_to_memory(compilation, "torch.save", model + ".state_dict()");
    compilation.lines.insert(
        compilation.lines.end(),
        {fmt::format("for tensor in {}.state_dict().values():", model), "    tensor.zero_()",
         fmt::format("{}.load_state_dict(torch.load(file))", model)});
    return compilation;
  }
  harness.options.emplace("deepcopy");
  copy_if_asked(compilation, harness, model);
  return compilation;
}

}  // namespace

Route copy_route() {
  return {.name = "copy",
          .nominal_seconds = 0.01,
          .compiles = false,
          .period = 2,
          .terms =
              [](const std::set<std::string>&) {
                return Terms{.reach = Reach::Copy, .needs_module = true};
              },
          .spell = spell_copy};
}

}  // namespace torchrift
