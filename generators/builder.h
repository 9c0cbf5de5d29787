#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "executors/builtin/machine.h"
#include "generators/family.h"
#include "generators/policy.h"
#include "program/program.h"

namespace torchrift::generators {

/// Grows a program, and runs each statement as it is added. What is kept is therefore valid, has a
/// specified result, and has known values.
class Builder {
 public:
  enum class Place : uint8_t { Setup, Body };

  /// New ids start at `first_id`, so that statements of another program can be added as they are.
  Builder(Rng& rng, std::string family, ValueId first_id = {});

  ValueId new_id() { return {next_id_++}; }
  ValueId add_input(const Input& input);
  /// A new input, with a new id, that `pick` never returns.
  ValueId add_private(Input input);
  /// The flag of `train` and `eval`.
  ValueId training_flag();
  /// A new tensor of this type for the function to take; now and then a strided view.
  ValueId new_argument(const Type& type);
  /// The same, of a type that the policy draws.
  ValueId any_argument();
  /// Of a category that the policy draws. May be null.
  [[nodiscard]] const Operator* draw_by_policy(Form form) const;

  /// False, and nothing is added, when it is refused or its result is unwanted. Unless it keeps
  /// its region, it joins that of the statement before.
  bool add(Statement statement, Place place = Place::Body, bool keeps_region = false);
  /// Draws arguments for an operator until they work, a few times. The subject is an earlier
  /// value or a new argument, unless given. Returns the result, or the tensor written to.
  std::optional<ValueId> add_drawn(const Operator& op, Form form,
                                   std::optional<ValueId> subject = std::nullopt,
                                   Place place = Place::Body,
                                   std::optional<ValueId> result = std::nullopt);

  /// Forgets the body from this position on. Nothing there may have written.
  void take_back(size_t position);

  /// Lets `attempt` add statements a few times over, and keeps those of most interest, which it
  /// returns. Nothing there may write.
  double add_best_of(int attempts, const std::function<void()>& attempt);

  /// A tensor that passes the filter, more often a recent one.
  std::optional<ValueId> pick(const std::function<bool(ValueId, const Type&)>& filter);
  [[nodiscard]] bool is_defined(ValueId id) const;

  [[nodiscard]] Rng& rng() const { return rng_; }
  void compute_numbers() { policy_.computes_numbers = true; }
  /// It is there for its operators, so it gets nothing that makes a compile dearer or may stop one.
  void keep_plain() {
    policy_.keep_plain();
    is_plain_ = true;
  }
  [[nodiscard]] bool is_plain() const { return is_plain_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const builtin::Machine& machine() const { return machine_; }
  [[nodiscard]] const Program& program() const { return program_; }
  /// The first program that was fatal, with a statement that was refused for it.
  [[nodiscard]] const std::optional<Program>& fatal() const { return fatal_; }
  void set_regions(std::vector<Region> regions) { program_.regions = std::move(regions); }

  /// While set, each further operand of a statement is a new input of its own, as a layer's are.
  bool draws_weights = false;
  /// For a result. A program that is given a large input raises it.
  int64_t most_elements = kMostElements;
  /// May be null.
  Interest interest;
  /// From 0 to 1: which of its kinds of program the family begins.
  double kind = 0;
  /// It grows until it has so many statements.
  int64_t length = 0;
  /// Whether it also returns the results that later statements use.
  bool returns_all = false;
  /// Its scenario compiles near twins against one cache.
  bool has_twins = false;

 private:
  bool runs(const Statement& statement);
  [[nodiscard]] bool suits_its_operands(const Statement& statement) const;
  ValueId draw_subject(const Operator& op);
  bool direct_output(Statement& statement);

  Rng& rng_;
  Policy policy_;
  builtin::Machine machine_;
  Program program_;
  std::optional<Program> fatal_;
  /// The tensors that later statements may use.
  std::vector<ValueId> pool_;
  int next_id_;
  bool holds_extremes_ = false;
  bool is_plain_ = false;
};

}  // namespace torchrift::generators
