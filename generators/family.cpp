#include "generators/family.h"

#include <fmt/format.h>

#include "generators/finish.h"
#include "generators/mistakes.h"
#include "program/weights.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::generators {

const std::vector<Family>& families() {
  static const std::vector<Family> kFamilies{tensor_family(), alias_family(), module_family(),
                                             fx_family()};
  return kFamilies;
}

const Family& family_named(const std::string& name) {
  std::vector<std::string> known;
  for (const Family& family : families()) {
    if (family.name == name) return family;
    known.push_back(family.name);
  }
  throw UserError(fmt::format("unknown family '{}'; the families are {}", name, join(known, ", ")));
}

Program generate(const Family& family, Rng& rng, const Interest& interest,
                 std::optional<double> kind) {
  while (true) {
    Builder builder(rng, family.name);
    builder.interest = interest;
    builder.kind = kind ? *kind : rng.unit();
    builder.length = family.dress == nullptr ? rng.between(3, 9) : rng.between(2, 8);
    family.begin(builder);
    const int64_t length = builder.length;
    for (int64_t tries = 3 * length; tries > 0 && std::ssize(builder.program().body) < length;
         --tries)
      family.grow(builder);
    std::optional<Program> program = finish(builder);
    if (program && rng.chance(weights::mistakes::kAttempted))
      program = with_a_mistake(*program, rng);
    if (program) return std::move(*program);
  }
}

}  // namespace torchrift::generators
