#pragma once

#include <optional>

#include "corpus/records.h"
#include "program/language/program.h"

/// What a program of the family `python` is made of, as findings and feedback count it.
namespace torchrift::language {

/// Its operators are the rules that are not plain.
Essentials essentials_of(const Program& program);
/// The code and the origins that a title mentions.
std::vector<std::string> circumstances_of(const Program& program);
std::optional<Program> without_essentials(const Program& program, const Essentials& essentials);

/// The choices of these rules, and the types and origins of their operands.
Facets facets_of(const Program& program, const Essentials& essentials);
bool lies_in(const Program& program, const Essentials& essentials);
/// Each differs in one facet.
std::vector<Program> variants_of(const Program& program, const Essentials& essentials);

std::vector<std::string> features_of(const Program& program);
/// Those of a node's rule and choices.
std::vector<std::string> features_of_head(const Node& node);
/// What stands around each graph break that it has on purpose.
std::vector<std::string> features_of_breaks(const Program& program);
/// Of its rules and its variables' first values, without the statements within it.
std::vector<std::string> features_of_statement(const Program& program, const Node& statement);
bool breaks_on_purpose(const Node& statement);

}  // namespace torchrift::language
