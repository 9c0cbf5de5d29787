#include "routes/kernel.h"

#include <fmt/format.h>

#include "program/operator.h"
#include "support/error.h"
#include "support/pattern.h"

namespace torchrift {
namespace {

// `torch.nn.functional` adds keywords that are not the operator's.
constexpr std::string_view kSubstitution = R"py(
class Substitute(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs={}):
        writes = kwargs.get("out") is not None or kwargs.get("inplace")
        if function.__name__ != "$operator" or writes:
            return function(*args, **kwargs)
        own = {key: kwargs[key] for key in kwargs if key not in ("inplace", "_stacklevel")}
        return $kernel(*args, **own)
def substituted(*args):
    with Substitute():
        return $callee(*args))py";

}  // namespace

Route kernel_route(const std::string& name) {
  static const Pattern kSpelling(R"(kernel:([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)=(\w+))");
  const Pattern::Groups parts = kSpelling.match(name).value_or(Pattern::Groups{});
  if (parts.empty()) {
    throw UserError(fmt::format("the kernel '{}' is not of the form module:function=operator",
                                name.substr(kKernelPrefix.size())));
  }
  const Operator* op = find_operator(parts[3]);
  if (op == nullptr || !op->has_plain || op->weight == 0 || op->spelling > Spelling::Functional) {
    throw UserError(fmt::format(
        "'{}' is no operator that programs call by that name; `ops` lists them", parts[3]));
  }
  return {.name = name,
          .nominal_seconds = 0.01,
          .compiles = false,
          .is_foreign = true,
          .terms =
              [](const std::set<std::string>&) {
                return Terms{.keeps_exception_types = false, .demands = {Demand::Kernel}};
              },
          .spell =
              [op, module = parts[1], function = parts[2]](const python::Harness& harness) {
                const python::Words words{{"operator", op->name},
                                          {"kernel", module + "." + function},
                                          {"callee", harness.callee}};
                return python::Compilation{
                    "substituted", {python::fill(kSubstitution, words)}, {module}};
              }};
}

std::string replaced_operator(const Route& route) {
  return route.name.starts_with(kKernelPrefix) ? route.name.substr(route.name.rfind('=') + 1) : "";
}

}  // namespace torchrift
