#include "program/python/scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/edit.h"
#include "program/python/expressions.h"
#include "program/python/function.h"
#include "program/python/names.h"
#include "program/python/state.h"
#include "support/text.h"

namespace torchrift::python {

Lines input_lines(const Program& program, const std::vector<Input>& inputs) {
  Scope scope;
  for (const auto& [value, name] : outer_names(program)) scope[value] = {name};
  Lines lines;
  for (const Input& input : inputs) {
    if (!input.is_state()) lines.push_back(scope.at(input.id).text + " = " + constructor(input));
  }
  for (const Statement& statement : program.setup) {
    const std::string text = expression(statement, scope).text;
    lines.push_back(statement.writes() ? text : scope.at(statement.result).text + " = " + text);
  }
  return lines;
}

Lines backward_lines(Backward backward, size_t results) {
  if (backward.is_from_sum) {
    return {results == 1 ? "out.sum().backward()"
                         : "sum(t.sum() for t in out if t.requires_grad).backward()"};
  }
  const auto weights = [](const char* result, const char* seed) {
    return fmt::format("torch.randint(1, {}, {}.shape, generator=torch.manual_seed({}))",
                       Backward::kMostWeight + 1, result, seed);
  };
  if (results == 1) return {"weights = " + weights("out", "0"), "(out * weights).sum().backward()"};
  return {fmt::format("weights = [{} for i, t in enumerate(out)]", weights("t", "i")),
          "sum((t * k).sum() for t, k in zip(out, weights) if t.requires_grad).backward()"};
}

bool uses_a_second_process(const Program& program) {
  return program.options.contains("second_process") && program.has_step(Change::What::Restart);
}

Lines step_lines(const Program& program, size_t last_step, const std::string& around_backward,
                 const std::function<void(size_t step, Lines& lines)>& after_step) {
  std::vector<Input> inputs = program.inputs;
  Lines lines;
  if (uses_a_second_process(program)) {
    Program first = program;
    first.scenario.erase(std::ranges::find(first.scenario, Step(Change{Change::What::Restart})),
                         first.scenario.end());
    const Lines steps =
        step_lines(first, first.scenario.size() - 1, around_backward, [](size_t, Lines&) {});
    lines = {trim("if os.fork() == 0:  # another process fills the cache\n" +
                  indented({trim("try:\n" + indented(steps)), "finally:\n    os._exit(0)"})),
             "os.wait()"};
  }
  for (size_t index = 0; index <= last_step; ++index) {
    const Step& step = program.scenario.at(index);
    apply_step(step, inputs);
    if (rebuilds_arguments(step)) {
      for (std::string& line : input_lines(program, inputs)) lines.push_back(std::move(line));
    } else if (const ValueId* id = assigned_input(step)) {
      const Input& input = *std::ranges::find(inputs, *id, &Input::id);
      lines.push_back(input.is_state() ? set_state(program, input)
                                       : outer_names(program).at(*id) + " = " + constructor(input));
    } else if (step == Step(Change{Change::What::Restart})) {
      lines.emplace_back("torch.compiler.reset()");
    } else if (const auto* change = std::get_if<Change>(&step)) {
      lines.push_back(
          change->what == Change::What::Optimize
              ? fmt::format("torch.optim.SGD({}.parameters(), lr={}).step()", kModel, kLearningRate)
              : fmt::format(
                    "{0}.load_state_dict({{k: v * 2 for k, v in {0}.state_dict().items()}})",
                    kModel));
    } else if (const auto* backward = std::get_if<Backward>(&step)) {
      std::ranges::copy(backward_lines(*backward, program.results.size()),
                        std::back_inserter(lines));
      if (!around_backward.empty())
        lines.back() = fmt::format("with {}:\n    {}", around_backward, lines.back());
      after_step(index, lines);
    } else {
      if (uses_randomness(program))
        lines.push_back(fmt::format("torch.manual_seed({})", kCallSeed));
      lines.push_back(fmt::format("{}fn({})", program.results.empty() ? "" : "out = ",
                                  join(call_arguments(program), ", ")));
      after_step(index, lines);
    }
  }
  return lines;
}

}  // namespace torchrift::python
