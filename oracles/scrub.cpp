#include "oracles/scrub.h"

#include <utility>
#include <vector>

#include "support/pattern.h"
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
  static const std::vector<std::pair<Pattern, const char*>> kRules{
      {Pattern("‘|’"), "'"},
      {Pattern(R"( \{aka [^}]*\})"), ""},
      {Pattern(R"((Functional|Fake)?Tensor\(.*|\[(torch\.\w+Tensor|(CPU|CUDA)\w+Type) .*)"),
       "Tensor"},
      // A failed assertion is known by its place. The operator that led there varies.
      {Pattern(
           R"re((INTERNAL ASSERT FAILED) at "(?:[^"]*/)?([^"/]+)":\d+, please report a bug to PyTorch\.)re"),
       "$1 in $2:"},
      {Pattern(R"((INTERNAL ASSERT FAILED.*?)\b(aten|prim)::.*)"), "$1OP"},
      {Pattern(R"((/[\w.+-]+){2,})"), "PATH"},
      {Pattern(R"(<[^<>]*>)"), "#"},
      {Pattern("(recursion depth exceeded).*"), "$1"},
      // The names that the emitter gives to modules and state, and Dynamo's ways to them.
      {Pattern(R"(\b[LG]\['.*|\b[lL]_(self|block|layer|[xyzwuv])_\w*)"), "NAME"},
      {Pattern(R"(\b_?(Model|[Bb]lock|layer|program|[Ss]tep|[wn])\d*\b)"), "NAME"},
      {Pattern(
           R"(\b(torch\.|c10::)?(u?int\d+(_t)?|b?float\d*|double|bool|Bool|Byte|Char|Short|Int|Long|Half|BFloat16|Float|Double)\b)"),
       "T"},
      {Pattern(R"(\b(0x[0-9a-f]+|[sux]\d+|ks\d+)\b)"), "N"},
      {Pattern(R"(\b(tmp|buf|arg|op|primals_|tangents_|(in|out|in_out)_ptr)[\d_]*\d)"), "$1"},
      {Pattern(R"(-?\b\d+(\.\d+)?(e[+-]?\d+)?\b)"), "N"},
      {Pattern(R"((torch\.Size\()?[\[(][N, *+/-]*[\])]\)?)"), "[]"},
  };
  // Stored ids derive from the result, so both lengths can never change.
  std::string text = shorten(headline(message), 400);
  for (const auto& [pattern, replacement] : kRules) text = pattern.replace_all(text, replacement);
  std::erase(text, '#');
  return shorten(text, 120);
}

std::string blur(const std::string& scrubbed) {
  static const Pattern kRareDtype(
      R"(\b(torch\.|c10::)?(UInt\d+|[Ff]loat8_\w+|complex\d+|Complex(Half|Float|Double))\b)");
  static const Pattern kSymbols(R"(\{N(, N)*\})");
  static const Pattern kNumberedConstant(R"((_tensor_constant|_param_constant)\d+)");
  return kNumberedConstant.replace_all(
      kSymbols.replace_all(kRareDtype.replace_all(scrubbed, "T"), "{N}"), "$1");
}

}  // namespace torchrift
