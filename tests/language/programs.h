#pragma once

#include <fmt/format.h>

#include <string>

#include "program/language/text.h"

namespace torchrift::test {

inline std::string variable(const std::string& name, const std::string& origin,
                            const std::string& first, bool is_returned = false) {
  return fmt::format(R"({{"name": "{}", "origin": "{}", "first": {}, "returned": {}}})", name,
                     origin, first, is_returned);
}

/// From the parts of the text form, each without its outer brackets.
inline language::Program python_program(const std::string& variables, const std::string& body,
                                        const std::string& changes = "") {
  return language::parse_program(
      fmt::format("family python\n"
                  R"({{"options": [], "variables": [{}], "body": ["block", {}], "changes": [{}]}})",
                  variables, body, changes));
}

}  // namespace torchrift::test
