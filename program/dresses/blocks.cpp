#include "program/dress.h"

namespace torchrift {

std::vector<Dress> block_dresses() {
  return {
      {.name = "graph_break", .reach = Reach::Compile, .weight = 2.5, .is_plain = true, .code = R"(
torch._dynamo.graph_break()
$body)"},
      {.name = "no_grad", .meaning = Meaning::NoGrad, .code = R"(
with torch.no_grad():
    $body)"},
      {.name = "grad_disabled", .weight = 0.3, .meaning = Meaning::NoGrad, .code = R"(
with torch.set_grad_enabled(False):
    $body)"},
      {.name = "in_inference_mode",
       .reach = Reach::Compile,
       .weight = 0.5,
       .needs_purity = true,
       .needs_no_autograd = true,
       .code = R"(
with torch.inference_mode():
    $body)"},
      {.name = "autocast", .meaning = Meaning::Autocast, .code = R"(
with torch.autocast("cpu"):
    $body)"},
      {.name = "for_loop", .meaning = Meaning::Twice, .code = R"(
for _ in range(2):
    $body)"},
      {.name = "while_loop", .weight = 0.5, .meaning = Meaning::Twice, .code = R"(
i$id = 0
while i$id < 2:
    $body
    i$id += 1)"},
      {.name = "loop_else", .weight = 0.5, .code = R"(
for i$id in range(2):
    if i$id == 2:
        break
else:
    $body)"},
      {.name = "try_except", .code = R"(
try:
    $body
except KeyError:
    raise)"},
      {.name = "try_finally", .code = R"(
try:
    $body
finally:
    pass)"},
      {.name = "in_handler", .code = R"(
try:
    {}["key"]
except KeyError:
    $body)"},
      {.name = "in_finally", .weight = 0.5, .code = R"(
try:
    pass
finally:
    $body)"},
      {.name = "suppress", .module = "contextlib", .code = R"(
with contextlib.suppress(KeyError):
    $body
    raise KeyError("key"))"},
      {.name = "contextmanager",
       .module = "contextlib",
       .top = R"(
@contextlib.contextmanager
def managed():
    yield)",
       .code = R"(
with managed():
    $body)"},
      {.name = "context_class",
       .top = R"(
class Managed:
    def __enter__(self):
        return self
    def __exit__(self, *error):
        return False)",
       .code = R"(
with Managed():
    $body)"},
      {.name = "exit_stack", .weight = 0.5, .module = "contextlib", .code = R"(
with contextlib.ExitStack():
    $body)"},
  };
}

}  // namespace torchrift
