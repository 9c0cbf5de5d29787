// What users add to PyTorch: operators, subclasses of tensors, and modes.

#include <algorithm>
#include <iterator>

#include "program/dress.h"

namespace torchrift {
namespace {

/// One for each kind of parameter and result that functionalization must tell apart.
std::vector<Dress> mutating_operators() {
  std::vector<Dress> all{
      {.name = "mutating_op",
       .weight = 2,
       .top = R"(
@torch.library.custom_op("example::$fn", mutates_args=[$written])
def $fn($typed) -> None:
    $body)",
       .code = "$fn($args)"},
      {.name = "mutating_list_op",
       .top = R"(
@torch.library.custom_op("example::$fn", mutates_args=["targets"])
def $fn(targets: list[torch.Tensor], $typed_sources) -> None:
    _, $targets = targets
    $body)",
       .code = "$fn([torch.zeros(1), $target_args], $source_args)"},
      {.name = "mutating_keyword_op",
       .top = R"(
@torch.library.custom_op("example::$fn", mutates_args=["spare", $written])
def $fn(spare: torch.Tensor | None, $typed, least: int = 0, *, times: int = 0) -> None:
    for _ in range(least, times):
        $body)",
       .code = "$fn(None, $args, times=1)"},
      {.name = "mutating_returning_op",
       .top = R"(
@torch.library.custom_op("example::$fn", mutates_args=[$written])
def $fn($typed) -> tuple[torch.Tensor, torch.Tensor]:
    $body
    return torch.ones(()), torch.zeros(2)

$fn.register_fake(lambda *_: (torch.ones(()), torch.zeros(2))))",
       .code = "$fn($args)"},
  };
  for (Dress& dress : all) {
    dress.slot = Slot::Function;
    dress.reach = Reach::Compile;
    dress.is_exported = dress.needs_no_autograd = dress.writes_arguments = true;
    if (&dress != all.data()) dress.variant_of = all[0].name;
  }
  return all;
}

std::vector<Dress> overrides() {
  return {
      // Only the override makes of the marker what the statement means.
      {.name = "function_mode",
       .slot = Slot::Statement,
       .reach = Reach::Compile,
       .top = R"(
class $cls(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func is $marker:
            return args[0].$op()
        return func(*args, **(kwargs or {})))",
       .code = R"(
with $cls():
    $assign$marker($operand))"},
      {.name = "function_subclass",
       .slot = Slot::Statement,
       .reach = Reach::Compile,
       .top = R"(
class $cls(torch.Tensor):
    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        func = torch.Tensor.$op if func is $marker else func
        return super().__torch_function__(func, types, args, kwargs))",
       .code =
           "$assign$marker($operand.clone().as_subclass($cls)).as_subclass(torch.Tensor).clone()"},
  };
}

}  // namespace

std::vector<Dress> extension_dresses() {
  std::vector<Dress> all = mutating_operators();
  std::ranges::copy(overrides(), std::back_inserter(all));
  return all;
}

}  // namespace torchrift
