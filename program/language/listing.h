#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/language/program.h"
#include "program/python/fill.h"

namespace torchrift::language {

struct Line {
  std::string text;
  /// The statement of the body that it belongs to, if any.
  const Node* statement = nullptr;
};

using Listing = std::vector<Line>;

void append(Listing& listing, const Listing& more, int indents = 0);
void append(Listing& listing, const python::Lines& more, int indents = 0);
std::string text_of(const Listing& listing);

/// A program's parts as Python. The program must outlive it.
class Lister {
 public:
  explicit Lister(const Program& program);

  [[nodiscard]] bool has(Origin origin) const;
  /// `f`, or the module's class.
  [[nodiscard]] Listing function(bool is_module) const;
  /// As the caller spells them.
  [[nodiscard]] std::string expression(const Node& node) const;
  [[nodiscard]] Listing statements(const Node& block) const;
  [[nodiscard]] std::string name(const Variable& variable) const;

  /// Each class or function that the rules need.
  [[nodiscard]] const python::Lines& definitions() const { return definitions_; }

 private:
  class Writer;

  void define(const Node& node);

  const Program& program_;
  python::Lines definitions_;
  /// By a rule's definitions, what stands for their `@`.
  std::map<std::string, std::string> suffixes_;
};

/// Those that this Python names.
std::set<std::string> modules_in(std::string_view source);

}  // namespace torchrift::language
