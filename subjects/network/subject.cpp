#include "subjects/network/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "generators/network/networks.h"
#include "program/network/library.h"
#include "reducer/network/reduce.h"
#include "subjects/network/examination.h"
#include "subjects/programs/checks.h"

namespace torchrift::network {
namespace {

/// People ship what Inductor makes.
constexpr double kCodegenAppetite = 4;

/// What the model is made of, as a finding names it.
std::vector<std::string> parts_of(const Source& source) {
  if (!source.file.empty())
    return {std::filesystem::path(source.file).filename().string() + ":" + source.function};
  if (!source.architecture.empty()) return {source.architecture};
  const std::set<std::string> distinct(source.blocks.begin(), source.blocks.end());
  return {distinct.begin(), distinct.end()};
}

/// By the first dim that follows it, such as `input_ids[1]`.
std::string name_of_axis(const Interface& interface, size_t axis) {
  for (const Input& input : interface.inputs) {
    const auto dim = std::ranges::find(input.axes, axis);
    if (dim != input.axes.end())
      return fmt::format("size of {} in dim {}", input.name, dim - input.axes.begin());
  }
  return "size";
}

class NetworkSubject : public Subject {
 public:
  explicit NetworkSubject(Network network) : network_(std::move(network)) {}

  [[nodiscard]] std::string family() const override { return kFamily; }
  [[nodiscard]] std::string text() const override { return to_text(network_); }
  [[nodiscard]] std::set<std::string> options() const override { return network_.options; }
  [[nodiscard]] std::string needs() const override {
    return network_.source.architecture.empty() ? "" : kLibrary;
  }
  [[nodiscard]] bool is_wanted() const override {
    return identity_of(network_.source) == identity_drawn();
  }
  /// Sizes and manners that are each accepted may not be together. Every route then skips it.
  [[nodiscard]] bool may_raise(const Failure&) const override { return true; }

  /// A size that one submodule has taken says little of the model.
  [[nodiscard]] std::set<Part> conditions() const override {
    if (!network_.submodule.empty()) return {{"compiled", "one submodule"}};
    std::set<Part> all = uses();
    // So does one in half precision, whose rounding can cover a large error.
    if (network_.is_half())
      std::erase_if(all, [](const Part& part) { return part.kind.starts_with("size"); });
    return all;
  }

  [[nodiscard]] std::set<Part> uses() const {
    std::set<Part> all{
        {"compiled", network_.submodule.empty() ? "the whole model" : "one submodule"},
        {"calls in a row", std::to_string(network_.calls.size())}};
    for (const Manner& manner : kManners) {
      if (network_.has(std::string(manner.name))) all.insert({"use", std::string(manner.words)});
    }
    for (const Call& call : network_.calls) {
      if (!call.manners.contains("train")) all.insert({"use", "eval"});
      // An empty input says nothing of its other sizes.
      const bool is_empty = std::ranges::count(call.sizes, 0) > 0;
      for (size_t axis = 0; network_.is_users() && axis < call.sizes.size(); ++axis) {
        if (!is_empty || call.sizes[axis] == 0)
          all.insert({name_of_axis(network_.interface, axis), std::to_string(call.sizes[axis])});
      }
    }
    if (network_.options.contains("dynamic")) all.insert({"compiled", "with dynamic=True"});
    for (const std::string& name : parts_of(network_.source)) all.insert({"model", name});
    return all;
  }

  [[nodiscard]] std::vector<std::string> features() const override {
    std::vector<std::string> all;
    for (const std::string& part : parts_of(network_.source)) {
      all.push_back(
          fmt::format("model {} {} {}", part, network_.source.attention, network_.submodule));
      for (const auto& [topic, name] : uses())
        all.push_back(fmt::format("model {} {} {}", part, topic, name));
    }
    return all;
  }

  /// Or the most novel program would always be the longest.
  [[nodiscard]] double dearness() const override {
    return std::sqrt(static_cast<double>(network_.calls.size() * parts_of(network_.source).size()));
  }

  [[nodiscard]] SubjectPtr mutated(Rng& rng) const override {
    std::optional<Network> mutant = mutate(network_, rng);
    return mutant ? subject_of(std::move(*mutant)) : nullptr;
  }
  [[nodiscard]] SubjectPtr crossed(const Subject&, Rng&) const override { return nullptr; }

  [[nodiscard]] bool takes(const Route& route) const override {
    return route.runs_programs() && stage_of(route) != nullptr;
  }

  /// A whole model takes a minute in Triton's interpreter, and few can be traced.
  [[nodiscard]] int64_t period_factor(const Route& route) const override {
    if (route.name == "triton") return 8;
    return route.terms({}).records_one_run ? 4 : 1;
  }

  [[nodiscard]] std::unique_ptr<Examination> examination(Worker& worker) const override {
    return std::make_unique<NetworkExamination>(worker, network_);
  }
  [[nodiscard]] std::string warm_up_module(const Route&) const override { return ""; }

  [[nodiscard]] reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const override {
    return reduce_as<NetworkSubject>(network_, network::reduce, goal);
  }

  [[nodiscard]] Essentials essentials() const override {
    std::set<Trait> traits;
    for (const std::string& option : network_.options) traits.insert(Trait::option(option));
    for (const Manner& manner : kManners) {
      if (network_.has(std::string(manner.name))) traits.insert(Trait::option(manner.name));
    }
    if (network_.calls.size() > 1) traits.insert(Trait::SecondCall);
    return {parts_of(network_.source), {traits.begin(), traits.end()}};
  }

  [[nodiscard]] std::vector<std::string> circumstances() const override {
    std::vector<std::string> words;
    for (size_t axis = 0; axis < network_.interface.axes.size(); ++axis) {
      std::vector<int64_t> sizes;
      sizes.reserve(network_.calls.size());
      for (const Call& call : network_.calls) sizes.push_back(call.sizes[axis]);
      if (std::ranges::count(sizes, network_.interface.axes[axis][0]) < std::ssize(sizes))
        words.push_back(fmt::format("{} = {}", name_of_axis(network_.interface, axis),
                                    fmt::join(sizes, " then ")));
    }
    return words;
  }

  /// Only blocks can be taken out. A use that fails in one layer must still be tried on the others.
  [[nodiscard]] SubjectPtr without(const Essentials& essentials) const override {
    Network rest = network_;
    const size_t dropped = std::erase_if(rest.source.blocks, [&](const std::string& name) {
      return std::ranges::count(essentials.operators, name) > 0;
    });
    return dropped == 0 || rest.source.blocks.empty() ? nullptr
                                                      : subject_of(tidied(std::move(rest)));
  }

  [[nodiscard]] std::string reproducer(const Route& route, const Verdict& verdict) const override {
    const Passage passage(network_, route);
    python::Check check = check_for(verdict);
    check.any_exception = !passage.terms.keeps_exception_types;
    return network::reproducer(passage.network, passage.harness, passage.compilation, check,
                               verdict.evidence.name.ends_with(".grad"));
  }

  [[nodiscard]] std::optional<std::string> self_checking_script(const Route&) const override {
    return std::nullopt;
  }

 private:
  Network network_;
};

}  // namespace

Family family() {
  return {
      .name = kFamily,
      .generate = [](Rng& rng) { return subject_of(generate(rng, rng.unit())); },
      .generate_toward = [](Rng& rng, const Rarity&,
                            double kind) { return subject_of(generate(rng, kind)); },
      .parse = [](std::string_view text) { return subject_of(parse_network(text)); },
      .sample =
          [] { return subject_of(tidied({.source = {.blocks = {"LayerNorm"}}, .calls = {{}}})); },
      .candidates = 8,
      .codegen_appetite = kCodegenAppetite,
      .is_of_scripts = true};
}

SubjectPtr subject_of(Network network) {
  return std::make_shared<NetworkSubject>(std::move(network));
}

}  // namespace torchrift::network
