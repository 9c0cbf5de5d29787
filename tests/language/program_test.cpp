#include <gmock/gmock.h>

#include <algorithm>

#include "generators/language/programs.h"
#include "program/language/scripts.h"
#include "program/text.h"
#include "reducer/language/reduce.h"
#include "subjects/language/essentials.h"
#include "tests/language/programs.h"

namespace torchrift::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

bool uses(const language::Program& program, const std::string& rule) {
  return std::ranges::count(language::essentials_of(program).operators, rule) > 0;
}

TEST(PythonRules, HaveNamesOfTheirOwn) {
  for (const language::Rule* rule : language::rules())
    EXPECT_EQ(language::find_rule(rule->name), rule) << rule->name;
}

TEST(PythonRules, AreAllDrawn) {
  std::set<std::string_view> missing;
  for (const language::Rule* rule : language::rules()) {
    if (!rule->is(language::kVariable)) missing.insert(rule->name);
  }
  Rng rng(1);
  for (int i = 0; i < 20000 && !missing.empty(); ++i) {
    visit(language::generate(rng), [&](const language::Node& node, const language::Site&) {
      missing.erase(node.rule->name);
    });
  }
  EXPECT_THAT(missing, ElementsAre());
}

TEST(PythonText, ReadsBackWhatIsGeneratedMutatedAndCrossed) {
  Rng rng(2);
  int changed = 0;
  for (int i = 0; i < 200; ++i) {
    const language::Program first = language::generate(rng);
    const language::Program second = language::generate(rng);
    EXPECT_EQ(language::parse_program(to_text(first)), first);
    for (const auto& other : {language::mutate(first, rng), language::cross(first, second, rng)}) {
      if (!other) continue;
      ++changed;
      EXPECT_NE(*other, first);
      EXPECT_EQ(language::parse_program(to_text(*other)), *other);
    }
  }
  EXPECT_GT(changed, 300);
}

TEST(PythonText, NamesWhatIsWrongWithIt) {
  const auto expect_refused = [](const std::string& body, const std::string& cause) {
    EXPECT_THAT([&] { python_program("", body); }, ThrowsMessage<ParseError>(HasSubstr(cause)));
  };
  expect_refused(R"(["goto"])", "no rule is named goto");
  expect_refused(R"(["keep", ["v"], ["integer", 999]])", "integer has no such choice");
  expect_refused(R"(["keep", ["v"]])", "another number of parts");
  expect_refused(R"(["break and continue", 0, ["flag"]])", "stands where it may not");
  expect_refused(std::string(100, '[') + std::string(100, ']'), "nested too deeply");
  expect_refused("[", "parse error");
}

TEST(PythonProgram, SaysWhatTheTargetMustHave) {
  EXPECT_EQ(needs_of(python_program("", R"(["graph break"])")), "");
  EXPECT_EQ(needs_of(python_program("", R"(["match on a mapping", 0, 0, ["d"], ["v"]])")),
            "Python 3.10");
  EXPECT_EQ(needs_of(python_program("", R"(["keep", ["v"], ["PyTorch's state", 0]])")),
            "torch.is_grad_enabled");
}

TEST(PythonReduction, LeavesLittleBesidesWhatIsNeeded) {
  Rng rng(3);
  for (const std::string rule : {"sorted", "list.pop", "for and else", "metaclass"}) {
    language::Program program = language::generate(rng);
    while (!uses(program, rule)) program = language::generate(rng);
    const auto reduction = language::reduce(
        program, {.is_interesting = [&](const auto& candidate) { return uses(candidate, rule); }});
    EXPECT_TRUE(reduction.is_complete);
    EXPECT_THAT(language::essentials_of(reduction.program).operators, ElementsAre(rule));
    EXPECT_THAT(language::essentials_of(reduction.program).traits, ElementsAre());
    EXPECT_LE(reduction.program.body.children.size(), 1);
  }
}

TEST(PythonReduction, LeavesThePlainestChangeWhereAnyWouldDo) {
  const auto reduced = [](const std::string& statement, const std::set<std::string>& faulty) {
    const auto shows_it = [&](const language::Program& candidate) {
      const language::Variable* xs = candidate.variable(&language::rule_named("xs"));
      return xs != nullptr && xs->origin == language::Origin::Module &&
             std::ranges::any_of(faulty, std::bind_front(uses, candidate));
    };
    const auto program =
        python_program(variable("xs", "module", R"(["list literal", 0])"), statement);
    return language::essentials_of(language::reduce(program, {shows_it}).program).operators;
  };
  const std::string reverse = R"(["list.reverse", ["xs"]])";
  EXPECT_THAT(reduced(reverse, {"list.reverse", "list.append"}), ElementsAre("list.append"));
  EXPECT_THAT(reduced(reverse, {"list.reverse"}), ElementsAre("list.reverse"));
}

TEST(PythonExtent, TellsOriginsApartAndSteersRoundItsOwnOnly) {
  const std::string pop = R"(["keep", ["v"], ["list.pop", 0, ["xs"]]])";
  const auto popping = [&](const std::string& origin) {
    return python_program(variable("xs", origin, R"(["list literal", 0])"), pop);
  };
  Essentials known = language::essentials_of(popping("argument"));
  known.extent = {.is_measured = true,
                  .own = facets_of(popping("argument"), known),
                  .fails = facets_of(popping("argument"), known),
                  .passes = {"list.pop origin1=global"}};
  EXPECT_THAT(variants_of(popping("argument"), known), Contains(popping("global")));
  EXPECT_TRUE(lies_in(popping("argument"), known));
  EXPECT_FALSE(uses(without_essentials(popping("argument"), known).value(), "list.pop"));
  EXPECT_FALSE(lies_in(popping("global"), known));
}

}  // namespace
}  // namespace torchrift::test
