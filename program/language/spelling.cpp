#include "program/language/spelling.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <stdexcept>
#include <utility>

#include "support/text.h"

namespace torchrift::language {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;
       text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

/// `next` counts the choices that are used up.
std::string chosen(std::string_view text, const Choices& choices, size_t& next) {
  std::string result;
  bool is_choice = false;
  for (const std::string_view part : split(text, '`')) {
    if (!std::exchange(is_choice, !is_choice)) {
      result += part;
    } else if (part.starts_with('?')) {
      result += split(part.substr(1), ';').at(choices.at(0));
    } else {
      result += split(part, ';').at(choices.at(next++));
    }
  }
  return result;
}

Hole hole_named(std::string_view word, char sigil) {
  if (word == "loop") return {.type = Type::Block, .opens = kInLoop | kHasK};
  if (word == "def") return {.type = Type::Block, .opens = kInFunction | kHasK};
  if (word == "gen") return {.type = Type::Block, .opens = kInFunction | kInGenerator | kHasK};
  Hole hole{.opens = sigil == '^' ? kHasK : Scope{}};
  if (sigil == '&') hole.use = Hole::Use::Variable;
  if (sigil == '=') hole.use = Hole::Use::Assigned;
  for (hole.type = Type::Block; name_of(hole.type) != word;
       hole.type = static_cast<Type>(static_cast<int>(hole.type) + 1)) {
    if (hole.type == Type::Any) throw std::logic_error("no type is named " + std::string(word));
  }
  return hole;
}

bool is_enclosed(std::string_view before, std::string_view after, bool is_statement) {
  const auto follows = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return before.ends_with(ending); });
  };
  if (after.starts_with(":\n")) return follows({"if ", "while ", "match "});
  if (after.empty() && !is_statement) return follows({": "});
  return (after.empty() || std::string_view(")]},\n").find(after[0]) != std::string_view::npos) &&
         follows({"(", "[", "{", "=", ", ", "= ", ": ", "return ", "yield "}) &&
         !follows({"== ", "!= ", " <= ", " >= "});
}

bool is_atom(std::string_view text) {
  int depth = 0;
  bool is_quoted = false;
  for (const char letter : text) {
    is_quoted ^= letter == '\'';
    if (is_quoted) continue;
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    if (depth == 0 && std::string_view(" -+~*").find(letter) != std::string_view::npos)
      return false;
  }
  return true;
}

Spelling spell(const Rule& rule, const Choices& choices) {
  size_t next = 0;
  const std::string whole = trim(chosen(rule.text, choices, next));
  Spelling spelling{.definitions = chosen(rule.definitions, choices, next),
                    .is_atom = is_atom(whole)};
  std::string_view rest = whole;
  for (size_t start = 0; (start = rest.find('$')) != std::string_view::npos;) {
    Spelling::Piece piece{.text = std::string(rest.substr(0, start))};
    rest.remove_prefix(start + 1);
    const char sigil = rest.at(0);
    if (std::isalpha(sigil) == 0) rest.remove_prefix(1);
    if (std::isdigit(sigil) != 0) {
      piece.hole = sigil - '1';
    } else {
      const std::string_view word =
          rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
      rest.remove_prefix(word.size());
      piece.hole = spelling.holes.size();
      spelling.holes.push_back(hole_named(word, sigil));
    }
    piece.is_enclosed = is_enclosed(piece.text, rest, rule.type == Type::Statement);
    spelling.pieces.push_back(std::move(piece));
  }
  spelling.pieces.push_back({.text = std::string(rest)});
  return spelling;
}

}  // namespace

const std::vector<std::vector<std::string_view>>& alternatives_of(const Rule& rule) {
  static std::map<const Rule*, std::vector<std::vector<std::string_view>>> known;
  const auto [entry, is_new] = known.try_emplace(&rule);
  if (!is_new) return entry->second;
  for (const std::string_view text : {rule.text, rule.definitions}) {
    const std::vector<std::string_view> parts = split(text, '`');
    for (size_t i = 1; i < parts.size(); i += 2) {
      if (!parts[i].starts_with('?')) entry->second.push_back(split(parts[i], ';'));
    }
  }
  return entry->second;
}

const Spelling& spelling_of(const Rule& rule, const Choices& choices) {
  static std::map<const Rule*, std::map<Choices, Spelling>> known;
  std::map<Choices, Spelling>& own = known[&rule];
  const auto found = own.find(choices);
  return found != own.end() ? found->second : own[choices] = spell(rule, choices);
}

}  // namespace torchrift::language
