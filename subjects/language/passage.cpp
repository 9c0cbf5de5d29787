#include "subjects/language/passage.h"

namespace torchrift::language {
namespace {

/// Export takes tensors, gives tensors and constants, and keeps no side effect. Only its strict
/// form goes through Dynamo.
Program for_export(Program program) {
  program.options = {"strict"};
  program.changes.clear();
  for (Variable& variable : program.variables) {
    const Type type = variable.rule->type;
    variable.origin = Origin::Local;
    variable.is_returned &= type == Type::Int || type == Type::Bool || type == Type::Str;
  }
  return validated(std::move(program)).value();
}

}  // namespace

Passage::Passage(const Program& original, const Route& route)
    : program(route.terms(original.options).follows_state ? original : for_export(original)),
      terms(route.terms(program.options)),
      harness(harness_of(program, terms.needs_module)),
      compilation(route.spell(harness)) {}

}  // namespace torchrift::language
