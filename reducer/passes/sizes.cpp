#include <algorithm>
#include <set>

#include "program/edit.h"
#include "reducer/passes.h"

namespace torchrift::reducer {
namespace {

constexpr int64_t kLargeSize = 1 << 16;

template <class Edit>
void edit_integers(Program& program, const Edit& edit) {
  for (Block* block : {&program.setup, &program.body}) {
    for (Statement& statement : *block) {
      for_each_leaf(statement, [&](Argument& leaf) {
        if (auto* integer = leaf.as<int64_t>()) edit(*integer);
        if (auto* slice = leaf.as<Slice>(); slice != nullptr && slice->stop) edit(*slice->stop);
      });
    }
  }
}

/// Keeps int64 inputs valid as indices into a dimension that has shrunk.
void clamp_indices(Program& program, int64_t size) {
  for (Input& input : program.inputs) {
    if (input.type.dtype != DType::Int64 || input.type.is_number) continue;
    if (input.fill == Fill::Integers) input.arguments = {input.arguments[0], 0, size};
    if (input.fill != Fill::Values) continue;
    for (Argument& value : input.arguments)
      value = static_cast<int64_t>(value.number().value_or(0)) % size;
  }
}

/// Equal sizes shrink together, since operators need them equal; so may the literals that name one.
void propose_resize(Candidates& candidates, const Program& program, Resize resize) {
  Program edited = program;
  for (Input& input : edited.inputs) input = resized(input, resize);
  for (Step& step : edited.scenario) {
    auto* later = std::get_if<Resize>(&step);
    if (later != nullptr && later->from == resize.from) *later = {resize.to, resize.to + 1};
  }
  candidates.push_back(edited);
  edit_integers(edited,
                [&](int64_t& integer) { integer = integer == resize.from ? resize.to : integer; });
  candidates.push_back(edited);
  clamp_indices(edited, resize.to);
  candidates.push_back(edited);
}

/// Keeps the first slice along the dimension that is `from_end` places from the last.
void drop_dimension(Input& input, int64_t from_end) {
  if (from_end >= input.type.rank()) return;
  Shape shape = input.type.shape;
  shape.end()[-from_end - 1] = 1;
  input = with_shape(input, shape);
  input.type.shape.erase(input.type.shape.end() - from_end - 1);
}

}  // namespace

Candidates shrink_ranks(const Program& program) {
  Candidates candidates;
  int64_t rank = 0;
  for (const Input& input : program.inputs) rank = std::max(rank, input.type.rank());
  for (int64_t from_end = rank - 1; from_end >= 0; --from_end) {
    Program edited = program;
    for (Input& input : edited.inputs) drop_dimension(input, from_end);
    candidates.push_back(edited);
    // Arguments that name a later dimension move down with it.
    const int64_t dim = rank - 1 - from_end;
    for (int most : {INT32_MAX, 1}) {  // the first such integer is the likeliest to be one
      edit_integers(propose(candidates, edited), [&](int64_t& integer) {
        integer -= integer > dim && integer < rank && most-- > 0 ? 1 : 0;
      });
    }
  }
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    const Type& type = program.inputs[i].type;
    if (type.rank() > 0) {
      drop_dimension(propose(candidates, program).inputs[i], type.rank() - 1);
    } else if (!type.is_number) {
      propose(candidates, program).inputs[i].type.shape = {1};
    }
  }
  return candidates;
}

Candidates shrink_large_sizes(const Program& program) {
  Candidates candidates;
  for (const Input& input : program.inputs) {
    for (const int64_t size : input.type.shape) {
      if (size < kLargeSize) continue;
      for (const int64_t smaller : {int64_t{8}, size / 16})
        propose_resize(candidates, program, {size, smaller});
    }
  }
  return candidates;
}

Candidates shrink_sizes(const Program& program) {
  Candidates candidates;
  std::set<int64_t, std::greater<>> sizes;
  for (const Input& input : program.inputs)
    sizes.insert(input.type.shape.begin(), input.type.shape.end());
  for (const int64_t size : sizes) {
    for (const int64_t smaller : {int64_t{2}, int64_t{3}, size / 2}) {
      if (smaller >= 2) propose_resize(candidates, program, {size, smaller});
    }
  }
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    for (int64_t dim = 0; dim < program.inputs[i].type.rank(); ++dim) {
      Shape shape = program.inputs[i].type.shape;
      shape[dim] = 2;
      propose(candidates, program).inputs[i] = with_shape(program.inputs[i], shape);
    }
  }
  return candidates;
}

}  // namespace torchrift::reducer
