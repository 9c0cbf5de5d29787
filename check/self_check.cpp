#include "check/self_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "check/preparation.h"
#include "check/twice.h"
#include "program/source/scopes.h"
#include "reducer/source/tidying.h"
#include "subjects/script/runnable.h"

namespace torchrift::scripts {
namespace {

using namespace source;
using Block = std::vector<Node>;

/// A call that has the worker record the variables in scope, as a step with that label.
constexpr const char* kLook = "__torchrift_look__()";
constexpr const char* kLookLabel = "variables";
constexpr const char* kEqual = "assert {} == {}";
constexpr size_t kMostCalls = 6;

bool is_look(const Node& node) { return node.is("statement") && node.text == kLook; }

const Node* statement_at(const Node& module, int line) {
  const Node* innermost = nullptr;
  visit(module, [&](const Node& parent) {
    for (const auto& [field, block] : parent.fields) {
      for (const Node& node : block) {
        if (is_block(parent, field) && node.line <= line && line <= node.end_line)
          innermost = &node;
      }
    }
  });
  return innermost;
}

/// Those that can be made before the statement: not in its blocks, lambdas or comprehensions.
void collect_calls(const Node& node, std::vector<const Node*>& calls) {
  if (node.is("Lambda") || node.has("generators")) return;
  if (node.is("Call") && node["func"].text != "print") calls.push_back(&node);
  for (const auto& [field, children] : node.fields) {
    for (const Node& child : children) {
      if (!is_block(node, field)) collect_calls(child, calls);
    }
  }
}

/// Scripts in which what the statement computes is in variables, followed by a look at them.
std::vector<Node> exposures(const Node& module, const Node& statement, bool with_arguments) {
  std::vector<Node> scripts;
  if (statement.is_any({"Assign", "AugAssign", "AnnAssign"}))
    splice(scripts.emplace_back(module), statement.id, {statement, verbatim(kLook)});
  std::vector<const Node*> calls;
  collect_calls(statement, calls);
  calls.resize(std::min(calls.size(), kMostCalls));
  for (const Node* call : calls) {
    Names taken = all_names(module);
    Block block;
    Node hoisted = *call;
    for (Node& argument : hoisted.edit("args")) {
      if (!with_arguments || argument.is_any({"Name", "Constant", "Starred"})) continue;
      block.push_back(assignment(fresh_name("x", taken), argument));
      argument = name(block.back()["targets"].text);
    }
    const std::string result = fresh_name("result", taken);
    block.insert(block.end(), {assignment(result, hoisted), verbatim(kLook), statement});
    splice(block.back(), call->id, {name(result)});
    if (block.back().is("Expr") && block.back()["value"].is("Name")) block.pop_back();
    splice(scripts.emplace_back(module), statement.id, block);
  }
  // Inside a comprehension, only the whole has a value.
  if (statement.is_any({"Expr", "Return"}) && !statement["value"].is("Call")) {
    Names taken = all_names(module);
    const std::string result = fresh_name("result", taken);
    Block block{assignment(result, statement["value"]), verbatim(kLook), statement};
    block.back().edit("value") = {name(result)};
    splice(scripts.emplace_back(module), statement.id, block);
  }
  return scripts;
}

Node attribute(Node owner, const char* field) {
  return {.type = "Attribute", .text = field, .fields = {{"value", {std::move(owner)}}}};
}

/// Of the values that a call of a model samples.
Node log_joint_of(Node model_call) {
  const Node traced = call({"expression", "pyro.poutine.trace"}, {model_call["func"]});
  model_call.edit("func") = {attribute(traced, "get_trace")};
  return call(attribute(std::move(model_call), "log_prob_sum"), {});
}

/// Statements that put HMC's first potential energy in `result`, given a call that leads to it.
Block first_potential_of(Node start) {
  if (start["func"].text == "initialize_model") {
    return {assignment("result", start), verbatim("params, potential_fn = result[:2]"),
            verbatim("result = potential_fn(params)")};
  }
  if (!start["func"].is("Attribute")) return {assignment("result", start)};
  Node kernel = start["func"]["value"];
  if (start["func"].text == "run") {
    kernel = attribute(kernel, "kernel");
    start.edit("args").insert(start.edit("args").begin(), constant("0"));
  }
  start.edit("func") = {attribute(name("kernel"), "setup")};
  return {assignment("kernel", kernel), Node{.type = "Expr", .fields = {{"value", {start}}}},
          verbatim("result = kernel.potential_fn(kernel.initial_params)")};
}

/// Statements that put a value in `result`. The runtime's inference/comparisons.py names the
/// values.
Block measurement_of(const Judgement& difference, const Node& inference) {
  const std::string& value = difference.verdict.evidence.name;
  constexpr std::string_view kMarginal = "the marginal of ";
  if (value.starts_with(kMarginal)) {
    const std::string part =
        difference.verdict.symptom.kind == Kind::Shape
            ? "numel()"
            : fmt::format("flatten()[{}]", difference.verdict.evidence.position);
    return {assignment("marginals", inference),
            verbatim(fmt::format("marginal = marginals[{}]", value.substr(kMarginal.size()))),
            verbatim("result = marginal.log_prob(marginal.enumerate_support()).exp()." + part)};
  }
  if (value == "the potential energy") return first_potential_of(inference);
  if (value.starts_with("the log joint")) return {assignment("result", log_joint_of(inference))};
  const Node plain = assignment("result", inference);
  if (value.ends_with("fixed seed")) return {plain, verbatim("pyro.set_rng_seed(0)"), plain};
  return {plain};
}

/// What to read from each run, and how to compare the two.
struct Reading {
  std::string expression;
  /// As the expression, but safe from later writes.
  std::string copy;
  std::string assertion = kEqual;
};

Reading reading_for(const Judgement& difference) {
  const Verdict& verdict = difference.verdict;
  const Evidence& evidence = verdict.evidence;
  const std::string& name = evidence.name;
  const auto exactly = [](const std::string& text) { return Reading{text, text}; };
  if (!evidence.expression.empty()) return exactly(evidence.expression);
  if (verdict.symptom.kind == Kind::Aliasing) {
    return exactly(fmt::format("{}.untyped_storage().data_ptr() == {}.untyped_storage().data_ptr()",
                               name, evidence.second_name));
  }
  if (verdict.symptom.kind == Kind::RequiresGrad) return exactly(name + ".requires_grad");
  const std::vector<Snapshot>& eager = difference.observed.eager.snapshots;
  if (eager.empty() || difference.observed.other.snapshots.empty())
    return exactly(name + " is None");
  std::string options = evidence.eager_has_nan ? ", equal_nan=True" : "";
  if (evidence.tolerance && std::isfinite(evidence.tolerance->absolute)) {
    options += fmt::format(", rtol={:.2g}, atol={:.2g}", evidence.tolerance->relative,
                           evidence.tolerance->absolute);
  }
  const std::string& type = eager[0].type;
  std::string copy = name + ".detach().clone()";
  if (type == "int" || type == "float" || type == "bool" || type == "complex" || type == "tuple")
    copy = name;
  if (type == "ndarray" || type == "list" || type == "deque") copy = name + ".copy()";
  return {name, copy, "torch.testing.assert_close({}, {}" + options + ")"};
}

class SelfCheck {
 public:
  SelfCheck(ScriptWorker& worker, const Symptom& symptom) : worker_(worker), symptom_(symptom) {}

  std::optional<std::string> build(const std::string& script) {
    Node module = worker_.parse(script).module.value();
    ScriptRunnable runnable(worker_, script);
    const Judgement& difference = runnable.on(symptom_.stage);
    const ScriptRun& eager = runnable.eager(difference.variation);
    matches_eager_ = difference.variation.matches_eager;
    is_random_ = eager.ending.draws_random;
    // Eager goes first, since compiling turns some checks off for the whole process.
    if (!is_silent(symptom_.kind))
      return folded(module, {.assertion = "assert {1} == {0}", .catches = true});
    if (!difference.verdict.failed() || difference.step < 0) return std::nullopt;
    const RunStep& step = eager.steps[difference.step];
    const Node* statement = statement_at(module, step.line);
    if (statement == nullptr) return std::nullopt;
    if (symptom_.stage == "pyro") return against_constant(module, *statement, difference);
    const bool is_in_result =
        difference.verdict.evidence.name.starts_with("out") && symptom_.kind != Kind::Aliasing;
    for (const Node& exposed : exposures(module, *statement, !is_in_result)) {
      if (auto checked = from_exposure(exposed)) return checked;
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> from_exposure(const Node& module) {
    ScriptRunnable runnable(worker_, worker_.render(module), {.only_label = kLookLabel});
    const Judgement& difference = runnable.on(symptom_.stage);
    if (!difference.verdict.failed()) return std::nullopt;
    const Reading reading = reading_for(difference);
    // The plain form reads once, at the end.
    Node plain = module;
    erase_all(plain, is_look);
    if (auto checked = folded(plain, {reading.expression, reading.assertion})) return checked;

    Names taken = all_names(module);
    const std::string list = fresh_name("seen", taken);
    Node collecting = module;
    rewrite(collecting, [&](Node& node) {
      if (is_look(node)) node = verbatim(fmt::format("{}.append({})", list, reading.copy));
    });
    Block& body = collecting.edit("body");
    body.insert(std::ranges::find_if_not(body, is_import), assignment(list, {"List"}));
    return folded(reparsed(collecting), {list, reading.assertion});
  }

  /// Pyro's plain form is torchrift's own, so the script gets its result as a number.
  std::optional<std::string> against_constant(const Node& module, const Node& statement,
                                              const Judgement& difference) {
    const ObservedPair& sides = difference.observed;
    const size_t position = difference.verdict.evidence.position;
    if (sides.other.snapshots.empty() || sides.other.snapshots[0].elements.size() <= position)
      return std::nullopt;
    const auto number_of = [&](const Observation& side) {
      const Elements& elements = side.snapshots.at(0).elements;
      return difference.verdict.symptom.kind == Kind::Shape ? static_cast<double>(elements.size())
                                                            : elements[position];
    };
    const double right = number_of(sides.eager);
    const double wrong = number_of(sides.other);
    std::vector<const Node*> calls;
    collect_calls(statement, calls);
    for (const Node* call : calls) {
      const auto expecting = [&](double value) {
        const double margin = std::isfinite(wrong) ? std::abs(right - wrong) / 2 : 1;
        Block block = measurement_of(difference, *call);
        block.push_back(verbatim(
            std::isfinite(value)
                ? fmt::format("assert abs(result {:+.7g}) < {:.1g}, result", -value, margin)
                : "assert not abs(result) < float('inf')"));
        Node edited = module;
        splice(edited, statement.id, block);
        if (!imports_of(edited).contains("pyro"))
          edited.edit("body").insert(edited.edit("body").begin(), import_of("pyro"));
        if (is_random_) add_seeds(edited);
        return worker_.render(edited);
      };
      // It is the right call when it gives the wrong number.
      if (worker_.run(expecting(wrong), {}).returned()) return expecting(right);
    }
    return std::nullopt;
  }

  std::optional<std::string> folded(Node module, Folding folding) {
    if (is_random_) add_seeds(module);
    if (matches_eager_) {
      Block& body = module.edit("body");
      body.insert(std::ranges::find_if_not(body, is_import),
                  {import_of("torch._inductor.config"),
                   verbatim("torch._inductor.config.fallback_random = True"),
                   verbatim("torch._inductor.config.emulate_precision_casts = True")});
    }
    for (const bool is_whole : {false, true}) {
      folding.is_whole = is_whole;
      if (auto checked = verified(run_twice(module, folding))) return checked;
    }
    return std::nullopt;
  }

  Node reparsed(const Node& module) {
    return worker_.parse(worker_.render(module)).module.value_or(Node{"Module"});
  }

  std::optional<std::string> verified(const Node& module) {
    Node pruned = reparsed(module);
    reducer::prune(pruned);
    for (const Node& candidate : {pruned, module}) {
      std::string script = worker_.render(candidate);
      if (script.empty()) continue;
      // The cheap run first: it shows a misnamed variable.
      if (!worker_.run(script, {.stage = kEager}).returned()) continue;
      const ScriptRun written = worker_.run(script, {});
      if (written.ending.failure.type == "AssertionError" &&
          written.place.text.find("assert") != std::string::npos)
        return script;
      if (written.returned()) break;
    }
    return std::nullopt;
  }

  ScriptWorker& worker_;
  const Symptom& symptom_;
  bool matches_eager_ = false;
  bool is_random_ = false;
};

}  // namespace

std::optional<std::string> with_self_check(ScriptWorker& worker, const std::string& script,
                                           const Symptom& symptom) {
  return SelfCheck(worker, symptom).build(script);
}

}  // namespace torchrift::scripts
