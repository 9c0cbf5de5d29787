#include "support/markup.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace torchrift {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>#|~&!$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
    if (letter == '@') escaped += "&ZeroWidthSpace;";
  }
  return escaped;
}

std::string markdown_block(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text,
                     text.ends_with('\n') ? "" : "\n");
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool is_special = std::string_view("<>&\"'\n\t").find(letter) != std::string_view::npos;
    escaped += is_special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return escaped;
}

bool is_web_address(std::string_view text) {
  return (text.starts_with("https://") || text.starts_with("http://")) &&
         std::ranges::none_of(text, [](unsigned char letter) {
           return letter <= ' ' || letter == '<' || letter == '>' || letter == '"';
         });
}

}  // namespace torchrift
