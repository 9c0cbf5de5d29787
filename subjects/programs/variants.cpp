#include "subjects/programs/variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "executors/builtin/run.h"
#include "generators/mutate.h"
#include "program/edit.h"
#include "program/operator.h"

namespace torchrift {
namespace {

constexpr std::array kOneOfEachClass{DType::Bool,     DType::Int8,    DType::Int64,
                                     DType::BFloat16, DType::Float32, DType::Float64};
/// Only the operator's own draws know the other words that an argument may be.
constexpr int kRedraws = 150;

DType dtype_of(const Program& program, const Statement& statement) {
  const std::vector<ValueId> operands = operands_of(statement);
  return (operands.empty() ? statement.type : program.type_of(operands[0])).dtype;
}

Program retyped(Program program, DType from, DType to) {
  for (Input& input : program.inputs) {
    if (!input.type.is_number && input.type.dtype == from) input = with_dtype(input, to);
  }
  return program;
}

Program in_form(Program program, size_t index, Form form) {
  const Statement before = program.body[index];
  Argument destination = before.arguments.at(0);
  if (form == Form::Out) {
    program.inputs.push_back({.id = program.unused_id(), .type = before.type});
    destination = program.inputs.back().id;
    program.body[index].keywords.push_back({"out", destination});
  }
  program.body[index].form = form;
  replace_uses(program, before.result, destination);
  return program;
}

/// The factor becomes the `alpha` of the sum, or with `scales_apart` a product of its own.
Program with_parts_apart(Program program, size_t index, bool scales_apart) {
  Statement sum = program.body[index];
  const auto add_part = [&](const std::string& name, List arguments) {
    const ValueId result = program.unused_id();
    program.body.insert(program.body.begin() + static_cast<ptrdiff_t>(index++),
                        {.op = find_operator(name),
                         .arguments = std::move(arguments),
                         .result = result,
                         .region = sum.region});
    return result;
  };
  ValueId addend = add_part(sum.op->inner, {sum.arguments.at(1), sum.arguments.at(2)});
  if (const auto factor = std::ranges::find(sum.keywords, "value", &Keyword::name);
      factor != sum.keywords.end()) {
    factor->name = "alpha";
    if (scales_apart) {
      addend = add_part("mul", {addend, factor->value});
      sum.keywords.erase(factor);
    }
  }
  sum.op = find_operator("add");
  sum.arguments = {sum.arguments[0], addend};
  program.body[index] = std::move(sum);
  return program;
}

void add_other_choices(const Program& program, size_t index, std::vector<Program>& variants) {
  const Statement& statement = program.body[index];
  const auto try_in_place_of = [&](const auto& argument_of, const Argument& value) {
    Program& variant = variants.emplace_back(program);
    argument_of(variant.body[index]) = value;
  };
  const auto vary = [&](const auto& argument_of, const auto& has_it) {
    Statement own = statement;
    if (const auto* flag = argument_of(own).template as<bool>())
      try_in_place_of(argument_of, !*flag);
    if (argument_of(own).template as<std::string>() == nullptr) return;
    std::set<std::string> words{*argument_of(own).template as<std::string>()};
    for (int seed = 0; seed < kRedraws; ++seed) {
      Rng rng(seed);
      for (Statement& drawn : generators::mutate(program, rng).value_or(Program{}).body) {
        if (drawn.op != statement.op || !has_it(drawn)) continue;
        const auto* word = argument_of(drawn).template as<std::string>();
        if (word != nullptr && words.insert(*word).second) try_in_place_of(argument_of, *word);
      }
    }
  };
  for (size_t i = 0; i < statement.arguments.size(); ++i) {
    vary([i](Statement& any) -> Argument& { return any.arguments[i]; },
         [i](const Statement& any) { return i < any.arguments.size(); });
  }
  for (const Keyword& keyword : statement.keywords) {
    vary(
        [&](Statement& any) -> Argument& {
          return std::ranges::find(any.keywords, keyword.name, &Keyword::name)->value;
        },
        [&](const Statement& any) { return any.keyword(keyword.name) != nullptr; });
  }
}

}  // namespace

Facets facets_of(const Program& program, const Statement& statement, bool is_converted) {
  constexpr std::array kForms{"plain", "in-place", "out"};
  Facets facets;
  const auto add = [&](std::string_view aspect, const auto& value) {
    facets.insert(fmt::format("{} {}={}", statement.op->name, aspect, value));
  };
  const auto add_choice = [&](std::string_view name, const Argument& argument) {
    if (const auto* word = argument.as<std::string>()) add(name, *word);
    if (const auto* flag = argument.as<bool>()) add(name, *flag);
  };
  const DType dtype = dtype_of(program, statement);
  add("dtype", name_of(is_converted ? converted(dtype) : dtype));
  add("form", kForms.at(static_cast<size_t>(statement.form)));
  for (size_t i = 0; i < statement.arguments.size(); ++i)
    add_choice(fmt::format("argument{}", i), statement.arguments[i]);
  for (const Keyword& keyword : statement.keywords) add_choice(keyword.name, keyword.value);
  return facets;
}

std::vector<Program> variants_of(const Program& program, const std::vector<std::string>& operators,
                                 bool every_dtype) {
  std::vector<Program> drafts;
  for (size_t index = 0; index < program.body.size(); ++index) {
    const Statement& statement = program.body[index];
    if (std::ranges::none_of(operators, [&](const std::string& token) {
          return token.substr(0, token.find('(')) == statement.op->name;
        }))
      continue;
    for (const DType dtype : kCommonDTypes) {
      if (every_dtype || std::ranges::count(kOneOfEachClass, dtype) > 0)
        drafts.push_back(retyped(program, dtype_of(program, statement), dtype));
    }
    for (const Form form : {Form::InPlace, Form::Out}) {
      if (!statement.writes() && statement.op->has(form) &&
          statement.arguments.at(0).as<ValueId>() != nullptr)
        drafts.push_back(in_form(program, index, form));
    }
    add_other_choices(program, index, drafts);
  }
  std::vector<Program> variants;
  for (Program& draft : drafts) {
    std::optional<Program> valid = builtin::validated(std::move(draft));
    if (valid && *valid != program && std::ranges::count(variants, *valid) == 0)
      variants.push_back(std::move(*valid));
  }
  return variants;
}

std::vector<Program> written_out(const Program& program) {
  std::vector<Program> forms;
  for (size_t index = 0; index < program.body.size(); ++index) {
    if (program.body[index].op->inner.empty()) continue;
    for (const bool scales_apart : {false, true}) {
      if (auto valid = builtin::validated(with_parts_apart(program, index, scales_apart)))
        forms.push_back(std::move(*valid));
    }
  }
  return forms;
}

}  // namespace torchrift
