#include "check/explanations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "oracles/limits.h"
#include "oracles/scrub.h"
#include "support/text.h"

namespace torchrift::scripts {
namespace {

/// An empty part matches all.
struct Rule {
  std::string_view caught_as;
  std::string_view in_message;
  std::string_view in_frame;
  std::string_view explanation;

  [[nodiscard]] bool matches(const Failure& failure) const {
    return (caught_as.empty() || std::ranges::count(failure.caught_as, caught_as) > 0) &&
           failure.message.find(in_message) != std::string::npos &&
           failure.frame.find(in_frame) != std::string::npos;
  }
};

constexpr std::string_view kNoGpu =
    "it needs CUDA, and scripts run without a GPU; --device cpu moves it to the CPU";
constexpr std::string_view kNoNetwork =
    "it needs the network, which the sandbox does not have; save the data beside it";
constexpr auto kNeeds = std::to_array<Rule>({
    {"ModuleNotFoundError", "", "",
     "it needs a package that the target lacks; install it, or name another target with --python"},
    {"FileNotFoundError", "", "", "it needs a file that is not here"},
    {"", "not compiled with CUDA", "", kNoGpu},
    {"", "No CUDA GPUs", "", kNoGpu},
    {"", "no NVIDIA driver", "", kNoGpu},
    {"", "from the 'CUDA' backend", "", kNoGpu},
    {"", "not linked with support for cuda", "", kNoGpu},
    {"", "Cannot initialize CUDA", "", kNoGpu},
    {"", "CUDA not available", "", kNoGpu},
    {"URLError", "", "", kNoNetwork},
    {"gaierror", "", "", kNoNetwork},
    {"ConnectionError", "", "", kNoNetwork},
    {"", "Network is unreachable", "", kNoNetwork},
    {"", "Read-only file system", "",
     "it writes to a file that the sandbox protects; new files go in its working folder or /tmp"},
    {"EOFError", "when reading a line", "", "it reads standard input, and scripts get none"},
});

constexpr std::string_view kModuleAsFunction =
    "call_function takes a plain function. For a Module, use traced.add_submodule(name, module) "
    "and then graph.call_module(name, args).";
constexpr auto kCures = std::to_array<Rule>({
    {"RecursionError", " in __getattr__", "",
     "__getattr__ reads an attribute that only __getattr__ can find, so it calls itself. A Module "
     "keeps its parts outside __dict__: try super().__getattr__(name) first, and fall back in "
     "`except AttributeError`."},
    {"AttributeError", "has no attribute '__name__'", "torch/fx/", kModuleAsFunction},
    {"AttributeError", "before Module.__init__() call", "",
     "Call super().__init__() first in __init__."},
    {"AttributeError", "has no attribute '_modules'", "", "Call super().__init__() in __init__."},
    {"RuntimeError", "backward through the graph a second time", "",
     "Detach state that is carried from one step to the next, or pass retain_graph=True."},
    {"RuntimeError", "view size is not compatible", "", "Use reshape instead of view."},
    {"RuntimeError", "a leaf Variable that requires grad", "",
     "Write to a parameter inside `with torch.no_grad():`."},
    {"", "invalid log_prob shape", "",
     "Declare each batch dimension with pyro.plate, or make it part of the event with to_event."},
    {"", "Multiple sample sites named", "", "Give each site its own name, as in f\"x_{t}\"."},
});

template <size_t N>
std::optional<std::string> explain(const std::array<Rule, N>& rules, const Failure& failure) {
  for (const Rule& rule : rules) {
    if (rule.matches(failure)) return std::string(rule.explanation);
  }
  return std::nullopt;
}

std::optional<std::string> with_cause(std::optional<std::string> why, const Failure& failure) {
  if (why) *why += fmt::format(" ({}: {})", failure.type, shorten(headline(failure.message), 160));
  return why;
}

}  // namespace

std::optional<std::string> unmet_need(const Failure& failure) {
  const std::optional<Verdict> limit = declared_limit(failure);
  if (limit && limit->result == Verdict::Result::Broken) return explanation_of(*limit);
  return with_cause(explain(kNeeds, failure), failure);
}

std::string cure_for(const Failure& failure) { return explain(kCures, failure).value_or(""); }

}  // namespace torchrift::scripts
