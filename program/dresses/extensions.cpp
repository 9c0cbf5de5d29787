// What users add to PyTorch: operators, subclasses of tensors, and modes.

#include "program/dress.h"

namespace torchrift {

std::vector<Dress> extension_dresses() {
  return {
      {.name = "mutating_op",
       .slot = Slot::Function,
       .reach = Reach::Compile,
       .is_exported = true,
       .needs_no_autograd = true,
       .writes_arguments = true,
       .top = R"(
@torch.library.custom_op("example::$fn", mutates_args=[$written])
def $fn($typed) -> None:
    $body)",
       .code = "$fn($args)"},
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

}  // namespace torchrift
