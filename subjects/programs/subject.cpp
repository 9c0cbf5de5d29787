#include "subjects/programs/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "executors/builtin/fatal.h"
#include "executors/builtin/run.h"
#include "generators/family.h"
#include "generators/mutate.h"
#include "program/edit.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/python/names.h"
#include "program/special_operators.h"
#include "program/text.h"
#include "program/weights.h"
#include "reducer/reduce.h"
#include "reducer/stand_ins.h"
#include "subjects/programs/checks.h"
#include "subjects/programs/essentials.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/features.h"
#include "subjects/programs/passage.h"
#include "subjects/programs/situations.h"
#include "subjects/programs/variants.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr double kLongestWarmUp = 5;
constexpr double kOperatorAppetite = 6;
constexpr double kModuleAppetite = 0.8;
/// After two tries. Some situations are dear, and the plain odds bring them back often enough.
constexpr double kRarityOfATriedSituation = 0.2;
/// A compile costs about as much as this many statements more than it has.
constexpr double kStatementsOfFixedCost = 8;

constexpr std::string_view kSampleProgram = R"(
family tensor
option dynamic
inputs {
  v0: float32[3, 4] = arange() requires_grad
  v1: float32[3] = arange()
}
function {
  v2: float32[3] = sum(v0, dim=1)
  v3: float32[2] = getitem(v1, [1:])
  mul_(v3, 2)
  v4: float32[3] = add(v2, v1)
  return(v4)
}
scenario {
  call()
  backward()
})";

/// Its options and steps are those that import most on first use.
constexpr std::string_view kSampleModel = R"(
family module
option decompositions
option save_and_load
option script
option strict
regions { r0: module()  r1: layer() }
inputs {
  v0: float32[3, 4] = arange()
  v1: float32[2, 4] = arange() requires_grad as parameter in r1
}
function {
  v2: float32[3, 2] = linear(v0, v1) in r1
  return(v2)
}
scenario { call() backward() optimize() resize(3, 5) call() })";

SubjectPtr subject_if(std::optional<Program> program) {
  return program ? subject_of(std::move(*program)) : nullptr;
}

std::optional<Program> up_to_the_last_operands(Program program) {
  if (program.body.size() < 2 || program.is_wrong) return std::nullopt;
  program.results = operands_of(program.body.back());
  std::erase_if(program.results, [&](ValueId id) {
    return program.type_of(id).is_number || program.find_input(id) != nullptr;
  });
  program.body.pop_back();
  remove_dead_code(program);
  return builtin::validated(std::move(program), builtin::RefusedStep::Cut);
}

/// An optimizer, a transform or a compiled backward pass is Python that does plain arithmetic, and
/// a fault of that would show in each of them.
std::optional<Program> arithmetic_within(const Program& program) {
  const bool has_own_code = is_for_target(program) ||
                            program.options.contains("compiled_autograd") ||
                            std::ranges::any_of(dresses_of(program), [](const Dress* dress) {
                              return dress->is_transform || dress->slot == Slot::Statement;
                            });
  if (!has_own_code || program.body.empty()) return std::nullopt;
  return builtin::validated(parse_program(fmt::format(
      R"(family {} inputs {{ v0: {}[2] = arange() }} function {{
        v1: bool = add(v0, 1) v2: bool = sub(v0, 1) v3: bool = mul(v0, 3) v4: bool = div(v0, 2)
        v5: bool = clone(v0) v6: bool = sum(v0) return(v1, v2, v3, v4, v5, v6)
      }} scenario {{ call() }})",
      program.family, name_of(program.body.back().type.dtype))));
}

class ProgramSubject : public Subject {
 public:
  explicit ProgramSubject(Program program) : program_(std::move(program)) {
    if (program_.is_fatal) builtin::distrust(program_);
  }

  [[nodiscard]] std::string family() const override { return program_.family; }
  [[nodiscard]] std::string text() const override { return to_text(program_); }

  [[nodiscard]] bool is_wrong_on_purpose() const override { return program_.is_wrong; }

  /// An older target may lack an operator. That is not the error which a program was spoiled for.
  [[nodiscard]] bool may_raise(const Failure& failure) const override {
    const bool lacks_an_operator =
        failure.type == "AttributeError" && (failure.message.starts_with("module 'torch") ||
                                             failure.message.starts_with("'Tensor' object") ||
                                             failure.message.starts_with("'_OpNamespace'"));
    return program_.is_wrong && !lacks_an_operator;
  }

  [[nodiscard]] std::set<std::string> options() const override { return program_.options; }

  [[nodiscard]] std::vector<std::string> features() const override { return features_of(program_); }

  [[nodiscard]] std::vector<std::string> paths() const override { return paths_of(program_); }

  [[nodiscard]] std::map<std::string, double> situations() const override {
    return situations_of(program_);
  }

  [[nodiscard]] double dearness() const override { return dearness_of(program_); }

  [[nodiscard]] std::string needs() const override {
    if (program_.options.contains("cuda")) return "cuda";
    std::vector<std::string> overloads;
    for (const Statement& statement : program_.body) {
      if (statement.op->is_from_schema) overloads.push_back("torch.ops." + statement.op->name);
    }
    if (has_flex_attention(program_)) overloads.emplace_back(kFlexTemplate);
    return join(overloads, " and ");
  }

  [[nodiscard]] std::set<Part> parts() const override {
    std::set<Part> all;
    for (const Statement& statement : program_.body) all.insert({"operator", statement.op->name});
    for (const Dress* dress : dresses_of(program_)) all.insert({"dress", std::string(dress->name)});
    return all;
  }

  [[nodiscard]] SubjectPtr on_cuda(Rng& rng) const override {
    Program moved = program_;
    moved.options.emplace("cuda");
    moved.options.erase("second_process");  // a fork cannot use CUDA
    if (rng.chance(weights::cuda::kAutotuned)) moved.options.emplace("max_autotune");
    if (rng.chance(weights::cuda::kGraphs)) {
      // The first call warms up, the second records, and only the third replays.
      Program repeated = moved;
      repeated.options.emplace("reduce_overhead");
      repeated.scenario.insert(repeated.scenario.end(), 2, Call{});
      moved = builtin::validated(repeated).value_or(moved);
    }
    return subject_of(moved);
  }

  [[nodiscard]] SubjectPtr mutated(Rng& rng) const override {
    return subject_if(generators::mutate(program_, rng));
  }

  [[nodiscard]] SubjectPtr crossed(const Subject& other, Rng& rng) const override {
    const auto* second = dynamic_cast<const ProgramSubject*>(&other);
    return second == nullptr ? nullptr
                             : subject_if(generators::cross(program_, second->program_, rng));
  }

  [[nodiscard]] bool takes(const Route& route) const override {
    // The graph edits of the family `fx` mean nothing elsewhere.
    return route.runs_programs() && (program_.family != "fx" || route.name == "fx");
  }

  [[nodiscard]] std::unique_ptr<Examination> examination(Worker& worker) const override {
    return std::make_unique<ProgramExamination>(worker, program_);
  }

  [[nodiscard]] std::string warm_up_module(const Route& route) const override {
    if (route.nominal_seconds > kLongestWarmUp) return "";
    const Passage passage(program_, route);
    return passage.adapted.program ? python::worker_module(passage.program(), passage.compilation())
                                   : "";
  }

  [[nodiscard]] SubjectPtr narrowed(const Verdict& verdict) const override {
    for (const python::Watched& result : python::watched_results(program_)) {
      if (program_.results.size() < 2 || result.expression != verdict.evidence.name) continue;
      Program part = program_;
      part.results = {result.value};
      remove_dead_code(part);
      return subject_if(builtin::validated(std::move(part)));
    }
    return nullptr;
  }

  [[nodiscard]] reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const override {
    return reduce_as<ProgramSubject>(program_, reducer::reduce, goal);
  }

  [[nodiscard]] Essentials essentials() const override { return essentials_of(program_); }
  [[nodiscard]] std::vector<std::string> circumstances() const override {
    return notable_dtypes(program_);
  }

  [[nodiscard]] Facets facets(const Essentials& essentials) const override {
    return facets_of(program_, essentials);
  }

  [[nodiscard]] std::vector<SubjectPtr> variants(const Essentials& essentials,
                                                 bool are_cheap) const override {
    std::vector<SubjectPtr> all;
    for (Program& variant : variants_of(program_, essentials.operators, are_cheap))
      all.push_back(subject_of(std::move(variant)));
    return all;
  }

  [[nodiscard]] std::vector<SubjectPtr> written_out() const override {
    std::vector<SubjectPtr> all;
    for (Program& form : torchrift::written_out(program_))
      all.push_back(subject_of(std::move(form)));
    return all;
  }

  /// A wrong forward pass that its data hides, as zeros hide a factor, shows only in a gradient. A
  /// wrong divisor or index shows as the error of the statement that takes it, and a wrong count
  /// as its shape.
  [[nodiscard]] SubjectPtr undisguised(Kind kind) const override {
    if (kind == Kind::Value || kind == Kind::Mutation ||
        (kind == Kind::Gradient && program_.options.contains("compiled_autograd")))
      return subject_if(arithmetic_within(program_));
    if (kind == Kind::Exception || (kind == Kind::Shape && reads_data(program_)))
      return subject_if(up_to_the_last_operands(program_));
    if (kind != Kind::Gradient) return nullptr;
    Program other = program_;
    int64_t seed = 0;
    for (Input& input : other.inputs) {
      if (!input.requires_grad) continue;
      input.fill = Fill::Normal;
      input.arguments = {++seed};
    }
    return subject_if(builtin::validated(std::move(other)));
  }

  [[nodiscard]] bool has_a_relative_of(const Essentials& essentials) const override {
    return std::ranges::any_of(program_.body, [&](const Statement& statement) {
      const Operator* relative = reducer::plainer_relative(*statement.op);
      return relative != nullptr &&
             std::ranges::any_of(essentials.operators, [&](const std::string& token) {
               return token.substr(0, token.find('(')) == relative->name;
             });
    });
  }

  [[nodiscard]] bool lies_in(const Essentials& essentials) const override {
    return torchrift::lies_in(program_, essentials);
  }

  [[nodiscard]] SubjectPtr without(const Essentials& essentials) const override {
    return subject_if(without_essentials(program_, essentials));
  }

  [[nodiscard]] std::string reproducer(const Route& route, const Verdict& verdict) const override {
    return reproducer_for(program_, route, verdict);
  }

  [[nodiscard]] std::optional<std::string> self_checking_script(const Route& route) const override {
    return self_checking_script_for(program_, route);
  }

 private:
  Program program_;
};

SubjectPtr generate_toward(const generators::Family& family, Rng& rng, const Rarity& rarity,
                           double kind) {
  const auto interest = [&](const Program& program, const Statement& statement) {
    if (statement.arguments.empty()) return rarity(statement.op->name);
    // Squared, so that a few paths that were taken once weigh less than one that never was.
    double total = kWeightOfKernels * rarity(kernel_of(program, statement));
    for (const std::string& path : paths_of(program, statement)) total += std::pow(rarity(path), 2);
    return total;
  };
  // Its operators have no say here, so that common ones stay common.
  const auto promise = [&](const Program& program) {
    double total = 0;
    for (const auto& [name, weight] : situations_of(program))
      total += weight * std::max(rarity(name) - kRarityOfATriedSituation, 0.0);
    return total / dearness_of(program) /
           (kStatementsOfFixedCost + static_cast<double>(program.body.size()));
  };
  Program best = generators::generate(family, rng, interest, kind);
  double most = promise(best);
  for (int rivals = family.rivals(kind); rivals > 0; --rivals) {
    Program rival = generators::generate(family, rng, interest, kind);
    if (const double own = promise(rival); own > most)
      std::tie(best, most) = std::pair(std::move(rival), own);
  }
  return subject_of(std::move(best));
}

}  // namespace

std::vector<Family> program_families() {
  std::vector<Family> all;
  for (const generators::Family& family : generators::families()) {
    all.push_back(
        {.name = family.name,
         .generate = [&family](Rng& rng) { return subject_of(generators::generate(family, rng)); },
         .generate_toward = std::bind_front(generate_toward, std::cref(family)),
         .parse = [](std::string_view text) { return subject_of(parse_program(text)); },
         .sample =
             [&family] {
               Program sample =
                   parse_program(family.dress == nullptr ? kSampleProgram : kSampleModel);
               sample.family = family.name;
               return subject_of(sample);
             },
         .weight = family.weight,
         .time_share = family.time_share,
         .candidates = 2,
         .codegen_appetite = family.dress == nullptr ? kOperatorAppetite : kModuleAppetite});
  }
  return all;
}

SubjectPtr subject_of(Program program) {
  return std::make_shared<ProgramSubject>(std::move(program));
}

Program sample_program() { return parse_program(kSampleProgram); }

}  // namespace torchrift
