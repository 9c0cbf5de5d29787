#include "subjects/flow/scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "program/flow/expressions.h"
#include "program/flow/module.h"
#include "program/python/scenario.h"
#include "program/python/scripts.h"
#include "subjects/programs/checks.h"
#include "support/text.h"

namespace torchrift::flow {
namespace {

using python::Compilation;
using python::fill;
using python::Lines;

constexpr std::string_view kFloat64 = "torch.set_default_dtype(torch.float64)";

/// Leaves the worker as it was found, whatever happens.
constexpr std::string_view kMain = R"py(
def main(observe):
    validates = td.Distribution._validate_args
    torch.set_default_dtype(torch.float64)
    td.Distribution.set_default_validate_args(False)
    try:
        $setup
        with $mode:
            $lines
    finally:
        torch.set_default_dtype(torch.float32)
        td.Distribution.set_default_validate_args(validates))py";

constexpr std::string_view kSelfCheck = R"py(
DECLARED_LIMITS = (
    $limits
)

eager = list(run(compiled=False))
try:
    compiled = list(run(compiled=True))
except Exception:
    if any(limit in traceback.format_exc() for limit in DECLARED_LIMITS):
        print("skipped: PyTorch declares that it cannot do this")
        sys.exit(0)
    raise
torch.testing.assert_close(compiled, eager, rtol=1e-5, atol=1e-5))py";

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::string file(const std::string& body, const std::set<std::string>& imports = {}) {
  return imports_for(body, imports) + body + "\n";
}

std::string main_function(const Lines& setup, const Lines& lines, std::optional<Probe> probe) {
  const std::string mode =
      probe ? fmt::format("Probe({}, {}, {})", probe->number, probe->direction(), probe->ulps)
            : "contextlib.nullcontext()";
  return (probe ? "from torchrift_runtime.observing.rounding import Probe\n"
                : "import contextlib\n") +
         fill(kMain, {{"setup", join(setup, "\n")}, {"mode", mode}, {"lines", join(lines, "\n")}});
}

Lines assertion(const Claim& claim) {
  if (claim.expected == "torch.tensor(True)") return {"assert " + claim.actual};
  return {"actual = " + claim.actual, "expected = " + claim.expected,
          claim.is_shape
              ? "assert actual == expected, (actual, expected)"
              : fmt::format("torch.testing.assert_close(actual, expected, rtol={0}, atol={0})",
                            kLawTolerance)};
}

/// Makes the claim whose `actual` is `only`; all, when that is empty.
std::string law_script(const std::vector<Law>& laws, const std::string& only) {
  Lines lines{std::string(kFloat64)};
  for (const Law& law : laws) {
    append(lines, law.setup);
    append(lines, law.lines);
    for (const Claim& claim : law.claims) {
      if (only.empty() || claim.actual == only) append(lines, assertion(claim));
    }
  }
  return file(join(lines, "\n"));
}

/// The scenario, for one side.
class Play {
 public:
  Play(const Flow& flow, const Compilation& compilation)
      : flow_(flow), compilation_(compilation), module_(module_of(flow)) {
    module_.imports.insert(compilation.imports.begin(), compilation.imports.end());
  }

  [[nodiscard]] std::string file_ending_in(const std::string& ending,
                                           std::set<std::string> imports = {}) const {
    imports.insert(module_.imports.begin(), module_.imports.end());
    return file(module_.source + ending, imports);
  }

  [[nodiscard]] Lines setup() const {
    Lines lines{"model = Model()"};
    if (has_layer(flow_, &Transform::is_module))
      lines.insert(lines.begin(), "torch.manual_seed(0)");
    if (has_layer(flow_, &Transform::is_conditional)) lines.push_back("context = " + context());
    append(lines, data(flow_.draws));
    return lines;
  }

  [[nodiscard]] std::string compiled() const {
    return compilation_.expression.empty() ? "model" : compilation_.expression;
  }

  /// `look(step, is_backward)` gives the lines that follow a step.
  [[nodiscard]] Lines steps(size_t last, const std::function<Lines(size_t, bool)>& look) const {
    Lines lines;
    size_t step = 0;
    const auto take = [&](const Lines& action, bool is_backward) {
      if (step > last) return;
      append(lines, action);
      append(lines, look(step++, is_backward));
    };
    const auto call = [&](Lines before) {
      Lines names;
      for (const auto& argument : module_.harness.arguments) names.push_back(argument.name);
      if (module_.harness.uses_randomness) before.emplace_back("torch.manual_seed(1)");
      before.push_back(fmt::format("out = fn({})", join(names, ", ")));
      take(before, false);
      if (flow_.scenario != Scenario::Call) take(python::backward_lines({}, 1), true);
    };
    call({});
    if (flow_.scenario == Scenario::Train) {
      // New data, since a cache would answer for the old with the old weights.
      Lines change{"torch.optim.SGD(model.parameters(), lr=0.001).step()"};
      append(change, data(flow_.draws));
      call(change);
    }
    if (flow_.resizes) call(data(flow_.draws + 1));
    return lines;
  }

  /// Defines `run(compiled)`, after the settings.
  [[nodiscard]] std::string runner(const Lines& steps) const {
    Lines lines = setup();
    if (!compilation_.lines.empty())
      lines.push_back(trim("if compiled:\n" + python::indented(compilation_.lines)));
    lines.push_back("fn = " + compiled() +
                    (compiled() == "model" ? "" : " if compiled else model"));
    append(lines, steps);
    return fmt::format("def run(compiled):\n{}\n{}\n{}\n", python::indented(lines), kFloat64,
                       kUnvalidated);
  }

  [[nodiscard]] bool has_data_gradient() const {
    return flow_.use == Use::LogProb && flow_.scenario != Scenario::Call;
  }

 private:
  [[nodiscard]] Lines data(int draws) const {
    if (flow_.use != Use::LogProb) return {};
    return {"x = " + points(type_after(flow_.layers, base_type(flow_)).value(), draws) +
            (has_data_gradient() ? ".requires_grad_()" : "")};
  }

  const Flow& flow_;
  const Compilation& compilation_;
  Module module_;
};

constexpr size_t kAllSteps = std::numeric_limits<size_t>::max();

}  // namespace

std::string worker_module(const Law& law, std::optional<Probe> probe) {
  Lines lines = law.lines;
  for (const Claim& claim : law.claims) {
    const auto tensor = [&](const std::string& value) {
      return claim.is_shape ? fmt::format("torch.tensor({}, dtype=torch.int64)", value) : value;
    };
    lines.push_back(fmt::format(R"(observe(0, output={{"{0}": {1}}}, input={{"{0}": {2}}}))",
                                claim.actual, tensor(claim.actual), tensor(claim.expected)));
  }
  if (!law.sample.empty())
    lines.push_back(fmt::format(R"(observe(0, output={{"sample": {}}}))", law.sample));
  return file(main_function(law.setup, lines, probe));
}

std::string worker_module(const Flow& flow, const Compilation& compilation,
                          std::optional<Probe> probe) {
  const Play play(flow, compilation);
  Lines setup = play.setup();
  append(setup, compilation.lines);
  setup.push_back("fn = " + play.compiled());
  const Lines steps = play.steps(kAllSteps, [&](size_t step, bool is_backward) -> Lines {
    if (!is_backward) return {fmt::format(R"(observe({}, output={{"out": out}}))", step)};
    return {fmt::format(R"(observe({}, gradient={{{}**{{f"list(model.parameters())[{{i}}].grad": )"
                        "p.grad for i, p in enumerate(model.parameters())}}}})",
                        step, play.has_data_gradient() ? R"("x.grad": x.grad, )" : "")};
  });
  return play.file_ending_in(main_function(setup, steps, probe));
}

std::string reproducer(const Law& law, const Verdict& verdict) {
  // After an exception, any claim may be the one that raises.
  return law_script({law}, verdict.evidence.name);
}

std::string self_checking_script(const std::vector<Law>& laws) { return law_script(laws, ""); }

std::string reproducer(const Passage& passage, const Verdict& verdict) {
  const Play play(passage.flow, passage.compilation);
  const python::Check check = check_for(verdict);
  const std::string value = python::checked_value(check);
  Lines steps =
      play.steps(value.empty() ? kAllSteps : check.step, [](size_t, bool) { return Lines{}; });
  constexpr std::string_view kAssignment = "out = ";
  if (steps.back().starts_with(kAssignment) && (value.empty() || value == "out")) {
    steps.back().replace(0, kAssignment.size(), value.empty() ? "" : "return ");
  } else if (!value.empty()) {
    steps.push_back("return " + value);
  }
  return play.file_ending_in(
      play.runner(steps) +
          join(python::comparison("run(compiled=False)", {}, "run(compiled=True)", check), "\n"),
      python::imports_for(check));
}

std::string self_checking_script(const Passage& passage) {
  const Play play(passage.flow, passage.compilation);
  const Lines steps = play.steps(kAllSteps, [&](size_t, bool is_backward) -> Lines {
    if (!is_backward) return {"yield out.detach()"};
    return {
        fmt::format("for leaf in [{}*model.parameters()]:", play.has_data_gradient() ? "x, " : ""),
        "    yield torch.zeros_like(leaf) if leaf.grad is None else leaf.grad.clone()"};
  });
  Lines limits;
  for (const std::string& text : limit_texts(passage.terms.demands))
    limits.push_back(fmt::format("\"{}\",", text));
  return play.file_ending_in(
      play.runner(steps) + fill(kSelfCheck, {{"limits", join(limits, "\n")}}),
      {"sys", "traceback"});
}

}  // namespace torchrift::flow
