#include "generators/schemas/schema.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "generators/policy.h"
#include "program/weights.h"
#include "support/pattern.h"

namespace torchrift::generators {
namespace {

bool is_a_plain_function(const Json& schema) {
  static const Pattern kUnsuited(
      "nondeterministic_.*|dynamic_output_shape|data_dependent_output|"
      "inplace_view|maybe_aliasing_or_mutating");
  const auto aliases = [](const Json& part) { return part.at("aliases").get<bool>(); };
  const Json& results = schema.at("results");
  return !results.empty() && std::ranges::none_of(results, aliases) &&
         std::ranges::none_of(schema.at("arguments"), aliases) &&
         std::ranges::none_of(schema.at("tags"), [](const Json& tag) {
           return kUnsuited.match(tag.get<std::string>()).has_value();
         });
}

/// `T` of `Optional[T]`, for the wrapper `Optional`; empty when the type is no such wrapper.
std::optional<std::string> inside(const std::string& wrapper, const std::string& type) {
  if (!type.starts_with(wrapper + "[")) return std::nullopt;
  return type.substr(wrapper.size() + 1, type.size() - wrapper.size() - 2);
}

class Drawing {
 public:
  explicit Drawing(Rng& rng) : rng_(rng) {
    const Policy policy(rng);
    subject_ = {policy.dtype(rng), policy.shape(rng, 0, kHighestRank)};
    std::ranges::replace(subject_.shape, 0, 1);
  }

  /// Empty for a type that no program can spell.
  std::optional<Argument> draw(const Json& parameter, const std::string& type) {
    if (const auto held = inside("Optional", type)) {
      const bool is_given = rng_.chance(weights::schemas::kOptionalGiven);
      return is_given ? draw(parameter, *held).value_or(None{}) : Argument();
    }
    if (const auto item = inside("List", type)) return draw_list(parameter, *item);
    if (type == "Tensor") return draw_tensor();
    if (type == "bool") return Argument(rng_.chance(0.5));
    if (type == "float") return Argument(rng_.pick({0.0, 0.25, 0.5, 1.0, 2.0, -1.5}));
    if (type == "number") return rng_.pick<Argument>({0, 1, 2, 3, -1, 0.5, 2.5});
    if (type == "ScalarType") return Argument(kCommonDTypes.at(rng_.below(kCommonDTypes.size())));
    if (type == "int" || type == "SymInt") return draw_integer(parameter.at("name"));
    static const Pattern kWord(R"(\w+)");
    if (type == "str" && parameter.contains("default") &&
        kWord.match(parameter["default"].get<std::string>()))
      return Argument(parameter["default"].get<std::string>());
    return std::nullopt;
  }

  std::vector<Type> operands;

 private:
  std::optional<Argument> draw_list(const Json& parameter, const std::string& item) {
    const int64_t length = parameter.at("length");
    List items;
    for (int64_t count = length > 0 ? length : rng_.between(1, 2); count > 0; --count) {
      const std::optional<Argument> drawn = draw(parameter, item);
      if (!drawn) return std::nullopt;
      items.push_back(*drawn);
    }
    return Argument(items);
  }

  /// Any other shape or dtype might be one that the kernel trusts, and does not check.
  Argument draw_tensor() {
    operands.push_back(subject_);
    return ValueId{static_cast<int>(operands.size()) - 1};
  }

  Argument draw_integer(const std::string& name) {
    const bool is_dim = name.find("dim") != std::string::npos || name.starts_with("ax");
    return is_dim ? rng_.between(-subject_.rank(), subject_.rank() - 1) : rng_.between(0, 2);
  }

  Rng& rng_;
  Type subject_;
};

}  // namespace

std::optional<Candidate> draw_candidate(const Json& schema, Rng& rng) {
  Statement call{.op = find_operator(schema.at("name").get<std::string>())};
  if (call.op == nullptr || !is_a_plain_function(schema)) return std::nullopt;
  Drawing drawing(rng);
  // Positional parameters are never named: one may be called `from`.
  bool has_left_one_out = false;
  for (const Json& parameter : schema.at("arguments")) {
    const bool is_keyword = parameter.at("is_keyword_only");
    const bool has_default = parameter.at("has_default");
    const bool is_given = !has_default || ((is_keyword || !has_left_one_out) &&
                                           rng.chance(weights::schemas::kOptionalGiven));
    const std::optional<Argument> drawn =
        is_given ? drawing.draw(parameter, parameter.at("type")) : std::nullopt;
    if (!drawn && !has_default) return std::nullopt;
    if (!drawn) {
      has_left_one_out |= !is_keyword;
    } else if (!is_keyword) {
      call.arguments.push_back(*drawn);
    } else if (!has_default || *drawn != None{}) {
      call.keywords.push_back({parameter.at("name"), *drawn});
    }
  }
  const Json& results = schema.at("results");
  const size_t element = rng.below(results.size());
  const bool is_list = results.size() == 1 && results[0].at("type") == "List[Tensor]";
  if (call.arguments.empty() || (!is_list && results[element].at("type") != "Tensor"))
    return std::nullopt;
  if (is_list || results.size() > 1) call.element = is_list ? rng.below(2) : element;
  return Candidate{std::move(call), std::move(drawing.operands)};
}

}  // namespace torchrift::generators
