#include "support/toml.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift {
namespace {

std::string place_of(const toml::source_region& region) {
  return fmt::format("{}, line {}", region.path ? *region.path : "", region.begin.line);
}

/// The parser's own words, unless the line has a flaw that an editor does not show or that came
/// with pasting.
std::string cause_of(const toml::parse_error& error, const std::string& text) {
  static const std::vector<std::pair<Pattern, const char*>> kFlaws{
      {Pattern(R"(\r.)"), "the lines end in CR alone; save the file with LF or CRLF"},
      {Pattern(R"(^\s*(```|~~~))"), "this is a Markdown code fence; delete it"},
      {Pattern("^[^\"'#]*(\u00A0|\u202F)"), "this line has a no-break space; type a plain one"},
      {Pattern("^[^\"'#]*(“|”|‘|’)"), "this line has curly quotes; type straight ones"},
  };
  const std::vector<std::string> lines = split_lines(text);
  const size_t index = error.source().begin.line - 1;
  for (const auto& [flaw, cause] : kFlaws) {
    if (index < lines.size() && flaw.occurs_in(lines[index])) return cause;
  }
  return std::string(error.description());
}

}  // namespace

toml::table read_toml(const std::filesystem::path& file) {
  std::ifstream stream(file);
  if (!stream || std::filesystem::is_directory(file))
    throw UserError(fmt::format("cannot read {}", file.string()));
  std::ostringstream content;
  content << stream.rdbuf();
  const std::string text = content.str();
  if (text.find('\0') != std::string::npos)
    throw UserError(fmt::format("{} is not UTF-8 text, which TOML requires", file.string()));
  try {
    return toml::parse(text, file.string());
  } catch (const toml::parse_error& error) {
    throw UserError(fmt::format("{}: {}", place_of(error.source()), cause_of(error, text)));
  }
}

std::string place_of(const toml::node& node) { return place_of(node.source()); }

void reject(const toml::node& where, const std::string& problem) {
  throw UserError(fmt::format("{}: {}", place_of(where), problem));
}

}  // namespace torchrift
