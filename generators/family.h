#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "program/program.h"
#include "support/rng.h"

namespace torchrift::generators {

class Builder;

/// In about how many respects a statement of the program is unlike all that were tried before.
/// Without arguments it stands for its operator, and has up to 1.
using Interest = std::function<double(const Program& program, const Statement& statement)>;

/// A kind of program.
struct Family {
  std::string name;
  /// Adds what comes before the first statement.
  void (*begin)(Builder& builder);
  /// Tries to add a statement or a few. Mutation also calls it, in the middle of a program.
  void (*grow)(Builder& builder);
  /// Dresses a valid program, and keeps it valid. Null for a family of plain functions.
  void (*dress)(Program& program, Rng& rng) = nullptr;
  /// As in subjects/families.h.
  double weight = 1;
  double time_share = 1;
  /// How many more programs of a kind are worth drawing for a situation that is still untried.
  int (*rivals)(double kind) = [](double) { return 5; };
};

Family alias_family();
Family fx_family();
Family module_family();
Family tensor_family();

const std::vector<Family>& families();
/// Throws UserError, listing the families, for an unknown name.
const Family& family_named(const std::string& name);

/// A valid program. The same state of `rng`, and the same interest, give the same one. For `kind`,
/// see `Builder`; by default it is drawn.
Program generate(const Family& family, Rng& rng, const Interest& interest = nullptr,
                 std::optional<double> kind = std::nullopt);

}  // namespace torchrift::generators
