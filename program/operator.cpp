#include "program/operator.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "program/ops/table.h"
#include "support/pattern.h"

namespace torchrift {
namespace {

const Operator* entry_for_overload(std::string_view name) {
  static const Pattern kQualified(R"(aten\.([a-zA-Z]\w*)\.[a-zA-Z]\w*)");
  static std::mutex mutex;
  static std::map<std::string, Operator> entries;
  const std::optional<Pattern::Groups> parts = kQualified.match(name);
  if (!parts) return nullptr;
  const std::string& qualified = parts->at(0);
  const Operator entry{.name = qualified,
                       .category = Category::Layer,
                       .spelling = Spelling::Pattern,
                       .symbol = "torch.ops." + qualified + "({})",
                       .weight = 0,
                       .runs_as = parts->at(1),
                       .is_for_target = true,
                       .is_from_schema = true};
  const std::scoped_lock lock(mutex);
  return &entries.try_emplace(qualified, entry).first->second;
}

}  // namespace

bool contains(Domain domain, DType dtype) {
  switch (domain) {
    case Domain::Numeric:
      return dtype != DType::Bool;
    case Domain::Float:
      return is_float(dtype) || is_complex(dtype);
    case Domain::Integral:
      return dtype == DType::Bool || is_integer(dtype);
    case Domain::Any:
      break;
  }
  return true;
}

bool Operator::has(Form form) const {
  if (form == Form::Plain) return has_plain;
  return form == Form::InPlace ? has_in_place : has_out;
}

bool Operator::has(Hazard hazard) const { return std::ranges::count(hazards, hazard) > 0; }

bool Operator::accepts(const Type& subject) const {
  return !subject.is_number && contains(domain, subject.dtype) && subject.rank() >= least_rank &&
         subject.rank() <= greatest_rank;
}

const std::vector<Operator>& operators() {
  static const std::vector<Operator> kAll = [] {
    ops::Table table;
    ops::add_pointwise(table);
    ops::add_reductions(table);
    ops::add_layers(table);
    ops::add_linear_algebra(table);
    ops::add_losses(table);
    ops::add_special(table);
    ops::add_vision(table);
    ops::add_shapes(table);
    ops::add_indexing(table);
    ops::add_creation(table);
    ops::add_data_dependent(table);
    ops::add_derivatives(table);
    ops::add_factorizations(table);
    ops::add_signals(table);
    ops::add_low_level(table);
    ops::add_sequences(table);
    ops::add_training(table);
    ops::add_backward_passes(table);
    ops::add_pinned(table);
    ops::add_structured(table);
    ops::add_aliases(table);
    ops::add_python(table);
    return table.take();
  }();
  return kAll;
}

const Operator* find_operator(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string_view, const Operator*> by_name;
    for (const Operator& op : operators()) by_name.emplace(op.name, &op);
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? entry_for_overload(name) : found->second;
}

std::string aten_name(const Operator& op) {
  if (op.spelling != Spelling::Subscript) return op.runs_as.empty() ? op.name : op.runs_as;
  if (op.has_in_place) return "index_put";
  return op.category == Category::View ? "slice" : "index";
}

}  // namespace torchrift
