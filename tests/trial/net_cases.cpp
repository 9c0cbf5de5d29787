#include "tests/trial/net_cases.h"

#include <fmt/format.h>

namespace torchrift::test {
namespace {

struct Source {
  std::string python;
  std::string program;
};

struct Data {
  std::string_view python;
  std::string_view text;
};

constexpr Data kNormal{"torch.randn(8, generator=torch.manual_seed(1))", "float32[8] = normal(1)"};
constexpr Data kCounting{"torch.arange(4.0)", "float32[4] = arange()"};
constexpr Data kIntegers{"torch.arange(4)", "int64[4] = arange()"};
constexpr Data kLarge{"torch.randn(256, 512)", "float32[256, 512] = normal(1)"};
constexpr Data kWithGradient{"torch.randn(8, generator=torch.manual_seed(1)).requires_grad_()",
                             "float32[8] = normal(1) requires_grad"};

/// A function of one tensor. `statements` end in `v9`.
Source function(const Data& x, const std::string& expression, const std::string& statements) {
  const bool differentiates = x.text.ends_with("requires_grad");
  return {fmt::format("x = {}\ndef model(x):\n    return {}\n", x.python, expression),
          fmt::format("inputs {{ v0: {} }} function {{ {} return(v9) }} scenario {{ call() {} }}",
                      x.text, statements, differentiates ? "backward()" : "")};
}

Source method(const Data& x, const std::string& name) {
  return function(x, fmt::format("x.{}()", name), fmt::format("v9: bool = {}(v0)", name));
}

/// The body has `n`, which is 0 in eager and 1 where the graph's result is off by one.
Source python_value(const std::string& body, const std::string& before = "") {
  return {fmt::format("{}\nx = torch.zeros(())\ndef model(x{}):\n    n = int(x.abs())\n    {}\n",
                      before, before.find("\ny = ") == std::string::npos ? "" : ", y", body)};
}

constexpr const char* kBox = R"(
class Box:
    def __init__(self, **fields):
        vars(self).update(fields)
)";

constexpr const char* kHiddenWrite = R"py(
library = torch.library.Library("rift", "FRAGMENT")
library.define("mute(Tensor(a!) track) -> ()")
library.impl("mute", lambda track: track.numpy()[2:].fill(0), "CPU")
library.impl("mute", lambda track: None, "Meta")
x = torch.tensor([1.0, -2.0, 30.0, -40.0])
def model(x):
    track = x.abs()
    torch.ops.rift.mute(track)
    return track.sum()
)py";

NetCase net(std::string name, std::string route, std::string expected, Source source) {
  return {std::move(name), std::move(route), std::move(expected), std::move(source.python),
          std::move(source.program)};
}

std::vector<NetCase> tensor_cases() {
  const Source sine = method(kNormal, "sin");
  return {
      net("Right", "right", "agree", sine),
      net("OffByOne", "off_by_one", "value out", method(kIntegers, "neg")),
      net("OffByAThousandth", "off_by_a_thousandth", "value out", sine),
      net("NanForZero", "nan_for_zero", "value out", method(kCounting, "neg")),
      net("SwappedColumns", "swaps_columns", "value out", method(kLarge, "neg")),
      net("OneElementOfMany", "one_element_off", "value out", method(kLarge, "tanh")),
      net("BesideAnInfinity", "wrong_when_small", "value out", method(kCounting, "log")),
      net("BesideAHugeElement", "wrong_when_small", "value out",
          method({"torch.tensor([0.3, 60.1])", "float32[2] = values(0.3, 60.1)"}, "exp")),
      net("SecondResult", "last_output_off", "value out[1]",
          {"x = torch.arange(4.0)\ndef model(x):\n    return x.sin(), x.cos()\n",
           "inputs { v0: float32[4] = arange() } function { v1: bool = sin(v0) v2: bool = cos(v0) "
           "return(v1, v2) } scenario { call() }"}),
      net("Shape", "extra_dimension", "shape out", sine),
      net("DType", "wider_dtype", "dtype out", sine),
      net("RequiresGrad", "detaches_outputs", "requires-grad out", method(kWithGradient, "sin")),
      net("LostWrite", "loses_writes", "mutation x",
          {"x = torch.arange(4.0)\ndef model(x):\n    x.add_(1)\n",
           "inputs { v0: float32[4] = arange() } function { add_(v0, 1) return() } "
           "scenario { call() }"}),
      net("LostWriteToALargeTensor", "loses_writes", "mutation x",
          {"x = torch.zeros(9000)\ndef model(x):\n    x.add_(1)\n"}),
      net("LostAlias", "copies_outputs", "aliasing out x",
          function(kCounting, "x[1:]", "v9: bool = getitem(v0, [1:])")),
      net("AddedAlias", "returns_its_input", "aliasing out x", method(kCounting, "clone")),
  };
}

std::vector<NetCase> gradient_cases() {
  const std::string weights = R"(
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.arange(4.0))
    def forward(self, x):
        return x * self.w.detach()
    def scaled(self, x):
        return x * self.w
)";
  return {
      net("Gradient", "doubles_only_gradients", "gradient x.grad", method(kWithGradient, "sin")),
      net("GradientOfSoftmax", "doubles_only_gradients", "gradient x.grad",
          function(kWithGradient, "x.softmax(0)", "v9: bool = softmax(v0, dim=0)")),
      net("GradientInADict", "doubles_only_gradients", "gradient x['a'].grad",
          {"x = {'a': torch.ones(2, requires_grad=True)}\nmodel = lambda x: x['a'].sin()\n"}),
      net("GradientOfADataclass", "doubles_only_gradients", "gradient x.grad", {R"(
import dataclasses
@dataclasses.dataclass
class Result:
    score: torch.Tensor
x = torch.ones(2, requires_grad=True)
model = lambda x: Result(x.sin())
)"}),
      net("GradientOfAMethodsParameter", "doubles_only_gradients", "gradient self.w.grad",
          {weights + "self = Net()\nx, model = torch.ones(4), self.scaled\n"}),
      net("ZerosForNoneOfAParameter", "zeros_for_unused", "gradient model.w.grad",
          {weights + "x, model = torch.ones(4, requires_grad=True), Net()\n"
                     "optimizer = torch.optim.AdamW(model.parameters())\n",
           "regions { r0: module() } inputs { v0: float32[4] = arange() requires_grad "
           "v1: float32[4] = arange() requires_grad as parameter } function { v2: bool = "
           "detach(v1) v3: bool = mul(v0, v2) return(v3) } scenario { call() backward() }"}),
      net("ZerosForNoneOfAnArgument", "zeros_for_unused", "agree",
          {"x, y = (torch.ones(4, requires_grad=True) for _ in 'xy')\n"
           "model = lambda x, y: x * y.detach()\n",
           "inputs { v0: float32[4] = arange() requires_grad v1: float32[4] = arange() "
           "requires_grad } function { v2: bool = detach(v1) v3: bool = mul(v0, v2) return(v3) } "
           "scenario { call() backward() }"}),
  };
}

std::vector<NetCase> python_cases() {
  const auto wrong = [](const char* name, const char* expected, const std::string& body,
                        const std::string& before = "") {
    return net(name, "off_by_one", expected, python_value(body, before));
  };
  const std::string two_boxes = std::string(kBox) + "\ny = Box(a=Box(), b=Box())\ny.c = y.a";
  return {
      net("RightValues", "right", "agree",
          python_value("return {'a': [n, None, 'text', {n}], 'b': Box(t=x + n)}", kBox)),
      wrong("String", "value out", "return 'ab'[n]"),
      wrong("EndOfALongString", "value out", "return 'a' * 5000 + str(n)"),
      wrong("None", "value out", "return [None, 0][n]"),
      wrong("DTypeValue", "value out", "return [torch.half, torch.float][n]"),
      wrong("SetMember", "value out", "return {n, 7}"),
      wrong("DictOrder", "value list(out)", "return dict.fromkeys(['ab', 'ba'][n])"),
      wrong("TupleForList", "value out", "return [list, tuple][n]('ab')"),
      wrong("StartOfALongList", "value out[0]", "return [n] + ['a'] * 1000"),
      wrong("HugeInteger", "value out", "return 2**80 + n"),
      wrong("NumPyArray", "value out", "return numpy.array([1.5, 2.5])[n:][:1].copy()",
            "import numpy"),
      wrong("GeneratorsItem", "value list(out)[1]", "return (i for i in (5, n))"),
      wrong("GeneratorsResult", "value (yield from out)", "return steps(n)",
            "@torch.compiler.disable\ndef steps(n):\n    yield 5\n    return n"),
      wrong("NestedField", "value out['a'].x[1]", "return {'a': Box(x=[0, n])}", kBox),
      wrong("LibrarysObject", "value out.name", "return labelled(n)", R"(
import sympy.utilities.codegen
@torch.compiler.disable
def labelled(n):
    made = object.__new__(sympy.utilities.codegen.Routine)
    made.name = str(n)
    return made
)"),
      wrong("WhichObject", "aliasing y.c y.a", "y.c = [y.a, y.b][n]", two_boxes),
      wrong("AppendedItem", "mutation len(y)", "y.extend([1] * n)", "\ny = []"),
      wrong("AddedAttribute", "mutation sorted(vars(y))", "n and setattr(y, 'extra', 1)",
            std::string(kBox) + "\ny = Box()"),
  };
}

std::vector<NetCase> excuse_cases() {
  const Source branching =
      function(kCounting, "x.neg() if x.any() else x",
               "v1: bool = any(v0) v2: bool = neg(v0) v9: bool = if_else(v1, v2, v0)");
  return {
      net("Rounding", "in_float64", "agree", method(kNormal, "sin")),
      net("Cancellation", "in_float64", "excused",
          function(kNormal, "x + 100000.0 - 100000.0",
                   "v1: bool = add(v0, 100000.0) v9: bool = sub(v1, 100000.0)")),
      net("AnUlpDecidesAStep", "exp_one_ulp_lower", "excused",
          function({"torch.tensor([1e-9])", "float32[1] = values(1e-9)"}, "x.exp().floor()",
                   "v1: bool = exp(v0) v9: bool = floor(v1)")),
      net("AnUlpDecidesAText", "exp_one_ulp_lower", "excused",
          {"x = torch.ones(())\nmodel = lambda x: f'{x.exp().item():.9f}'\n"}),
      net("Ties", "last_of_ties", "excused",
          method({"torch.tensor([2.0, 1.0, 2.0])", "float32[3] = values(2.0, 1.0, 2.0)"},
                 "argmax")),
      net("AWriteThatFloat64Misses", "drops_custom_operators", "value out", {kHiddenWrite}),
      net("Tangents", "returns_zeros", "value out", {R"(
x = torch.tensor([0.3, 1.1, -2.6])
def model(x):
    return torch.func.jvp(lambda t: t * 3, (x,), (torch.arange(1.0, 4),))[1]
)"}),
      net("Exception", "cannot_compile", "exception", method(kNormal, "sin")),
      net("InternalAssertion", "asserts_internally", "exception", method(kNormal, "sin")),
      net("SuppressedException", "cannot_compile", "exception",
          {"torch._dynamo.config.suppress_errors = True\n" + method(kNormal, "sin").python}),
      net("DeclaredLimit", "declines_aliases", "refused", method(kNormal, "sin")),
      net("ExportOfABranch", "export", "refused", branching),
      net("NothingCompiled", "dynamo", "not tried",
          {"x = torch.ones(2)\nmodel = lambda x: x\n",
           "inputs { v0: float32[2] = arange() } function { return(v0) } scenario { call() }"}),
      net("Lstm", "aot", "not tried", {"x, model = torch.ones(2, 1, 3), torch.nn.LSTM(3, 2)\n"}),
      net("AotAgrees", "aot", "agree", method(kWithGradient, "sin")),
  };
}

}  // namespace

const std::vector<NetCase>& net_cases() {
  static const std::vector<NetCase> kCases = [] {
    std::vector<NetCase> all;
    for (const auto& part : {tensor_cases(), gradient_cases(), python_cases(), excuse_cases()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }();
  return kCases;
}

}  // namespace torchrift::test
