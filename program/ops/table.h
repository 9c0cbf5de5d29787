#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "program/contract.h"
#include "program/operator.h"
#include "program/ops/parameters.h"

namespace torchrift::ops {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// A contract. For an empty batch, the kernels of margin losses return without writing a result.
inline bool has_a_batch(const Operands& given) { return element_count(given.at(0).shape) > 0; }

/// Fills in one operator. Unless told otherwise it is a method of any tensor, with no arguments.
class Entry {
 public:
  explicit Entry(Operator& op) : op_(op) {}

  Entry& function() {
    if (op_.spelling == Spelling::Pattern) op_.symbol.clear();
    return set(op_.spelling, Spelling::Function);
  }
  Entry& functional() { return set(op_.spelling, Spelling::Functional); }
  Entry& subscript() { return set(op_.spelling, Spelling::Subscript); }
  /// For an operator that Python calls by another name, or with other arguments.
  Entry& spelled(std::string pattern) {
    return set(op_.spelling, Spelling::Pattern).set(op_.symbol, std::move(pattern));
  }
  /// `special_entr` is `torch.special.entr`.
  Entry& in_submodule() {
    std::string path = op_.name;
    path.at(path.find('_')) = '.';
    return spelled("torch." + path + "({})");
  }
  /// `torch.ops.aten.name(x, a)`.
  Entry& direct() { return spelled("torch.ops.aten." + aten_name(op_) + "({})"); }
  /// For a second entry of one operator, with another overload.
  Entry& runs_as(std::string name) { return set(op_.runs_as, std::move(name)); }
  Entry& imports(std::string_view module) { return set(op_.module, module); }
  Entry& defined_by(std::string_view definitions) { return set(op_.definitions, definitions); }
  Entry& in_target(std::string_view definitions) {
    return set(op_.is_for_target, true).defined_by(definitions);
  }
  /// An optimizer, whose result needs no gradient.
  Entry& trains(std::string_view definitions) {
    return in_target(definitions).runs_as("detach").floats().weight(0.2);
  }
  Entry& parameters(std::vector<Parameter> all) { return set(op_.parameters, std::move(all)); }
  Entry& open_size() { return set(op_.has_open_size, true); }
  Entry& infix(std::string symbol) { return set(op_.symbol, std::move(symbol)); }

  Entry& numeric() { return set(op_.domain, Domain::Numeric); }
  Entry& floats() { return set(op_.domain, Domain::Float); }
  Entry& integral() { return set(op_.domain, Domain::Integral); }
  Entry& rank(int64_t least, int64_t greatest = INT64_MAX) {
    return set(op_.least_rank, least).set(op_.greatest_rank, greatest);
  }

  Entry& exact() { return set(op_.rounding, Rounding::Never); }
  Entry& rounds() { return set(op_.rounding, Rounding::Relative); }
  Entry& approximate() { return set(op_.rounding, Rounding::Approximate); }

  /// Adds one to those that it has.
  Entry& hazard(Hazard hazard) {
    op_.hazards.push_back(hazard);
    return *this;
  }
  Entry& needs_sorted(size_t argument) {
    return hazard(Hazard::Unsorted).set(op_.sorted_argument, argument);
  }

  /// See program/contract.h.
  Entry& trusts(std::function<bool(const Operands&)> holds) {
    return follows({}, std::move(holds));
  }
  Entry& follows(Forward forward, std::function<bool(const Operands&)> holds = nullptr) {
    op_.contract = std::make_shared<Contract>(std::move(forward), std::move(holds));
    return hazard(Hazard::Contract);
  }
  Entry& amended(Amendment amendment) { return set(op_.amendment, amendment); }

  Entry& adds_result_of(const std::string& inner) { return set(op_.inner, inner); }

  Entry& in_place() { return set(op_.has_in_place, true); }
  Entry& out() { return set(op_.has_out, true); }
  Entry& all_forms() { return in_place().out(); }
  Entry& only_in_place() { return in_place().set(op_.has_plain, false); }
  Entry& returns(int64_t elements) { return set(op_.elements, elements); }
  Entry& weight(double weight) { return set(op_.weight, weight); }

  Entry& derivative(std::string python) { return set(op_.derivative, std::move(python)); }
  Entry& layer(std::string type, std::vector<std::string> slots = {""}, std::string sizes = "") {
    return set(op_.layer, Layer{std::move(type), std::move(sizes), std::move(slots)});
  }

  /// The parameters after the subject.
  template <class... Parameters>
  Entry& args(const Parameters&... parameters) {
    return all_args(subject(), parameters...);
  }

  /// For an operator that does not take the subject first.
  template <class... Parameters>
  Entry& all_args(const Parameters&... parameters) {
    return set(op_.parameters, std::vector<Parameter>{parameters...});
  }

 private:
  template <class T>
  Entry& set(T& field, T value) {
    field = std::move(value);
    return *this;
  }

  Operator& op_;
};

class Table {
 public:
  /// Entries from here on belong to this category, have these hazards, and round this way unless
  /// they say otherwise.
  void section(Category category, Rounding rounding, std::vector<Hazard> hazards = {}) {
    category_ = category;
    rounding_ = rounding;
    hazards_ = std::move(hazards);
  }

  Entry operator()(const char* name);
  /// Another name for an earlier entry's plain form, as a function.
  Entry alias(const char* name, const char* of);
  std::vector<Operator> take() { return std::move(operators_); }

 private:
  Category category_ = Category::Pointwise;
  Rounding rounding_ = Rounding::Approximate;
  std::vector<Hazard> hazards_;
  std::vector<Operator> operators_;
};

inline Entry Table::operator()(const char* name) {
  operators_.push_back({.name = name,
                        .category = category_,
                        .rounding = rounding_,
                        .hazards = hazards_,
                        .parameters = {subject()}});
  return Entry(operators_.back());
}

inline Entry Table::alias(const char* name, const char* of) {
  Operator op =
      operators_.at(std::ranges::find(operators_, of, &Operator::name) - operators_.begin());
  op.name = name;
  op.alias_of = of;
  op.symbol = op.inner = op.derivative = "";
  op.layer = {};
  op.has_in_place = op.has_out = false;
  return Entry(operators_.emplace_back(std::move(op))).function().weight(0.05);
}

void add_aliases(Table& op);
void add_backward_passes(Table& op);
void add_creation(Table& op);
void add_data_dependent(Table& op);
void add_derivatives(Table& op);
void add_factorizations(Table& op);
void add_low_level(Table& op);
void add_sequences(Table& op);
void add_signals(Table& op);
void add_training(Table& op);
void add_indexing(Table& op);
void add_layers(Table& op);
void add_linear_algebra(Table& op);
void add_losses(Table& op);
void add_pinned(Table& op);
void add_pointwise(Table& op);
void add_python(Table& op);
void add_reductions(Table& op);
void add_shapes(Table& op);
void add_special(Table& op);
void add_structured(Table& op);
void add_vision(Table& op);

}  // namespace torchrift::ops
