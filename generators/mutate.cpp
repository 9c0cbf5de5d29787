#include "generators/mutate.h"

#include <algorithm>

#include "generators/family.h"
#include "generators/finish.h"
#include "program/edit.h"

namespace torchrift::generators {
namespace {

constexpr size_t kLongestBody = 16;

enum class Edit : uint8_t {
  Insert,
  Remove,
  Redraw,
  Replace,
  Rewire,
  ChangeDType,
  ChangeSize,
  ChangeData
};

std::optional<ValueId> subject_of(const Builder& builder, const Statement& statement) {
  for (const ValueId id : operands_of(statement)) {
    if (builder.is_defined(id) && statement.op->accepts(builder.machine().type_of(id))) return id;
  }
  return std::nullopt;
}

/// Keeps the result's id, so that later statements go on using it.
void redraw(Builder& builder, const Statement& statement, const Operator& op) {
  if (op.weight > 0)
    builder.add_drawn(op, statement.form, subject_of(builder, statement), Builder::Place::Body,
                      statement.result);
}

void add_or_repair(Builder& builder, const Statement& statement) {
  if (builder.program().body.size() < kLongestBody &&
      !builder.add(statement, Builder::Place::Body, true))
    redraw(builder, statement, *statement.op);
}

void add_arguments(Builder& builder, const Program& program) {
  for (const Input& input : program.inputs) {
    const int64_t count = element_count(input.type.shape);
    if (count > kMostElements) builder.most_elements = std::max(builder.most_elements, count);
    builder.add_input(input);
  }
  for (const Statement& statement : program.setup) builder.add(statement, Builder::Place::Setup);
}

void edit_input(Edit edit, Program& program, Builder& builder) {
  if (program.inputs.empty()) return;
  Rng& rng = builder.rng();
  const Input chosen = rng.pick(program.inputs);
  if (chosen.type.is_number) return;
  if (edit == Edit::ChangeSize && chosen.type.rank() > 0) {
    const Resize resize{rng.pick(chosen.type.shape), builder.policy().shape(rng, 1, 1)[0]};
    std::vector<Input> resized = program.inputs;
    for (Input& input : resized) input = torchrift::resized(input, resize);
    if (std::ranges::all_of(resized, [](const Input& input) {
          return element_count(input.type.shape) <= kMostElements;
        }))
      program.inputs = resized;
  }
  const DType dtype = builder.policy().dtype(rng);
  for (Input& input : program.inputs) {
    if (edit == Edit::ChangeDType && !input.type.is_number && input.type.dtype == chosen.type.dtype)
      input = with_dtype(input, dtype);
    if (edit == Edit::ChangeData && input.id == chosen.id) {
      const Input drawn = builder.policy().input(rng, input.type);
      std::tie(input.fill, input.arguments, input.requires_grad) =
          std::tie(drawn.fill, drawn.arguments, drawn.requires_grad);
    }
  }
}

void rewire(Builder& builder, Statement statement) {
  const std::vector<ValueId> operands = operands_of(statement);
  const auto other = builder.pick([](ValueId, const Type&) { return true; });
  if (other && !operands.empty()) {
    const ValueId from = builder.rng().pick(operands);
    const bool is_tensor = builder.is_defined(from) && !builder.machine().type_of(from).is_number;
    for_each_leaf(statement, [&](Argument& leaf) {
      if (is_tensor && leaf == from) leaf = *other;
    });
  }
  add_or_repair(builder, statement);
}

void edit_statement(Edit edit, const Statement& statement, Builder& builder) {
  if (edit == Edit::Remove) return;
  if (edit == Edit::Redraw) {
    redraw(builder, statement, *statement.op);
  } else if (edit == Edit::Replace) {
    if (const Operator* op = draw_operator(builder.rng(), statement.form, statement.op->category))
      redraw(builder, statement, *op);
  } else if (edit == Edit::Rewire) {
    rewire(builder, statement);
  } else {
    add_or_repair(builder, statement);
    if (edit == Edit::Insert) family_named(builder.program().family).grow(builder);
  }
}

/// Moves all ids up, clear of another program's, and all state and statements to the first region.
Program shifted(Program program, int offset) {
  for (Input& input : program.inputs) {
    input.id.index += offset;
    input.home = 0;
  }
  for (Block* block : {&program.setup, &program.body}) {
    for (Statement& statement : *block) {
      statement.result.index += offset;
      statement.region = 0;
      for_each_leaf(statement, [&](Argument& leaf) {
        if (auto* id = leaf.as<ValueId>()) id->index += offset;
      });
    }
  }
  program.results.clear();
  return program;
}

}  // namespace

std::optional<Program> mutate(const Program& program, Rng& rng) {
  const auto edit = rng.weighted<Edit>({{Edit::Insert, 4},
                                        {Edit::Remove, 1},
                                        {Edit::Redraw, 2},
                                        {Edit::Replace, 3},
                                        {Edit::Rewire, 1},
                                        {Edit::ChangeDType, 2},
                                        {Edit::ChangeSize, 1.5},
                                        {Edit::ChangeData, 1}});
  Builder builder(rng, program.family, program.unused_id());
  builder.set_regions(program.regions);
  Program edited = program;
  edit_input(edit, edited, builder);
  add_arguments(builder, edited);
  const size_t position = rng.below(edited.body.size());
  for (size_t i = 0; i < edited.body.size(); ++i) {
    if (i == position) {
      edit_statement(edit, edited.body[i], builder);
    } else {
      add_or_repair(builder, edited.body[i]);
    }
  }
  return finish(builder);
}

std::optional<Program> cross(const Program& first, const Program& second, Rng& rng) {
  Program tail = shifted(second, first.unused_id().index);
  Builder builder(rng, first.family, tail.unused_id());
  builder.set_regions(first.regions);
  add_arguments(builder, first);
  const size_t kept =
      std::min({first.body.size(), kLongestBody / 2, 1 + rng.below(first.body.size())});
  for (size_t i = 0; i < kept; ++i) add_or_repair(builder, first.body[i]);

  const std::vector<ValueId> parameters = tail.parameters();
  const auto joint = builder.pick([](ValueId, const Type&) { return true; });
  add_arguments(builder, tail);
  if (joint && !parameters.empty() && !tail.type_of(parameters[0]).is_number)
    replace_uses(tail, parameters[0], *joint);
  for (const Statement& statement : tail.body) add_or_repair(builder, statement);
  return finish(builder);
}

}  // namespace torchrift::generators
