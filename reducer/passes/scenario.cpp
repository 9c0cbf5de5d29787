#include <algorithm>

#include "program/edit.h"
#include "reducer/passes.h"

namespace torchrift::reducer {
namespace {

bool is_backward(const Step& step) { return std::holds_alternative<Backward>(step); }

void drop_gradients(Program& program) {
  std::erase_if(program.scenario, is_backward);
  for (Input& input : program.inputs) input.requires_grad = false;
}

}  // namespace

Candidates shorten_scenario(const Program& program) {
  Candidates candidates;
  Program& plain = propose(candidates, program);
  plain.scenario = {Call{}};
  plain.options = {};
  drop_gradients(plain);

  for (size_t length = 1; length < program.scenario.size(); ++length) {
    const Step& step = program.scenario[length];
    const Step& last = program.scenario[length - 1];
    // A change that no call follows would be left over.
    if (!std::holds_alternative<Call>(step) || last == Step(Call{}) || is_backward(last))
      propose(candidates, program).scenario.resize(length);
    if (std::holds_alternative<Call>(step)) continue;
    for (const ptrdiff_t count : {2, 1}) {
      std::vector<Step>& steps = propose(candidates, program).scenario;
      const auto first = steps.begin() + static_cast<ptrdiff_t>(length);
      steps.erase(first, first + std::min(count, steps.end() - first));
    }
    // Starts from the changed inputs; a second call makes Dynamo generalize, as `dynamic` does.
    for (const bool generalizes : {false, true}) {
      if (!rebuilds_arguments(step) && assigned_input(step) == nullptr) break;
      Program& later = propose(candidates, program);
      apply_step(step, later.inputs);
      later.scenario.resize(length);
      if (generalizes) later.options.emplace("dynamic");
    }
  }
  drop_gradients(propose(candidates, program));
  std::erase_if(propose(candidates, program).scenario, is_backward);
  std::ranges::replace_if(propose(candidates, program).scenario, is_backward,
                          Backward{.is_from_sum = true});
  for (size_t i = 0; i < program.inputs.size(); ++i)
    propose(candidates, program).inputs[i].requires_grad = false;
  for (size_t i = 0; i < program.inputs.size(); ++i)
    propose(candidates, program).inputs[i].is_column_major = false;
  return candidates;
}

Candidates drop_options(const Program& program) {
  Candidates candidates;
  propose(candidates, program).options = {};
  for (const std::string& option : program.options) propose(candidates, program).options = {option};
  for (const std::string& option : program.options)
    propose(candidates, program).options.erase(option);
  return candidates;
}

}  // namespace torchrift::reducer
