#include "oracles/limits.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "oracles/scrub.h"

namespace torchrift {
namespace {

using enum Demand;

struct Limit {
  Demand demand;
  /// The exception's class, and a part of its message. An empty one matches all. A text without a
  /// class may stand in the traceback instead, and so may a call, which ends in `(`.
  std::string_view type;
  std::string_view text;
  std::string_view reason;
  bool is_environment = false;
};

constexpr std::string_view kNotOneGraph = "not one graph";
constexpr std::string_view kDeclined = "PyTorch declines this use";
constexpr std::string_view kDataDependent = "export cannot follow what depends on data";
constexpr std::string_view kConstrained = "outside the sizes that export allows";
constexpr std::string_view kNeedsData = "export runs the code without its data";
constexpr std::string_view kNeedsValues = "FX cannot trace Python that needs a value";
constexpr std::string_view kNotScript = "outside TorchScript's language";
constexpr std::string_view kNotAsAssumed = "a size that depends on data is not as assumed";
constexpr std::string_view kNoFlexKernel = "flex attention has no such kernel";
constexpr std::string_view kOneScale = "Pyro needs one scale for model enumeration";

constexpr auto kLimits = std::to_array<Limit>({
    {Anything, "", "No space left on device", "the disk is full", true},
    {Anything, "", "No working C++ compiler found", "the target has no C++ compiler", true},
    {Anything, "", "Disk quota exceeded", "the disk is full", true},
    {Anything, "", "Killed signal terminated program", "the C++ compiler was killed", true},
    {Anything, "", "internal compiler error: Killed", "the C++ compiler was killed", true},
    {Anything, "", "cc1plus: out of memory", "the C++ compiler ran out of memory", true},
    {Anything, "", "virtual memory exhausted", "the C++ compiler ran out of memory", true},
    {Anything, "", "Python.h: No such file", "the target lacks Python's headers", true},
    {Anything, "", "'Python.h' file not found", "the target lacks Python's headers", true},
    {Anything, "", "Cannot find a working triton", "the target has no Triton", true},

    {Templates, "", "NoValidChoicesError", "no C++ template fits this product"},

    {Anything, "", "are supported in FlexAttention for CPU", kNoFlexKernel},
    {Anything, "", "torch.compile on current platform is not supported for CPU", kNoFlexKernel},
    {Anything, "", "NYI: embedding dimension of the query", kNoFlexKernel},

    {Interpreter, "InterpreterGapError", "", "Triton's interpreter cannot run it"},

    {Export, "Unsupported", "", kNotOneGraph},
    {Export, "UserError", "", kNotOneGraph},
    {Export, "GuardOnDataDependentSymNode", "", kDataDependent},
    {Export, "ConstraintViolationError", "", kConstrained},
    {Export, "", "Guard failed: ", kConstrained},
    {Export, "", "Expected input at ", kConstrained},
    {Export, "", "Found an input that received a metadata mutation",
     "export does not change an input's shape"},
    {Export, "", "Found a graph input that requires gradients, and received a mutation",
     "export does not write to what needs a gradient"},
    {Export, "", "specified that the operator mutates the argument, but",
     "a draft of export takes a write that changes no value for none"},
    {UsersExport, "ValueError", "Trying to flatten user inputs",
     "an exported program takes only inputs like its examples"},
    {UsersExport, "ValueError", "Ran into a kwarg keyword mismatch",
     "an exported program takes only inputs like its examples"},
    {UsersExport, "ValueError", "Expected `", "export declines these arguments"},
    {UsersExport, "ValueError", "Exporting a ScriptModule", "export declines these arguments"},
    {UsersExport, "NotImplementedError", "is not supported yet",
     "an exported program has a fixed mode"},
    {UsersExport, "", "which is not a known type", "export takes only registered containers"},
    {UsersExport, "", "Unsupported input type", "export takes only registered containers"},
    {UsersExport, "", "Mutating module attribute", "export does not keep Python's side effects"},
    // Where Python asks for a value. An operator that does so inside is PyTorch's to mend.
    {UsersExport, "DataDependentOutputException", "equal(", kDataDependent},
    {UsersExport, "DataDependentOutputException", "allclose(", kDataDependent},
    {UsersExport, "DataDependentOutputException", "_local_scalar_dense", kDataDependent},
    {Export, "DynamicOutputShapeException", "", kDataDependent},
    {UsersExport, "UnsupportedOperatorException", "", kNeedsData},
    {UsersExport, "", "There was no fake impl registered", kNeedsData},
    {UsersExport, "", "is not supported for tensor subclasses", kNeedsData},
    {UsersExport, "", "Cannot access data pointer of Tensor", kNeedsData},

    {Onnx, "DispatchError", "No ONNX function found", "the exporter lacks an operator"},
    {Onnx, "NotImplementedError", "", "the exporter declines these arguments"},
    {Onnx, "", " : NOT_IMPLEMENTED : ", "ONNX Runtime lacks a kernel"},
    {Onnx, "InvalidGraph", "Type Error: Type ", "ONNX has no such operator for this dtype"},

    {WholeGraph, "Unsupported", "", kNotOneGraph},
    {WholeGraph, "UserError", "", kNotOneGraph},
    {WholeGraph, "GuardOnDataDependentSymNode", "", kNotOneGraph},
    {WholeGraph, "", "found no compiled frames", kNotOneGraph},
    {OpenSizes, "GuardOnDataDependentSymNode", "", "a graph cannot branch on data"},
    {MarkedSizes, "ConstraintViolationError", "", "a marked size is constrained"},
    {CudaGraphs, "", "output of CUDAGraphs that has been overwritten",
     "CUDA graphs reuse their outputs"},
    {Anything, "UncapturedHigherOrderOpError", "", kDeclined},
    {UsersCode, "FailOnRecompileLimitHit", "", "Dynamo's limit on recompiling is reached"},
    {UsersCode, "", "does not currently support double backward",
     "double backward is not supported"},
    {UsersCode, "", "compiled with non-empty donated buffers",
     "a second backward is not supported"},

    {Kernel, "TypeError", "got an unexpected keyword argument", "the kernel lacks a keyword"},

    {Fx, "TraceError", "", kNeedsValues},
    {Fx, "", "'Proxy' object", kNeedsValues},
    {Fx, "", "(Proxy", kNeedsValues},
    {Fx, "", "not Proxy", kNeedsValues},
    {Fx, "", "type Proxy", kNeedsValues},
    {Fx, "", "got Proxy", kNeedsValues},
    {Fx, "", ", Proxy", kNeedsValues},
    {Fx, "", "is not supported in symbolic tracing", kNeedsValues},
    {Fx, "", "trying to get value out of a tracing tensor", kNeedsValues},
    {Fx, "NotImplementedError", "argument of type: ", "FX cannot keep this object in a graph"},
    {Fx, "", "not installed as a submodule", "FX cannot trace a module that is made in forward"},
    // FX computes at once with what is neither an argument nor a parameter.
    {Fx, "", "(graph leaves) support the deepcopy",
     "tracing keeps a computed tensor as a constant"},
    // Distributions compute with shapes in Python, which fails on a proxy in ever other words.
    {FxOfDistributions, "", "in symbolic_trace", kNeedsValues},

    {TorchScript, "", "Could not export Python function call", "TorchScript cannot save Python"},
    {TorchScript, "", "Tracing a list of arbitrary type", "tracing takes no list of scalars"},
    {TorchScript, "", "Found an unsupported argument type in the JIT tracer",
     "tracing takes no list of flags"},
    {TorchScript, "", "did not have observable data dependence",
     "tracing returns no bare constant"},
    {TorchScript, "", "Cannot insert a Tensor that requires grad as a constant",
     "tracing keeps no constant that needs a gradient"},
    {Scripting, "", "in create_methods_and_properties_from_stubs", kNotScript},
    {Scripting, "", "torch.jit.frontend.", kNotScript},
    // It has hundreds of ways to say so, all while it makes the artifact.
    {UsersTorchScript, "", "torch/jit/_script.py", "TorchScript declines this code"},
    {UsersTorchScript, "", "torch/jit/_trace.py", "TorchScript declines this code"},

    // Declared in torch/_functorch/_aot_autograd/runtime_wrappers.py.
    {Anything, "", "aot_autograd() does not yet handle",
     "a declared limit of AOTAutograd on aliased inputs"},
    // Declared in aten/src/ATen/FunctionalStorageImpl.cpp.
    {Anything, "", "encountered a mutation on a view chain",
     "a declared limit on writes through as_strided"},
    // Declared in aten/src/ATen/FunctionalInverses.cpp.
    {Anything, "", "encountered a tensor being mutated that has internal overlap",
     "a declared limit on writes through unfold"},
    // A graph assumes that a size which depends on data does not broadcast, and checks that.
    {OpenSizeOfOne, "", "Runtime assertion failed for expression ", kNotAsAssumed},
    {OpenSizeOfOne, "", "raise RuntimeError('u", kNotAsAssumed},  // in Inductor's wrapper
    {OpenSizeOfOne, "", "raise RuntimeError('Eq(u", kNotAsAssumed},
    {OpenSizeOfOne, "", "The size of tensor a (u", kNotAsAssumed},
    {OpenSizeOfOne, "", "must match the size of tensor b (u", kNotAsAssumed},
    // Pyro's own refusals, in pyro/util.py, pyro/ops/contract.py and pyro/infer/traceenum_elbo.py.
    {Anything, "", "model-side sequential enumeration is not",
     "Pyro has no sequential enumeration in a model"},
    {Anything, "", "Expected tree-structured plate nesting",
     "Pyro needs one path out of each plate"},
    {Anything, "", "no more global than guide enumeration",
     "Pyro needs guide enumeration to be more global"},
    {Anything, "", "to share a common poutine.scale", kOneScale},
    {Anything, "", "enumeration only supports scalar poutine.scale", kOneScale},
});

bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

bool applies(const Limit& limit, const Demands& demands) {
  return limit.demand == Anything || demands.contains(limit.demand);
}

/// As a traceback spells a library's exception.
std::string spelling_of(std::string_view type) { return "." + std::string(type) + ":"; }

bool matches(const Limit& limit, const Failure& failure) {
  const bool is_internal = contains(failure.message, "INTERNAL ASSERT");
  if (failure.was_promised && limit.reason == kConstrained) return false;
  // A refusal says what it refuses.
  if ((is_internal || failure.message.empty()) && limit.demand == UsersTorchScript) return false;
  // A user's operator needs a fake kernel from the user, and PyTorch's own from PyTorch.
  if (limit.reason == kNeedsData && failure.message.starts_with("aten.")) return false;
  // An assertion that fails while a refusal is handled is no part of that refusal.
  const bool counts_causes = !is_internal && failure.type != "AssertionError";
  const bool has_type = limit.type.empty() ||
                        std::ranges::count(failure.caught_as, limit.type) > 0 ||
                        (counts_causes && contains(failure.traceback, spelling_of(limit.type)));
  const bool may_be_a_place =
      limit.demand != Anything && (limit.type.empty() || limit.text.ends_with('('));
  return has_type && (contains(failure.message, limit.text) ||
                      (may_be_a_place && contains(failure.traceback, limit.text)));
}

}  // namespace

std::optional<Verdict> declared_limit(const Failure& failure, const Demands& demands) {
  for (const Limit& limit : kLimits) {
    if (!applies(limit, demands) || !matches(limit, failure)) continue;
    return Verdict{
        .result = limit.is_environment ? Verdict::Result::Broken : Verdict::Result::Refused,
        .reason = std::string(limit.reason),
        .evidence = {.detail = failure.type + ": " + headline(failure.message)}};
  }
  return std::nullopt;
}

std::vector<std::string> limit_texts(const Demands& demands) {
  std::vector<std::string> texts;
  for (const Limit& limit : kLimits) {
    if (applies(limit, demands) && !limit.is_environment)
      texts.push_back(limit.text.empty() ? spelling_of(limit.type) : std::string(limit.text));
  }
  return texts;
}

}  // namespace torchrift
