#include "generators/options.h"

#include <algorithm>
#include <array>

#include "generators/habits.h"
#include "program/edit.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/options.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

namespace odds = weights::programs;

constexpr const char* kDeduplicates = "dynamo.use_graph_deduplication.on";

bool has_constant_weights(const Program& program) {
  return std::ranges::count(program.inputs, "parameter", &Input::access) > 0 &&
         !may_change_state(program);
}

/// Inductor has templates for batches of products, and for those with constant weights.
bool may_fit_a_template(const Program& program) {
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    const std::string& name = statement.op->name;
    const bool is_batched = name == "bmm" || (name == "matmul" && statement.type.rank() > 2);
    const bool is_frozen =
        name == "linear" && is_module(program) && program.options.contains("freezing");
    return is_float(statement.type.dtype) && (is_batched || is_frozen);
  });
}

bool splits(const Program& program) {
  return std::ranges::any_of(program.body, [](const Statement& statement) {
    const std::string& name = statement.op->name;
    return name == "chunk" || name == "unbind" || name.starts_with("split");
  });
}

/// Two statements in a row with one operator and one type, of which neither takes the other.
bool has_siblings(const Program& program) {
  const auto are_siblings = [](const Statement& first, const Statement& second) {
    return first.op == second.op && first.type == second.type && first.op->elements == 0 &&
           !first.writes() && std::ranges::count(operands_of(second), first.result) == 0;
  };
  return std::ranges::adjacent_find(program.body, are_siblings) != program.body.end();
}

bool repeats_a_region(const Program& program) {
  return std::ranges::count(habits().switches, kDeduplicates) > 0 &&
         std::ranges::any_of(dresses_of(program), [](const Dress* dress) {
           return dress->meaning == Meaning::Twice || dress->name == "hop_while_loop";
         });
}

enum class Gradients : uint8_t { Any, With, Without };

/// An option's further chance in a program that gives it work.
struct Occasion {
  const char* option;
  double chance;
  bool (*fits)(const Program&);
  Gradients gradients = Gradients::Any;
};

constexpr auto kOccasions = std::to_array<Occasion>({
    {"capture_data", odds::kCapturesData, reads_data},
    {"compiled_autograd", odds::kCompilesAutograd, [](const Program&) { return true; },
     Gradients::With},
    {"named_batch", odds::kNamesItsBatch,
     [](const Program& program) { return program.options.contains("dynamic"); }},
    {"freezing", odds::kFreezes, has_constant_weights, Gradients::Without},
    {"product_templates", odds::kUsesTemplates, may_fit_a_template, Gradients::Without},
    {"split_cat_passes", odds::kTurnsOnAPass, splits},
    {"view_passes", odds::kTurnsOnAPass, splits},
    {"aten_split_cat_passes", odds::kTurnsOnAPass, splits},
    {"batch_fusions", odds::kTurnsOnAPass, has_siblings},
    {"aten_batch_fusions", odds::kTurnsOnAPass, has_siblings},
    {kDeduplicates, odds::kTurnsOnAPass, repeats_a_region},
    // These move or copy nodes by their data alone, so they are right only without writes.
    {"folded", odds::kTakesAnFxPass, is_pure},
    {"partitioned", odds::kTakesAnFxPass, is_pure},
    {"rewritten", odds::kTakesAnFxPass, is_pure},
});

}  // namespace

void draw_options(Program& program, bool has_gradients, Rng& rng) {
  for (const Option& option : kOptions) {
    if (rng.chance(option.chance)) program.options.emplace(option.name);
  }
  const Gradients misfit = has_gradients ? Gradients::Without : Gradients::With;
  for (const Occasion& occasion : kOccasions) {
    if (occasion.gradients != misfit && occasion.fits(program) && rng.chance(occasion.chance))
      program.options.emplace(occasion.option);
  }
  if (!habits().switches.empty() && rng.chance(odds::kTurnsASwitch))
    program.options.insert(rng.pick(habits().switches));
  if (habits().checks_kernels && !program.options.contains("stock_toolchain") &&
      rng.chance(odds::kChecksKernels))
    program.options.emplace("checked_kernels");
}

void fit_scenario(Program& program) {
  // Under this stance the first call compiles nothing, nor does the first after a restart.
  if (program.has_step(Change::What::Restart)) program.options.erase("eager_first");
  if (program.options.contains("eager_first"))
    program.scenario.insert(program.scenario.begin(), Call{});
}

}  // namespace torchrift::generators
