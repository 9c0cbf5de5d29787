#include "support/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <array>
#include <cctype>

#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr uint32_t kMostSteps = 10'000'000;
constexpr uint32_t kMostKibibytes = 256 << 10;

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string describe(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

/// PCRE2 gives meanings to escaped letters that in ECMAScript stand for themselves.
std::string with_ecmascript_escapes(std::string_view source) {
  std::string translated;
  for (size_t i = 0; i < source.size(); ++i) {
    if (source[i] != '\\' || i + 1 == source.size()) {
      translated += source[i];
      continue;
    }
    const char escaped = source[++i];
    const bool is_literal = std::isalpha(static_cast<unsigned char>(escaped)) != 0 &&
                            std::string_view("bBcdDfnrsStuwWx").find(escaped) == source.npos;
    if (!is_literal) translated += '\\';
    translated += escaped == 'v' ? '\v' : escaped;
  }
  return translated;
}

}  // namespace

struct Pattern::Compiled {
  std::string source;
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};

  [[noreturn]] void give_up(int error) const {
    throw UserError(fmt::format("the regular expression '{}' cannot be matched: {}",
                                shorten(source, 80), describe(error)));
  }

  /// Moves `start` to where the next match may start.
  std::optional<Groups> find(std::string_view text, size_t& start, uint32_t options) const {
    const Owned<pcre2_match_data> data(pcre2_match_data_create_from_pattern(code.get(), nullptr),
                                       pcre2_match_data_free);
    const int result = pcre2_match(code.get(), bytes_of(text), text.size(), start, options,
                                   data.get(), limits.get());
    if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (result < 0) give_up(result);
    const size_t* bounds = pcre2_get_ovector_pointer(data.get());
    Groups groups(pcre2_get_ovector_count(data.get()));
    for (size_t i = 0; i < groups.size(); ++i) {
      if (bounds[2 * i] != PCRE2_UNSET)
        groups[i] = text.substr(bounds[2 * i], bounds[2 * i + 1] - bounds[2 * i]);
    }
    start = bounds[1] + (groups[0].empty() ? 1 : 0);
    return groups;
  }
};

Pattern::Pattern(std::string_view source) {
  auto compiled = std::make_shared<Compiled>();
  compiled->source = source;
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);  // what `.` does not match
  const std::string translated = with_ecmascript_escapes(source);
  int error = 0;
  size_t offset = 0;
  compiled->code.reset(pcre2_compile(
      bytes_of(translated), translated.size(),
      PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_UTF, &error,
      &offset, context.get()));
  if (!compiled->code) throw UserError(describe(error));
  pcre2_set_match_limit(compiled->limits.get(), kMostSteps);
  pcre2_set_heap_limit(compiled->limits.get(), kMostKibibytes);
  compiled_ = std::move(compiled);
}

bool Pattern::occurs_in(std::string_view text) const { return search(text).has_value(); }

std::optional<Pattern::Groups> Pattern::search(std::string_view text) const {
  size_t start = 0;
  return compiled_->find(text, start, 0);
}

std::vector<Pattern::Groups> Pattern::search_all(std::string_view text) const {
  std::vector<Groups> matches;
  for (size_t start = 0; start <= text.size();) {
    std::optional<Groups> groups = compiled_->find(text, start, 0);
    if (!groups) break;
    matches.push_back(std::move(*groups));
  }
  return matches;
}

std::optional<Pattern::Groups> Pattern::match(std::string_view text) const {
  size_t start = 0;
  return compiled_->find(text, start, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

std::string Pattern::replace_all(std::string_view text, std::string_view replacement) const {
  constexpr uint32_t kOptions =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
  std::string replaced(text.size() + 1, '\0');
  while (true) {
    size_t length = replaced.size();
    const int result =
        pcre2_substitute(compiled_->code.get(), bytes_of(text), text.size(), 0, kOptions, nullptr,
                         compiled_->limits.get(), bytes_of(replacement), replacement.size(),
                         reinterpret_cast<PCRE2_UCHAR*>(replaced.data()), &length);
    const bool needs_room = result == PCRE2_ERROR_NOMEMORY && length != PCRE2_UNSET;
    if (result < 0 && !needs_room) compiled_->give_up(result);
    replaced.resize(length);
    if (!needs_room) return replaced;
  }
}

}  // namespace torchrift
