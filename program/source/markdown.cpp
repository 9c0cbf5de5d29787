#include "program/source/markdown.h"

#include <cmark-gfm.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

constexpr size_t kLeadLines = 2;
constexpr size_t kLongestLead = 1000;
constexpr size_t kDeepestNesting = 100;

/// A text for the parser, and for each of its lines the number in the user's. 0 for an added one.
struct Numbered {
  Lines lines;
  std::vector<size_t> numbers;

  void add(std::string line, size_t number) {
    lines.push_back(std::move(line));
    numbers.push_back(number);
  }
};

/// The parser's time is quadratic in the depth.
void require_shallow(const Lines& lines, const std::string& label) {
  static const std::string kMarker = R"((?:>|(?:[-*+]|\d{1,9}[.)])[ \t]))";
  static const Pattern kDeep(fmt::format(R"(^(?:[ \t]*{0}){{{1}}}|^[ \t]{{{2},}}{0})", kMarker,
                                         kDeepestNesting, 2 * kDeepestNesting));
  const auto deep = std::ranges::find_if(lines, [](auto& line) { return kDeep.occurs_in(line); });
  if (deep == lines.end()) return;
  throw UserError(fmt::format("{}, line {}: quotes and lists nest deeper than the limit of {}",
                              label, deep - lines.begin() + 1, kDeepestNesting));
}

std::string lead_of(const Lines& lines, size_t start, size_t end) {
  static const Pattern kWord(R"(\w)");
  static const Pattern kMarkup(R"(</?\w{1,10}>|```.*|~~~.*)");
  Lines lead;
  for (size_t i = end; i > start && lead.size() < kLeadLines; --i) {
    const std::string& line = lines[i - 1];
    const size_t cut = line.size() - std::min(line.size(), kLongestLead);
    const std::string prose = kMarkup.replace_all(line.substr(cut), "");
    if (kWord.occurs_in(prose)) lead.insert(lead.begin(), prose);
  }
  return join(lead, "\n");
}

/// The content of an HTML block that is a `<pre>`.
std::optional<std::string> preformatted(const std::string& html) {
  static const Pattern kStart(R"(^\s*<pre\b)");
  static const Pattern kTag(R"(</?(pre|code)\b[^<>\n]*>)");
  static const std::vector<std::pair<Pattern, const char*>> kEntities{{Pattern("&lt;"), "<"},
                                                                      {Pattern("&gt;"), ">"},
                                                                      {Pattern("&quot;"), "\""},
                                                                      {Pattern("&#(39|x27);"), "'"},
                                                                      {Pattern("&amp;"), "&"}};
  if (!kStart.occurs_in(html)) return std::nullopt;
  std::string text = kTag.replace_all(html, "");
  for (const auto& [entity, character] : kEntities) text = entity.replace_all(text, character);
  return text;
}

std::vector<CodeBlock> blocks_of(const Numbered& source, const std::string& label) {
  require_shallow(source.lines, label);
  const std::string text = text_of(source.lines);
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> document(
      cmark_parse_document(text.data(), text.size(), CMARK_OPT_DEFAULT), cmark_node_free);
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> walk(cmark_iter_new(document.get()),
                                                                cmark_iter_free);
  std::vector<CodeBlock> blocks;
  size_t prose_start = 0;
  while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
    cmark_node* node = cmark_iter_get_node(walk.get());
    CodeBlock block;
    std::optional<std::string> content;
    size_t index = cmark_node_get_start_line(node) - 1;
    if (cmark_node_get_type(node) == CMARK_NODE_CODE_BLOCK) {
      int length = 0;
      int offset = 0;
      char character = 0;
      block.is_fenced = cmark_node_get_fenced(node, &length, &offset, &character) != 0;
      block.info = cmark_node_get_fence_info(node);
      content = cmark_node_get_literal(node);
      if (block.is_fenced) ++index;
    } else if (cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK) {
      content = preformatted(cmark_node_get_literal(node));
      block.is_fenced = true;
    }
    if (!content) continue;
    block.lead = lead_of(source.lines, prose_start, std::min(index, source.lines.size()));
    for (const std::string& line : split_lines(*content)) {
      const size_t number = index < source.numbers.size() ? source.numbers[index++] : 0;
      if (number == 0) continue;
      if (block.lines.empty()) block.first = number;
      // The parts of a line that was split come together again.
      block.lines.resize(number - block.first + 1);
      block.lines.back() += line;
    }
    prose_start = index;
    if (!block.lines.empty()) blocks.push_back(std::move(block));
  }
  return blocks;
}

}  // namespace

std::vector<CodeBlock> code_blocks(const Lines& lines, const std::string& label) {
  Numbered source{lines, std::vector<size_t>(lines.size())};
  std::iota(source.numbers.begin(), source.numbers.end(), 1);
  return blocks_of(source, label);
}

std::vector<CodeBlock> code_blocks_as_meant(const Lines& lines, const std::string& label) {
  static const Pattern kFence(R"(^(?!\s*>)((?:[^`]|``?[^`])*?)(```+|(?<!\S)~~~+)([^`]*)$)");
  static const Pattern kLanguage(R"(^ ?(?:[\w+-]+\s*$|py(?:thon)?\b ?))");
  constexpr size_t kLongestFenceLine = 500;
  Numbered source;
  bool is_open = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto parts = lines[i].size() > kLongestFenceLine ? std::nullopt : kFence.match(lines[i]);
    // A traceback underlines with tildes.
    if (!parts || (parts->at(2)[0] == '~' && parts->at(2).size() + parts->at(3).size() > 9)) {
      source.add(lines[i], i + 1);
      continue;
    }
    is_open = !is_open;
    const auto language = is_open ? kLanguage.search(parts->at(3)) : std::nullopt;
    const std::string info = language ? language->front() : "";
    const std::string after = parts->at(3).substr(info.size());
    if (!trim(parts->at(1)).empty()) source.add(parts->at(1), i + 1);
    source.add("", 0);
    source.add("```" + info, 0);
    if (!trim(after).empty()) source.add(trim(after), i + 1);
  }
  return blocks_of(source, label);
}

}  // namespace torchrift::source
