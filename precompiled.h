#pragma once

// Parsed once for the whole build. Each file still includes what it uses.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "corpus/records.h"
#include "observations/run.h"
#include "observations/verdict.h"
#include "program/operator.h"
#include "program/program.h"
#include "routes/routes.h"
#include "support/channel.h"
#include "support/files.h"
#include "support/rng.h"
#include "support/text.h"

/// Nothing calls these. They instantiate here what most files would each instantiate again.
namespace torchrift::precompiled {

template <class Value>
void copy(Value& value, std::vector<Value>& list, std::optional<Value>& maybe) {
  value = Value(value);
  list.push_back(value);
  list.push_back(Value(value));
  const std::vector<Value> other_list = list;
  list = other_list;
  maybe = value;
}

inline auto copies() {
  return std::tuple(&copy<Program>, &copy<Statement>, &copy<Argument>, &copy<Verdict>,
                    &copy<Observation>, &copy<std::string>, &copy<int64_t>);
}

inline std::string texts(std::map<std::string, std::string> words, std::set<std::string> names) {
  Json json = Json::parse(words[""]);
  names.insert(json.at("").get<std::string>());
  json = {1, 1.0, true, int64_t{}, words[""], std::vector<std::string>{}};
  return fmt::format("{} {} {}", json.dump(), 1, 1.0);
}

}  // namespace torchrift::precompiled
