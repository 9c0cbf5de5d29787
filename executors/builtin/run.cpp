#include "executors/builtin/run.h"

#include <algorithm>
#include <functional>
#include <map>

#include "executors/builtin/fatal.h"
#include "program/edit.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/python/names.h"

namespace torchrift::builtin {
namespace {

/// Told of each value when it is defined or written to.
using Watcher = std::function<void(const Machine& machine, ValueId id)>;

void ignore(const Machine& /*machine*/, ValueId /*id*/) {}

enum class Snapshots : uint8_t { Skip, Take };

class Player {
 public:
  Player(const Program& program, Arithmetic arithmetic, Watcher watcher,
         Snapshots snapshots = Snapshots::Skip)
      : program_(program),
        machine_(arithmetic),
        watcher_(std::move(watcher)),
        takes_snapshots_(snapshots == Snapshots::Take),
        is_plain_(!arithmetic.float64 && !arithmetic.probe),
        inputs_(program.inputs),
        turns_(turns_of(program)) {}

  Run play(size_t most_steps = SIZE_MAX) {
    build_inputs(true);
    const size_t steps = std::min(most_steps, program_.scenario.size());
    for (size_t index = 0; index < steps && !run_.refusal; ++index) {
      step_ = index;
      in_hand_->steps = index + 1;
      std::visit([this](const auto& step) { perform(step); }, program_.scenario[index]);
    }
    if (run_.refusal) run_.observation.outcome = Outcome::Raised;
    return std::move(run_);
  }

  /// The step that was refused, or else the last.
  [[nodiscard]] size_t step() const { return step_; }
  [[nodiscard]] bool is_plainly_at(size_t step) const { return step_ == step && is_plain_; }

  /// Its program, with types by now, up to what was refused.
  [[nodiscard]] Program fatal_part(Program typed) {
    in_hand_->program = std::move(typed);
    return in_hand_->fatal_part();
  }

  /// Whether backward works from all that the last call has left requiring a gradient.
  bool backpropagates() {
    std::vector<ValueId> roots = program_.results;
    for (const python::Watched& input : python::watched_inputs(program_))
      roots.push_back(input.value);
    std::erase_if(roots, [&](ValueId id) { return !machine_.requires_grad(id); });
    return roots.empty() || !machine_.backward(roots, {.is_from_sum = true});
  }

 private:
  void perform(const Call& /*step*/) {
    machine_.begin_call();
    for (const Turn& turn : turns_) {
      in_hand_->statements = turn.statement - program_.body.data() + 1;
      execute(*turn.statement, {turn.without_grad, turn.with_autocast});
      if (run_.refusal) return;
    }
    in_hand_->statements = program_.body.size();
    if (std::ranges::any_of(program_.results,
                            [&](ValueId id) { return machine_.type_of(id).is_number; }))
      run_.refusal = {"a result is not a tensor"};
    if (run_.refusal || !takes_snapshots_) return;
    for (const auto& [id, name] : python::watched_results(program_))
      record(machine_.snapshot(id), Role::Output, name);
    for (const auto& [id, name] : python::watched_inputs(program_))
      record(machine_.snapshot(id), Role::Input, name);
  }

  void perform(const Backward& step) {
    run_.refusal = machine_.backward(program_.results, step);
    if (!takes_snapshots_) return;
    for (const auto& [id, name] : python::watched_gradients(program_)) {
      if (auto gradient = machine_.gradient(id)) record(std::move(*gradient), Role::Gradient, name);
    }
  }

  /// The steps that change something between calls.
  void perform(const Step& step) {
    apply_step(step, inputs_);
    if (rebuilds_arguments(step)) {
      build_inputs(false);
    } else if (const ValueId* id = assigned_input(step)) {
      const auto input = std::ranges::find(inputs_, *id, &Input::id);
      run_.refusal = input == inputs_.end() ? Refusal{"a step sets what is no input"}
                                            : machine_.define(*input);
    } else if (std::get<Change>(step).what == Change::What::Optimize) {
      for (const ValueId weight : state_in({Holds::Parameter})) {
        if (!run_.refusal) run_.refusal = machine_.descend(weight);
      }
    } else if (std::get<Change>(step).what == Change::What::Load) {
      run_.refusal = machine_.double_in_place(state_in({Holds::Parameter, Holds::Buffer}));
    }
  }

  [[nodiscard]] std::vector<ValueId> state_in(std::initializer_list<Holds> kinds) const {
    std::vector<ValueId> ids;
    for (const Input& input : inputs_) {
      if (input.is_state() && std::ranges::count(kinds, dress_named(input.access).holds) > 0)
        ids.push_back(input.id);
    }
    return ids;
  }

  void build_inputs(bool with_state) {
    for (const Input& input : inputs_) {
      if (input.is_state() && (!with_state || dress_named(input.access).holds == Holds::Nothing))
        continue;
      run_.refusal = machine_.define(input);
      if (run_.refusal) return;
      watcher_(machine_, input.id);
    }
    for (const Statement& statement : program_.setup) execute(statement, {});
  }

  void execute(const Statement& statement, Mode mode) {
    if (run_.refusal) return;
    run_.refusal = machine_.execute(statement, mode);
    if (run_.refusal) {
      run_.refused = &statement;
    } else {
      watcher_(machine_, statement.writes() ? statement.destination() : statement.result);
    }
  }

  void record(Snapshot snapshot, Role role, const std::string& name) {
    snapshot.step = step_;
    snapshot.role = role;
    snapshot.name = name;
    run_.observation.snapshots.push_back(std::move(snapshot));
  }

  const Program& program_;
  Machine machine_;
  Watcher watcher_;
  bool takes_snapshots_;
  bool is_plain_;
  std::vector<Input> inputs_;
  std::vector<Turn> turns_;
  size_t step_ = 0;
  Run run_;
  InHand in_hand_{program_};
};

/// AOTAutograd traces backward ahead, so by design it raises at the call what eager would later.
/// `player` has played the program, and is spent afterwards.
bool is_differentiable(const Program& program, Player& player) {
  if (!has_autograd(program)) return true;
  const std::vector<Step>& steps = program.scenario;
  const bool writes = std::ranges::any_of(program.body, &Statement::writes);
  for (size_t call = 0; call < steps.size(); ++call) {
    // Only such a call can be traced anew.
    const bool meets_new_inputs = call == 0 || rebuilds_arguments(steps[call - 1]) ||
                                  assigned_input(steps[call - 1]) != nullptr;
    const bool has_backpropagated =
        !writes && call + 1 < steps.size() && std::holds_alternative<Backward>(steps[call + 1]);
    if (!std::holds_alternative<Call>(steps[call]) || !meets_new_inputs || has_backpropagated)
      continue;
    if (player.is_plainly_at(call)) return player.backpropagates();
    Player fresh(program, {}, ignore);
    if (!fresh.play(call + 1).refusal && !fresh.backpropagates()) return false;
  }
  return true;
}

/// Drops the refused step, the change that led to it, and all that follows.
void cut_scenario(std::vector<Step>& scenario, size_t refused) {
  do {
    scenario.resize(refused--);
  } while (!std::holds_alternative<Call>(scenario.back()) &&
           !std::holds_alternative<Backward>(scenario.back()));
}

/// An edit may have removed a definition that is still used, or left a literal to be written to.
bool is_well_formed(const Program& program) {
  const auto is_defined = [&](ValueId id) {
    return program.find_input(id) != nullptr || program.find_definition(id) != nullptr;
  };
  return std::ranges::all_of(program.results, is_defined) &&
         std::ranges::all_of(program.body, [&](const Statement& statement) {
           return !statement.arguments.empty() &&
                  std::ranges::all_of(operands_of(statement), is_defined) &&
                  (statement.form != Form::InPlace ||
                   statement.arguments[0].as<ValueId>() != nullptr) &&
                  (statement.form != Form::Out ||
                   (statement.keyword("out") != nullptr &&
                    statement.keyword("out")->as<ValueId>() != nullptr));
         });
}

/// What raises must be returned: a compiler may drop an unused operator, and its error with it.
bool raises_at_its_end(const Program& program, const Run& run) {
  if (program.body.empty() || run.refused != &program.body.back() || run.refusal->is_unspecified)
    return false;
  return program.scenario.size() == 1 &&
         (run.refused->writes() || program.results == std::vector{run.refused->result});
}

}  // namespace

Run run(const Program& program, Arithmetic arithmetic) {
  bool saw_non_finite = false;
  const Watcher note_non_finite = [&](const Machine& machine, ValueId id) {
    saw_non_finite = saw_non_finite || !machine.is_finite(id);
  };
  Player player(program, arithmetic, note_non_finite, Snapshots::Take);
  Run result = player.play();
  if (!result.refusal && !is_differentiable(program, player))
    result.refusal = {"backward would raise in eager too", true};
  result.observation.saw_non_finite = saw_non_finite;
  return result;
}

std::optional<Program> validated(Program program, RefusedStep refused_step) {
  if (!is_well_formed(program)) return std::nullopt;
  fit_dresses(program);
  if (std::ranges::any_of(program.body, [&](const Statement& statement) {
        return assigns(statement) && !program.is_state(statement.destination());
      }))
    return std::nullopt;
  renumber(program);
  std::map<ValueId, Type> types;
  const Watcher note_type = [&](const Machine& machine, ValueId id) {
    if (!types.contains(id)) types.emplace(id, machine.type_of(id));
  };
  Player player(program, {}, note_type);
  Run played = player.play();
  program.is_fatal = played.refusal && played.refusal->is_fatal;
  if (!program.is_fatal && played.refusal && refused_step == RefusedStep::Cut &&
      player.step() > 0) {
    cut_scenario(program.scenario, player.step());
    played.refusal.reset();
  }
  if (!program.is_fatal &&
      (program.is_wrong ? !raises_at_its_end(program, played)
                        : played.refusal || !is_differentiable(program, player)))
    return std::nullopt;
  for (Block* block : {&program.setup, &program.body}) {
    for (Statement& statement : *block) {
      if (!statement.writes() && types.contains(statement.result))
        statement.type = types.at(statement.result);
    }
  }
  return program.is_fatal ? player.fatal_part(std::move(program)) : std::move(program);
}

Observation reference_for(const Program& program, std::optional<Probe> probe) {
  Run result =
      run(program, {.float64 = !probe, .probe = probe && probe->ulps > 0 ? probe : std::nullopt});
  if (result.refusal) result.observation.outcome = Outcome::Raised;
  if (result.refusal && result.refusal->is_unspecified)
    result.observation.hazards = {result.refusal->reason};
  return std::move(result.observation);
}

bool has_an_open_size_of_one(const Program& program) {
  std::set<ValueId> open;
  for (const Statement& statement : program.body) {
    const auto opens_it = [&](ValueId id) {
      const bool is_scalar =
          program.type_of(id).is_number && statement.op->category == Category::Pointwise;
      return open.contains(id) && !is_scalar;
    };
    if (!statement.writes() &&
        (reads_data(program, statement) || std::ranges::any_of(operands_of(statement), opens_it)))
      open.insert(statement.result);
  }
  bool found = false;
  Player(program, {}, [&](const Machine& machine, ValueId id) {
    found |= open.contains(id) && std::ranges::count(machine.type_of(id).shape, 1) > 0;
  }).play();
  return found;
}

bool writes_to_an_input(const Program& program) {
  const std::vector<ValueId> parameters = program.parameters();
  std::set<ValueId> given(parameters.begin(), parameters.end());
  for (const Input& input : program.inputs) given.insert(input.id);
  Player(program, {}, [&](const Machine& machine, ValueId id) {
    const Statement* definition = program.find_definition(id);
    for (const ValueId operand : definition ? operands_of(*definition) : std::vector<ValueId>{}) {
      // A stand-in is no view, where the target's own operator may give one.
      if (given.contains(operand) &&
          (definition->op->is_from_schema || machine.shares_storage(id, operand)))
        given.insert(id);
    }
  }).play();
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    if (statement.op->has(Hazard::RunningStatistics))
      return std::ranges::any_of(operands_of(statement),
                                 [&](ValueId id) { return given.contains(id); });
    return statement.writes() && given.contains(statement.destination());
  });
}

std::optional<Input> recorded_input(const Program& program, ValueId id) {
  std::optional<Input> recorded;
  Player(program, {}, [&](const Machine& machine, ValueId defined) {
    if (defined == id && !recorded) recorded = machine.as_input(id);
  }).play();
  return recorded;
}

}  // namespace torchrift::builtin
