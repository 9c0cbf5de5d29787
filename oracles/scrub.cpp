#include "oracles/scrub.h"

#include <regex>
#include <utility>
#include <vector>

#include "support/text.h"

namespace torchrift {

std::string headline(std::string_view message) {
  constexpr std::string_view kMarker = ": error: ";
  const std::vector<std::string> lines = split_lines(trim(message));
  for (const std::string& line : lines) {
    if (const size_t at = line.find(kMarker); at != std::string::npos)
      return line.substr(at + kMarker.size());
  }
  return lines.empty() ? "" : trim(lines[0]);
}

std::string scrub(std::string_view message) {
  static const std::vector<std::pair<std::regex, const char*>> kRules{
      {std::regex("‘|’"), "'"},
      {std::regex(R"( \{aka [^}]*\})"), ""},
      {std::regex(R"((Functional|Fake)?Tensor\(.*|\[(torch\.\w+Tensor|(CPU|CUDA)\w+Type) .*)"),
       "Tensor"},
      // A failed assertion is known by its place. The operator that led there varies.
      {std::regex(
           R"re((INTERNAL ASSERT FAILED) at "(?:[^"]*/)?([^"/]+)":\d+, please report a bug to PyTorch\.)re"),
       "$1 in $2:"},
      {std::regex(R"((INTERNAL ASSERT FAILED.*?)\b(aten|prim)::.*)"), "$1OP"},
      {std::regex(R"((/[\w.+-]+){2,})"), "PATH"},
      {std::regex(R"(<[^<>]*>)"), "#"},
      {std::regex("(recursion depth exceeded).*"), "$1"},
      // The names that the emitter gives to modules and state, and Dynamo's ways to them.
      {std::regex(R"(\b[LG]\['.*|\b[lL]_(self|block|layer|[xyzwuv])_\w*)"), "NAME"},
      {std::regex(R"(\b_?(Model|[Bb]lock|layer|program|[Ss]tep|[wn])\d*\b)"), "NAME"},
      {std::regex(
           R"(\b(torch\.|c10::)?(u?int\d+(_t)?|b?float\d*|double|bool|Bool|Byte|Char|Short|Int|Long|Half|BFloat16|Float|Double)\b)"),
       "T"},
      {std::regex(R"(\b(0x[0-9a-f]+|[sux]\d+|ks\d+)\b)"), "N"},
      {std::regex(R"(\b(tmp|buf|arg|op|primals_|tangents_|(in|out|in_out)_ptr)[\d_]*\d)"), "$1"},
      {std::regex(R"(-?\b\d+(\.\d+)?(e[+-]?\d+)?\b)"), "N"},
      {std::regex(R"((torch\.Size\()?[\[(][N, *+/-]*[\])]\)?)"), "[]"},
  };
  // Cut first: std::regex recurses once a character.
  std::string text = shorten(headline(message), 400);
  for (const auto& [pattern, replacement] : kRules)
    text = std::regex_replace(text, pattern, replacement);
  std::erase(text, '#');
  return shorten(text, 120);
}

}  // namespace torchrift
