#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "program/dress.h"
#include "program/operator.h"
#include "program/options.h"
#include "program/switches.h"
#include "program/text.h"

namespace torchrift {
namespace {

constexpr int kDeepestList = 4;
constexpr int64_t kLargestInput = int64_t{1} << 24;
constexpr int kLargestId = 1 << 20;

template <class Number>
std::optional<Number> read_number(std::string_view word) {
  Number value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc() || end != word.end()) return std::nullopt;
  return value;
}

std::optional<ValueId> read_id(std::string_view word) {
  const auto index = word.starts_with('v') ? read_number<int>(word.substr(1)) : std::nullopt;
  if (!index || *index < 0 || *index > kLargestId) return std::nullopt;
  return ValueId{*index};
}

/// Splits text into words and punctuation. Words hold no character that could end a Python string.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::string_view peek() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    size_t end = position_;
    while (end < text_.size() && is_word_character(text_[end])) ++end;
    return text_.substr(position_, std::max<size_t>(end - position_, 1));
  }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    position_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected '{}'", token));
  }

  std::string_view word() {
    const std::string_view token = peek();
    if (token.empty() || !is_word_character(token[0])) fail("expected a name or a number");
    position_ += token.size();
    return token;
  }

  /// Words, and the punctuation of an einsum equation.
  std::string rest_of_string() {
    std::string text;
    for (std::string_view token; (token = peek()) == "," || token == ">" ||
                                 (!token.empty() && is_word_character(token[0]));) {
      text += token;
      position_ += token.size();
    }
    expect("\"");
    return text;
  }

  std::optional<int64_t> accept_integer() {
    const auto integer = read_number<int64_t>(peek());
    if (integer) word();
    return integer;
  }

  int64_t integer() {
    const auto value = accept_integer();
    if (!value) fail("expected an integer");
    return *value;
  }

  /// Whether the token after the next is `token`.
  bool followed_by(std::string_view token) const {
    Scanner ahead = *this;
    return ahead.accept(ahead.peek()) && ahead.peek() == token;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw ParseError(fmt::format(
        "line {}: {}", std::ranges::count(text_.substr(0, position_), '\n') + 1, problem));
  }

 private:
  static bool is_word_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-' ||
           c == '+';
  }

  std::string_view text_;
  size_t position_ = 0;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Program program() {
    Program program;
    in_.expect("family");
    program.family = in_.word();
    while (in_.accept("option")) {
      const std::string_view option = in_.word();
      if (std::ranges::count(kOptions, option, &Option::name) == 0 && !switch_in(option))
        in_.fail(fmt::format("unknown option '{}'", option));
      program.options.emplace(option);
    }
    program.is_wrong = in_.accept("wrong");
    program.is_fatal = in_.accept("fatal");
    if (in_.peek() == "regions") program.regions = regions();
    open("inputs");
    while (!in_.accept("}")) program.inputs.push_back(input());
    if (in_.peek() == "setup") {
      open("setup");
      while (!in_.accept("}")) program.setup.push_back(statement());
    }
    open("function");
    while (!in_.accept("return")) program.body.push_back(statement());
    items("(", ")", [&] { program.results.push_back(use()); });
    in_.expect("}");
    open("scenario");
    program.scenario.clear();
    while (!in_.accept("}")) program.scenario.push_back(step(program));
    if (program.scenario.empty() || !std::holds_alternative<Call>(program.scenario[0]))
      in_.fail("a scenario starts with a call");
    if (!in_.peek().empty()) in_.fail("expected the end of the program");
    return program;
  }

 private:
  void open(std::string_view section) {
    in_.expect(section);
    in_.expect("{");
  }

  template <class ReadItem>
  void items(std::string_view opening, std::string_view closing, const ReadItem& read_item) {
    in_.expect(opening);
    for (bool first = true; !in_.accept(closing); first = false) {
      if (!first) in_.expect(",");
      read_item();
    }
  }

  std::string dress(std::initializer_list<Slot> slots) {
    const std::string_view name = in_.word();
    const Dress* found = find_dress(name);
    if (found == nullptr || std::ranges::count(slots, found->slot) == 0)
      in_.fail(fmt::format("'{}' is not a dress for this place", name));
    return std::string(name);
  }

  /// `in r1`, or nothing for the first region.
  size_t place() {
    if (!in_.accept("in")) return 0;
    const std::string_view word = in_.word();
    const auto index = word.starts_with('r') ? read_number<size_t>(word.substr(1)) : std::nullopt;
    if (!index || *index >= region_count_) in_.fail(fmt::format("'{}' is not defined", word));
    return *index;
  }

  std::vector<Region> regions() {
    std::vector<Region> regions;
    open("regions");
    do {
      in_.expect(fmt::format("r{}", regions.size()));
      in_.expect(":");
      Region region{
          dress({Slot::Block, Slot::Function, Slot::Module, Slot::Layer, Slot::Statement})};
      items("(", ")", [&] { region.trims.push_back(dress({Slot::Trim, Slot::Wrapper})); });
      region.parent = place();
      regions.push_back(std::move(region));
      region_count_ = regions.size();
    } while (!in_.accept("}"));
    return regions;
  }

  ValueId use() {
    const std::string_view word = in_.word();
    const auto id = read_id(word);
    if (!id || !defined_.contains(*id)) in_.fail(fmt::format("'{}' is not defined", word));
    return *id;
  }

  /// `v1: float32[2] =`
  std::pair<ValueId, Type> definition() {
    const auto id = read_id(in_.word());
    if (!id || defined_.contains(*id)) in_.fail("expected a new value, such as v1");
    in_.expect(":");
    const auto dtype = parse_dtype(in_.word());
    if (!dtype) in_.fail("expected a dtype");
    Type type{.dtype = *dtype, .is_number = in_.peek() != "["};
    int64_t volume = 1;
    if (!type.is_number) {
      items("[", "]", [&] {
        const int64_t size = in_.integer();
        if (size < 0 || size > kLargestInput / volume) in_.fail("a size is negative or too large");
        volume *= std::max<int64_t>(size, 1);
        type.shape.push_back(size);
      });
    }
    in_.expect("=");
    return {*id, type};
  }

  Argument argument(int depth = 0) {
    if (in_.peek() == "[") {
      if (depth == kDeepestList) in_.fail("lists are nested too deeply");
      List list;
      items("[", "]", [&] { list.push_back(argument(depth + 1)); });
      return list;
    }
    if (in_.accept("\"")) return in_.rest_of_string();
    const auto integer = in_.accept_integer();
    if (in_.accept(":"))
      return Slice{integer, in_.accept_integer(), in_.accept(":") ? in_.integer() : 1};
    if (integer) return *integer;
    if (read_id(in_.peek())) return use();
    const std::string_view word = in_.word();
    if (word == "none") return None{};
    if (word == "true" || word == "false") return word == "true";
    if (const auto dtype = parse_dtype(word)) return *dtype;
    if (const auto real = read_number<double>(word)) return *real;
    in_.fail(fmt::format("'{}' is not an argument", word));
  }

  Argument number() {
    Argument value = argument();
    if (!value.number()) in_.fail("expected a number");
    return value;
  }

  Input input() {
    Input input;
    std::tie(input.id, input.type) = definition();
    const auto* fill = std::ranges::find(kFillNames, in_.word());
    if (fill == kFillNames.end()) in_.fail("expected a fill, such as arange");
    input.fill = static_cast<Fill>(fill - kFillNames.begin());
    if (input.type.is_number && input.fill != Fill::Values) in_.fail("a number's fill is 'values'");
    const bool is_seeded = input.fill == Fill::Integers || input.fill == Fill::Normal;
    items("(", ")", [&] { input.arguments.push_back(is_seeded ? in_.integer() : number()); });
    const std::array<int64_t, kFillNames.size()> counts{0, 1, 3, 1,
                                                        element_count(input.type.shape)};
    const int64_t count = counts.at(static_cast<size_t>(input.fill));
    if (std::ssize(input.arguments) != count)
      in_.fail(fmt::format("'{}' takes {} arguments here", *fill, count));
    input.requires_grad = in_.accept("requires_grad");
    input.is_column_major = in_.accept("column_major");
    if (in_.accept("as")) {
      input.access = dress({Slot::Access});
      input.home = place();
    }
    defined_.insert(input.id);
    return input;
  }

  Statement statement() {
    Statement statement;
    const bool defines = in_.followed_by(":");
    if (defines) std::tie(statement.result, statement.type) = definition();
    std::string_view name = in_.word();
    if (name.ends_with('_')) {
      statement.form = Form::InPlace;
      name.remove_suffix(1);
    }
    statement.op = find_operator(name);
    if (statement.op == nullptr) in_.fail(fmt::format("unknown operator '{}'", name));
    items("(", ")", [&] {
      if (in_.followed_by("=")) {
        std::string keyword(in_.word());
        in_.expect("=");
        if (keyword == "out") statement.form = Form::Out;
        statement.keywords.push_back({std::move(keyword), argument()});
      } else {
        statement.arguments.push_back(argument());
      }
    });
    if (in_.accept("[")) {
      statement.element = in_.integer();
      in_.expect("]");
    }
    statement.region = place();
    if (defines == statement.writes())
      in_.fail("a statement either defines a value or writes to one");
    if (!statement.op->has(statement.form)) in_.fail(fmt::format("'{}' has no such form", name));
    if (defines) defined_.insert(statement.result);
    return statement;
  }

  Step step(const Program& program) {
    const std::string_view name = in_.word();
    in_.expect("(");
    Step step;
    if (name == "backward") {
      step = Backward{.is_from_sum = in_.accept("sum")};
    } else if (name == "resize") {
      const int64_t from = in_.integer();
      in_.expect(",");
      const int64_t to = in_.integer();
      if (to < 0 || to > kLargestInput) in_.fail("a size is negative or too large");
      step = Resize{from, to};
    } else if (name == "set") {
      const Input* input = program.find_input(use());
      if (input == nullptr || !input->type.is_number) in_.fail("only a number input can be set");
      in_.expect(",");
      step = SetNumber{input->id, number()};
    } else if (const auto* what = std::ranges::find(kChangeNames, name);
               what != kChangeNames.end()) {
      step = Change{static_cast<Change::What>(what - kChangeNames.begin())};
      if (assigned_input(step) != nullptr) std::get<Change>(step).input = use();
    } else if (name != "call") {
      in_.fail(fmt::format("unknown step '{}'", name));
    }
    in_.expect(")");
    return step;
  }

  Scanner in_;
  std::set<ValueId> defined_;
  size_t region_count_ = 1;
};

}  // namespace

Program parse_program(std::string_view text) { return Parser(text).program(); }

}  // namespace torchrift
