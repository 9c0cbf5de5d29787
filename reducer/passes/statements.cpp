#include <algorithm>
#include <ranges>

#include "executors/builtin/run.h"
#include "program/edit.h"
#include "program/operator.h"
#include "reducer/passes.h"
#include "reducer/stand_ins.h"

namespace torchrift::reducer {
namespace {

/// Listed values beyond this many would not fit a readable line.
constexpr size_t kLongestList = 64;

bool defines_tensor(const Statement& statement) {
  return !statement.writes() && !statement.type.is_number;
}

void remove_duplicate_results(Program& program) {
  std::vector<ValueId> distinct;
  for (const ValueId result : program.results) {
    if (std::ranges::find(distinct, result) == distinct.end()) distinct.push_back(result);
  }
  program.results = distinct;
}

/// Keeps the first statements, and returns all the tensors that they define.
void keep_prefix(Program& program, size_t length) {
  program.body.resize(length);
  program.results.clear();
  for (const Statement& statement : program.body) {
    if (defines_tensor(statement)) program.results.push_back(statement.result);
  }
}

}  // namespace

Candidates cut_body_short(const Program& program) {
  Candidates candidates;
  const size_t length = program.body.size();
  for (size_t cut = length / 2; cut > 0; cut /= 2)
    keep_prefix(propose(candidates, program), length - cut);
  return candidates;
}

Candidates drop_results(const Program& program) {
  Candidates candidates;
  const std::vector<ValueId>& results = program.results;
  if (!results.empty()) propose(candidates, program).results = {results.back()};
  if (std::ranges::any_of(program.body, &Statement::writes))
    propose(candidates, program).results.clear();
  if (results.size() > 3) {
    const auto middle = results.begin() + std::ssize(results) / 2;
    propose(candidates, program).results.assign(middle, results.end());
    propose(candidates, program).results.assign(results.begin(), middle);
  }
  for (const ValueId result : results) {
    if (results.size() > 1) std::erase(propose(candidates, program).results, result);
  }
  return candidates;
}

Candidates drop_writes(const Program& program) {
  Candidates candidates;
  std::erase_if(propose(candidates, program).body,
                [](const Statement& statement) { return statement.writes(); });
  for (size_t i = program.body.size(); i-- > 0;) {
    if (!program.body[i].writes()) continue;
    Block& body = propose(candidates, program).body;
    body.erase(body.begin() + static_cast<ptrdiff_t>(i));
  }
  for (size_t i = program.body.size(); i-- > 0;) {
    if (!program.body[i].writes() || !program.body[i].op->has_plain) continue;
    // The same operator, without the write.
    Program& edited = propose(candidates, program);
    Statement& plain = edited.body[i];
    const ValueId destination = plain.destination();
    plain.form = Form::Plain;
    plain.result = program.unused_id();
    std::erase_if(plain.keywords, [](const Keyword& keyword) { return keyword.name == "out"; });
    for (Statement& later : edited.body | std::views::drop(i + 1)) {
      for_each_leaf(later, [&](Argument& leaf) {
        if (leaf == destination) leaf = plain.result;
      });
    }
    std::erase(edited.results, destination);
    edited.results.push_back(plain.result);
  }
  return candidates;
}

Candidates replace_by_inputs(const Program& program) {
  Candidates candidates;
  for (const Block* block : {&program.body, &program.setup}) {
    for (const Statement& statement : std::views::reverse(*block)) {
      if (statement.writes()) continue;
      std::optional<Input> recorded = builtin::recorded_input(program, statement.result);
      if (!recorded) continue;
      Input& input = *recorded;
      if (input.type.is_number) {
        replace_uses(propose(candidates, program), input.id, input.arguments[0]);
        continue;
      }
      const auto is_used_by = [&](const Statement& user) {
        return std::ranges::count(operands_of(user), input.id) > 0;
      };
      if (std::ranges::none_of(program.body, is_used_by) &&
          std::ranges::none_of(program.setup, is_used_by))
        continue;
      if (input.fill == Fill::Values && input.arguments.size() > kLongestList) {
        input.fill = Fill::Normal;
        input.arguments = {0};
        input = with_dtype(input, input.type.dtype);
      }
      replace_by_input(propose(candidates, program), input);
    }
  }
  return candidates;
}

Candidates bypass_statements(const Program& program) {
  Candidates candidates;
  for (const Block* block : {&program.body, &program.setup}) {
    for (const Statement& statement : std::views::reverse(*block)) {
      if (!defines_tensor(statement)) continue;
      for (const ValueId operand : operands_of(statement)) {
        if (program.type_of(operand).is_number) continue;
        Program& edited = propose(candidates, program);
        replace_uses(edited, statement.result, operand);
        remove_duplicate_results(edited);
        if (block != &program.body || statement.region == 0) continue;
        // A module lasts only while it holds a statement, so the operand's moves in.
        Program moved = edited;
        const auto source = std::ranges::find_if(moved.body, [&](const Statement& other) {
          return !other.writes() && other.result == operand;
        });
        if (source != moved.body.end() &&
            std::exchange(source->region, statement.region) != statement.region)
          candidates.push_back(std::move(moved));
      }
    }
  }
  return candidates;
}

Candidates use_stand_ins(const Program& program) {
  Candidates candidates;
  for (Block Program::* block : {&Program::body, &Program::setup}) {
    for (size_t i = (program.*block).size(); i-- > 0;) {
      const Statement& statement = (program.*block)[i];
      for (Statement& stand_in : stand_ins_for(statement, program)) {
        stand_in.region = statement.region;
        Program& edited = propose(candidates, program);
        (edited.*block)[i] = stand_in;
        // What used the number cannot take a tensor.
        if (statement.type.is_number && block == &Program::body) keep_prefix(edited, i + 1);
      }
    }
  }
  return candidates;
}

}  // namespace torchrift::reducer
