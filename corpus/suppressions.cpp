#include "corpus/suppressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "support/error.h"
#include "support/files.h"
#include "support/markup.h"
#include "support/text.h"
#include "support/toml.h"

namespace torchrift {
namespace {

/// A title that is copied from a web page can have no-break spaces.
std::string with_plain_spaces(const std::string& text) {
  static const Pattern kNoBreak("\u00A0|\u202F");
  return kNoBreak.replace_all(text, " ");
}

std::map<std::string, std::string> fields_of(const Finding& finding) {
  return {{"id", finding.id},
          {"title", finding.title},
          {"kind", std::string(name_of(finding.symptom.kind))},
          {"stage", finding.symptom.stage},
          {"frame", finding.symptom.frame},
          {"message", finding.symptom.message},
          {"culprit", finding.culprit.name}};
}

Suppression read_entry(const toml::table& entry) {
  Suppression suppression{.place = place_of(entry)};
  for (const auto& [key, value] : entry) {
    const std::string name(key.str());
    const std::string text = value.value_or("");
    if (trim(text).empty()) reject(value, fmt::format("{} must be a string with text", name));
    if (name == "reason") {
      suppression.reason = text;
    } else if (name == "url") {
      if (!is_web_address(text)) reject(value, "url must start with https:// or http://");
      suppression.url = text;
    } else if (!fields_of({}).contains(name)) {
      reject(value, fmt::format("unknown key '{}'; the keys are reason, url, id, title, kind, "
                                "stage, frame, message and culprit",
                                name));
    } else {
      try {
        suppression.patterns.emplace(name, with_plain_spaces(name == "id" ? "^" + text : text));
      } catch (const UserError& error) {
        reject(value, fmt::format("{} is not a regular expression: {}", name, error.what()));
      }
    }
  }
  if (suppression.explanation().empty()) reject(entry, "this entry needs a reason or a url");
  if (suppression.patterns.empty()) reject(entry, "this entry says nothing to match, such as id");
  return suppression;
}

}  // namespace

std::string Suppression::explanation() const { return trim(reason + " " + url); }

Suppressions::Suppressions(const std::filesystem::path& file) {
  const toml::table content = read_toml(file);
  for (const auto& [key, value] : content) {
    if (key != "suppress" || !value.is_array_of_tables())
      reject(value, "expected only [[suppress]] entries");
    for (const toml::node& entry : *value.as_array())
      entries_.push_back(read_entry(*entry.as_table()));
  }
}

std::filesystem::path Suppressions::shipped_file() { return shared_folder() / "known_issues.toml"; }

const Suppression* Suppressions::match(const Finding& finding) const {
  auto fields = fields_of(finding);
  for (auto& [name, text] : fields) text = with_plain_spaces(text);
  const auto found = std::ranges::find_if(entries_, [&](const Suppression& entry) {
    try {
      // A title that was written for one finding does not cover the next in the same operator.
      const auto title = entry.patterns.find("title");
      for (const std::string& beside : split_lines(finding.essentials.extent.beside)) {
        if (title != entry.patterns.end() && title->second.occurs_in(beside)) return false;
      }
      return std::ranges::all_of(entry.patterns, [&](const auto& pattern) {
        const bool has_two = pattern.first == "title" && !finding.plain_title.empty();
        return pattern.second.occurs_in(fields.at(pattern.first)) ||
               (has_two && pattern.second.occurs_in(with_plain_spaces(finding.plain_title)));
      });
    } catch (const UserError& error) {
      throw UserError(
          fmt::format("{}: {}; avoid a repeat inside a repeat", entry.place, error.what()));
    }
  });
  return found == entries_.end() ? nullptr : &*found;
}

}  // namespace torchrift
