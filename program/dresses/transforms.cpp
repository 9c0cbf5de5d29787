#include "program/dress.h"

namespace torchrift {

namespace {

constexpr std::string_view kCustomOperator = R"(
def $fn($params):
    $body
    return $value

@torch.library.custom_op("example::$fn", mutates_args=())
def $fn_op($typed) -> torch.Tensor:
    return $fn($params).contiguous()

$fn_op.register_fake(lambda *operands: $fn(*operands).contiguous())
$fn_op.register_autograd(
    lambda ctx, grad: torch.func.vjp($fn, *ctx.saved_tensors)[1](grad),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
))";

/// A list goes in and one comes out, and a setting is passed by keyword.
constexpr std::string_view kListOperator = R"(
def $fn($params):
    $body
    return $value

@torch.library.custom_op("example::$fn", mutates_args=())
def $fn_op(operands: list[torch.Tensor], *, sign: float = -1.0) -> list[torch.Tensor]:
    return [torch.ones(2), sign * $fn(*operands).contiguous()]

$fn_op.register_fake(lambda operands, sign=-1.0: [torch.ones(2), $fn(*operands).contiguous()])
$fn_op.register_autograd(
    lambda ctx, grads: list(torch.func.vjp($fn, *ctx.saved_tensors)[1](grads[1])),
    setup_context=lambda ctx, inputs, keyword_only_inputs, output: ctx.save_for_backward(*inputs[0]),
))";

/// Like a kernel in C, it reads memory in order, and trusts its caller to pass it so.
constexpr std::string_view kRawOperator = R"(
def $fn($params):
    $body
    return $value

@torch.library.custom_op("example::$fn", mutates_args=(), tags=[torch.Tag.needs_exact_strides])
def $fn_op($typed) -> torch.Tensor:
    return $fn(*[t.as_strided([t.numel()], [1]).view(t.shape) for t in [$params]]).contiguous()

$fn_op.register_fake(lambda *operands: $fn(*operands).contiguous()))";

/// With one rank, a process group that exchanges nothing gives the true values.
constexpr std::string_view kOneRank = R"(
from torch.distributed.tensor import DTensor, Shard

def $fn($params):
    $body
    return $value

if not torch.distributed.is_initialized():
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("fake", rank=0, world_size=1, store=store)
$fn_mesh = torch.distributed.init_device_mesh(torch.get_default_device().type, (1,))

def $fn_sharded(t):
    return DTensor.from_local(t, $fn_mesh, [Shard(0)] if t.dim() else None))";

}  // namespace

std::vector<Dress> transform_dresses() {
  std::vector<Dress> all{
      {.name = "cond", .weight = 1.5, .is_exported = true, .code = R"(
branches = $fn, lambda *operands: -$fn(*operands)
$assigntorch.cond(torch.ones(()) > 0, *branches, [$args]))"},
      {.name = "hop_while_loop", .is_exported = true, .code = R"(
start = torch.tensor(0), $fn($args).detach().contiguous()
advance = lambda i, _: (i + 1, $fn($args).contiguous())
$assigntorch.while_loop(lambda i, _: i < 2, advance, start)[1])"},
      {.name = "vmap", .code = "$assigntorch.func.vmap($fn)(*[t[None] for t in [$args]])[0]"},
      {.name = "vjp", .code = "$assigntorch.func.vjp($fn, $args)[0]"},
      {.name = "scan", .is_exported = true, .code = R"(
rows = [torch.stack([t, t]) for t in [$args]]
combine = lambda count, row: (count + 1, $fn(*row))
$assigntorch._higher_order_ops.scan(combine, torch.zeros(()), rows)[1][1])"},
      {.name = "hop_map", .weight = 0.5, .is_exported = true, .code = R"(
rows = [torch.stack([t, t]) for t in [$args]]
$assigntorch._higher_order_ops.map(lambda row: $fn(*row), rows)[1])"},
      {.name = "jvp", .is_for_target = true, .code = R"(
tangents = tuple(t.cos() for t in [$args])
$assignsum(torch.func.jvp($fn, ($args,), tangents)))"},
      {.name = "grad", .is_for_target = true, .code = R"(
slope = torch.func.grad(lambda *operands: $fn(*operands).sum())($args)
$assign$fn($args) + slope.square().sum())"},
      {.name = "compile_region", .weight = 0.5, .code = R"(
region = torch.compiler.nested_compile_region($fn)
$assignregion($args).minimum(region($args)))"},
      {.name = "custom_op",
       .weight = 2,
       .is_exported = true,
       .top = kCustomOperator,
       .code = "$assign$fn_op($args)"},
      {.name = "custom_list_op",
       .variant_of = "custom_op",
       .is_exported = true,
       .top = kListOperator,
       .code = "$assign$fn_op([$args], sign=1.0)[1]"},
      {.name = "custom_raw_op",
       .variant_of = "custom_op",
       .needs_no_autograd = true,
       .top = kRawOperator,
       .code = "$assign$fn_op(*[t.contiguous() for t in [$args]])"},
      {.name = "two_tensor",
       .needs_no_autograd = true,
       .module = "torch.testing._internal.two_tensor",
       .code = R"(
both = [torch.testing._internal.two_tensor.TwoTensor(t.abs(), t.clone()) for t in [$args]]
torch._dynamo.graph_break()
both = $fn(*both)
torch._dynamo.graph_break()
$assignboth.b)"},
      {.name = "dtensor",
       .weight = 3,
       .needs_common_operators = true,
       .module = "torch.testing._internal.distributed.fake_pg",
       .top = kOneRank,
       .code = "$assign$fn(*[$fn_sharded(t) for t in [$args]]).full_tensor()"},
  };
  for (Dress& dress : all) {
    dress.slot = Slot::Function;
    dress.reach = Reach::Compile;
    dress.needs_purity = dress.is_transform = true;
    if (dress.top.empty())
      dress.top = R"(
def $fn($params):
    $body
    return $value)";
  }
  return all;
}

}  // namespace torchrift
