#include "support/pattern.h"

#include <gmock/gmock.h>

#include "corpus/suppressions.h"
#include "oracles/scrub.h"
#include "support/error.h"
#include "support/files.h"

namespace torchrift {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;
using testing::ThrowsMessage;

TEST(Pattern, SearchesMatchesAndReplaces) {
  const Pattern pattern(R"((\w+):(\d)?|-)");
  EXPECT_THAT(pattern.search("an id: x"), Optional(ElementsAre("id:", "id", "")));
  EXPECT_EQ(pattern.search_all("a:1 b:2 -").size(), 3);
  EXPECT_FALSE(pattern.match("a:1 "));
  EXPECT_TRUE(Pattern("a|ab").match("ab"));
  EXPECT_EQ(pattern.replace_all("a:1 b:", "$2$1x$$ and more"), "1ax$ and more bx$ and more");
  EXPECT_THROW(Pattern("("), UserError);
}

TEST(Pattern, HasEcmaScriptsMeaning) {
  EXPECT_FALSE(Pattern("a$").occurs_in("a\n"));
  EXPECT_FALSE(Pattern("a.b").occurs_in("a\rb"));
  EXPECT_FALSE(Pattern(R"(\v)").occurs_in("\n"));
  EXPECT_FALSE(Pattern("a[]").occurs_in("a]"));
  EXPECT_TRUE(Pattern(R"([^]\u0041\h\A\\e)").match("\nAhA\\e"));
  EXPECT_TRUE(Pattern("é").occurs_in("\xFF é"));
}

Suppressions suppressing(const TemporaryFolder& folder, const std::string& message) {
  write_file(folder.path() / "known.toml",
             "\n[[suppress]]\nreason = 'known'\nmessage = '" + message + "'\n");
  return Suppressions(folder.path() / "known.toml");
}

TEST(Pattern, ASuppressionSeesAWholeField) {
  const TemporaryFolder folder;
  const Finding finding{.symptom = {.message = std::string(1'000'000, 'a') + " the end"}};
  EXPECT_NE(suppressing(folder, "^.* the\u00A0end$").match(finding), nullptr);
}

TEST(Pattern, APathologicalSuppressionIsNamed) {
  const TemporaryFolder folder;
  const Suppressions known = suppressing(folder, "^(a|aa)+$");
  const Finding finding{.symptom = {.message = std::string(100, 'a') + "!"}};
  EXPECT_THAT([&] { return known.match(finding); },
              ThrowsMessage<UserError>(AllOf(HasSubstr("line 2"), HasSubstr("^(a|aa)+$"))));
}

TEST(Pattern, ScrubbedMessagesKeepTheFormThatIdsDeriveFrom) {
  EXPECT_EQ(scrub("‘größe1’ of é2 is 3 in /a/b"), "'größe1' of éN is N in PATH");
  EXPECT_EQ(scrub("size " + std::string(500, '1') + " is wrong"), "size N...");
}

}  // namespace
}  // namespace torchrift
