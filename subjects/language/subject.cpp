#include "subjects/language/subject.h"

#include <algorithm>

#include "generators/language/programs.h"
#include "program/language/text.h"
#include "reducer/language/reduce.h"
#include "subjects/language/essentials.h"
#include "subjects/language/examination.h"
#include "subjects/programs/checks.h"

namespace torchrift::language {
namespace {

/// The later stages see only the graph, which is small here.
constexpr int64_t kFactorBeyondDynamo = 200;
constexpr double kCodegenAppetite = 0.03;
/// A graph break has no features of its own, so it counts as a rule that was tried twice.
constexpr double kInterestOfABreak = 0.2;
/// Divides the interest of a dear rule, so that it does not crowd out the cheap ones.
constexpr double kDearness = 2;

/// It breaks the graph and calls twice, since both import much on first use.
constexpr std::string_view kSampleProgram = R"(family python
{"options": [],
 "variables": [{"name": "n", "origin": "argument", "first": ["integer", 0], "returned": true}],
 "body": ["block", ["flow into a tensor", 0, 0, ["x"], ["n"]], ["graph break"],
          ["keep", ["v"], ["sum", 0, ["iterator literal", 0]]]],
 "changes": [["block", ["assignment", 0, ["n"], ["integer", 3]]]]}
)";

constexpr std::string_view kNumpyIfPresent = R"(
try:
    import torch._numpy
except ImportError:
    pass
)";

SubjectPtr subject_if(std::optional<Program> program) {
  return program ? subject_of(std::move(*program)) : nullptr;
}

class LanguageSubject : public Subject {
 public:
  explicit LanguageSubject(Program program) : program_(std::move(program)) {}

  [[nodiscard]] std::string family() const override { return "python"; }
  [[nodiscard]] std::string text() const override { return to_text(program_); }
  [[nodiscard]] std::string needs() const override { return needs_of(program_); }
  [[nodiscard]] std::set<std::string> options() const override { return program_.options; }
  [[nodiscard]] std::vector<std::string> features() const override { return features_of(program_); }

  /// Only a fault of a template would give one of these.
  [[nodiscard]] bool may_raise(const Failure& failure) const override {
    return std::ranges::count(failure.caught_as, "SyntaxError") == 0 &&
           std::ranges::count(failure.caught_as, "ImportError") == 0 &&
           !failure.message.ends_with("is not defined");
  }

  [[nodiscard]] SubjectPtr mutated(Rng& rng) const override {
    return subject_if(mutate(program_, rng));
  }

  [[nodiscard]] SubjectPtr crossed(const Subject& other, Rng& rng) const override {
    const auto* second = dynamic_cast<const LanguageSubject*>(&other);
    return second == nullptr ? nullptr : subject_if(cross(program_, second->program_, rng));
  }

  [[nodiscard]] bool takes(const Route& route) const override {
    return route.name == "dynamo" || route.name == "aot" || route.name == "inductor" ||
           route.name == "export" || route.name.starts_with(kBackendPrefix);
  }

  [[nodiscard]] int64_t period_factor(const Route& route) const override {
    return route.name == "dynamo" ? 1 : kFactorBeyondDynamo;
  }

  [[nodiscard]] std::unique_ptr<Examination> examination(Worker& worker) const override {
    return std::make_unique<LanguageExamination>(worker, program_);
  }

  [[nodiscard]] std::string warm_up_module(const Route& route) const override {
    const Passage passage(program_, route);
    return text_of(worker_module(passage.program, passage.harness, passage.compilation)) +
           std::string(kNumpyIfPresent);
  }

  [[nodiscard]] std::optional<Pairing> restated(const Route& route) const override {
    const Passage passage(program_, route);
    if (passage.program == program_) return std::nullopt;
    return Pairing{subject_of(passage.program), &route};
  }

  [[nodiscard]] reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const override {
    return reduce_as<LanguageSubject>(program_, language::reduce, goal);
  }

  [[nodiscard]] Essentials essentials() const override { return essentials_of(program_); }
  [[nodiscard]] std::vector<std::string> circumstances() const override {
    return circumstances_of(program_);
  }

  [[nodiscard]] Facets facets(const Essentials& essentials) const override {
    return facets_of(program_, essentials);
  }

  [[nodiscard]] std::vector<SubjectPtr> variants(const Essentials& essentials,
                                                 bool /*are_cheap*/) const override {
    std::vector<SubjectPtr> all;
    for (Program& variant : variants_of(program_, essentials))
      all.push_back(subject_of(std::move(variant)));
    return all;
  }

  /// A `try` makes a wrong value of a wrong exception, and an exception that eager raises at a
  /// later call makes another type of one that only the route raises.
  [[nodiscard]] SubjectPtr undisguised(Kind kind) const override {
    if (kind == Kind::ExceptionType && !program_.changes.empty()) {
      Program shorter = program_;
      shorter.changes.pop_back();
      return subject_if(validated(std::move(shorter)));
    }
    if (kind != Kind::Value) return nullptr;
    return subject_if(without_essentials(program_, {.operators = {"try"}}));
  }

  [[nodiscard]] bool has_a_relative_of(const Essentials& essentials) const override {
    return std::ranges::any_of(program_.variables, [&](const Variable& variable) {
      const Rule* change = plainest_change_of(variable.rule->type);
      return change != nullptr && std::ranges::count(essentials.operators, change->name) > 0;
    });
  }

  [[nodiscard]] bool lies_in(const Essentials& essentials) const override {
    return language::lies_in(program_, essentials);
  }

  [[nodiscard]] SubjectPtr without(const Essentials& essentials) const override {
    return subject_if(without_essentials(program_, essentials));
  }

  [[nodiscard]] std::string reproducer(const Route& route, const Verdict& verdict) const override {
    const Passage passage(program_, route);
    python::Check check = check_for(verdict);
    check.any_exception = !passage.terms.keeps_exception_types;
    return language::reproducer(passage.program, passage.harness, passage.compilation, check);
  }

  [[nodiscard]] std::optional<std::string> self_checking_script(const Route& route) const override {
    const Passage passage(program_, route);
    return language::self_checking_script(passage.program, passage.harness, passage.compilation,
                                          limit_texts(passage.terms.demands));
  }

 private:
  Program program_;
};

SubjectPtr generate_toward(Rng& rng, const Rarity& rarity, double /*kind*/) {
  return subject_of(generate(rng, [&](const Node& node) {
    if (node.rule->is(kBreaksGraph)) return kInterestOfABreak;
    const std::vector<std::string> features = features_of_head(node);
    double total = 0;
    for (const std::string& feature : features) total += rarity(feature);
    return total / static_cast<double>(features.size()) / (node.rule->is(kIsDear) ? kDearness : 1);
  }));
}

}  // namespace

Family family() {
  return {.name = "python",
          .generate = [](Rng& rng) { return subject_of(generate(rng)); },
          .generate_toward = generate_toward,
          .parse = [](std::string_view text) { return subject_of(parse_program(text)); },
          .sample = [] { return subject_of(parse_program(kSampleProgram)); },
          .time_share = 2.3,
          .candidates = 1,
          .codegen_appetite = kCodegenAppetite};
}

SubjectPtr subject_of(Program program) {
  return std::make_shared<LanguageSubject>(std::move(program));
}

}  // namespace torchrift::language
