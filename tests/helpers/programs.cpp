#include "tests/helpers/programs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "executors/builtin/fatal.h"
#include "executors/builtin/run.h"
#include "generators/family.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/text.h"

namespace torchrift::test {
namespace {

/// A campaign learns what kills LibTorch from the death of a job. Any test that generates may meet
/// it.
class KnownCrashes : public ::testing::Environment {
 public:
  void SetUp() override { builtin::distrust({.body = {{.op = find_operator("index_reduce")}}}); }
};

// GoogleTest owns it, and has no other way to register one without a main().
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
[[maybe_unused]] const auto* const kKnownCrashes =
    ::testing::AddGlobalTestEnvironment(new KnownCrashes);

}  // namespace

Program parsed(const std::string& inputs, const std::string& function, const std::string& scenario,
               const std::string& setup) {
  return parse_program(fmt::format(
      "family tensor inputs {{ {} }} setup {{ {} }} function {{ {} }} scenario {{ {} }}", inputs,
      setup, function, scenario));
}

Program valid(const std::string& inputs, const std::string& function, const std::string& scenario,
              const std::string& setup) {
  const Program program = parsed(inputs, function, scenario, setup);
  if (const auto refusal = builtin::run(program).refusal)
    throw std::invalid_argument(refusal->reason);
  return builtin::validated(program).value();
}

Program dressed(const std::string& text) {
  const Program written = parse_program("family module " + text);
  Program program = builtin::validated(written).value();
  if (dresses_of(program) != dresses_of(written)) throw std::invalid_argument("a dress came off");
  return program;
}

std::vector<Program> generated(size_t count, uint64_t seed) {
  const std::vector<generators::Family>& families = generators::families();
  std::vector<Program> programs;
  for (Rng rng(seed); programs.size() < count;)
    programs.push_back(generators::generate(families[programs.size() % families.size()], rng));
  return programs;
}

}  // namespace torchrift::test
