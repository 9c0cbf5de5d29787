#include "subjects/families.h"

#include <fmt/format.h>

#include <sstream>

#include "program/text.h"
#include "subjects/flow/subject.h"
#include "subjects/language/subject.h"
#include "subjects/network/subject.h"
#include "subjects/programs/subject.h"
#include "subjects/pyro/subject.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {

const std::vector<Family>& families() {
  static const std::vector<Family> kFamilies = [] {
    std::vector<Family> all = program_families();
    all.push_back(flow::family());
    all.push_back(pyro::family());
    all.push_back(language::family());
    all.push_back(network::family());
    return all;
  }();
  return kFamilies;
}

std::vector<std::string> usual_families() {
  std::vector<std::string> names;
  for (const Family& family : families()) {
    if (!family.is_of_scripts) names.push_back(family.name);
  }
  return names;
}

const Family& family_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Family& family : families()) {
    if (family.name == name) return family;
    known.push_back(family.name);
  }
  throw UserError(fmt::format("unknown family '{}'; the families are {}", name, join(known, ", ")));
}

SubjectPtr parse_subject(std::string_view text) {
  std::string keyword;
  std::string name;
  std::istringstream(std::string(text)) >> keyword >> name;
  if (keyword == "version")
    throw ParseError(fmt::format("line 1: its text has version {}, and this torchrift reads only 1",
                                 shorten(name, 20)));
  for (const Family& family : families()) {
    if (family.name == name) return family.parse(text);
  }
  throw ParseError("line 1: expected a known family");
}

}  // namespace torchrift
