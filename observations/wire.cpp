#include "observations/wire.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

#include "support/error.h"

namespace torchrift {
namespace {

constexpr std::array<std::string_view, 3> kRoles{"output", "input", "gradient"};
constexpr std::array<std::string_view, 5> kOutcomes{"returned", "raised", "crashed", "timed-out",
                                                    "out-of-memory"};

constexpr std::array<std::string_view, 4> kEncodings{"float32", "float64", "int8", "int64"};

template <class Enum>
Enum read_enum(const Json& json, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) throw std::invalid_argument("unknown name " + dump(json));
  return static_cast<Enum>(found - names.begin());
}

template <class Word>
std::string to_hex(const std::vector<Word>& words) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const std::byte byte : std::as_bytes(std::span(words))) {
    hex += kDigits[std::to_integer<size_t>(byte) >> 4];
    hex += kDigits[std::to_integer<size_t>(byte) & 15];
  }
  return hex;
}

template <class Word>
std::vector<Word> from_hex(const std::string& hex) {
  if (hex.size() % (2 * sizeof(Word)) != 0) throw std::invalid_argument("elements are cut short");
  std::vector<Word> words(hex.size() / (2 * sizeof(Word)));
  const char* digits = hex.data();
  for (std::byte& byte : std::as_writable_bytes(std::span(words))) {
    uint8_t value = 0;
    if (std::from_chars(digits, digits + 2, value, 16).ptr != digits + 2)
      throw std::invalid_argument("elements are not hex");
    byte = std::byte{value};
    digits += 2;
  }
  return words;
}

Elements read_elements(const Json& json, int64_t count, const Spool* spool) {
  if (json.contains("reals")) return Elements(from_hex<double>(json.at("reals")));
  if (!json.contains("spooled")) return Elements(from_hex<int64_t>(json.value("integers", "")));
  if (spool == nullptr || count < 0 || count > INT64_MAX / 8)
    throw std::invalid_argument("elements are missing");
  const auto encoding = read_enum<Elements::Encoding>(json.at("spooled").at(0), kEncodings);
  return {encoding, spool->read(json.at("spooled").at(1), count * Elements::width_of(encoding)),
          static_cast<size_t>(count)};
}

Snapshot read_snapshot(const Json& json, const Spool* spool) {
  Snapshot snapshot{.step = json.value("step", size_t{0}),
                    .role = read_enum<Role>(json.at("role"), kRoles),
                    .name = json.at("name"),
                    .type = json.value("type", ""),
                    .text = json.value("text", ""),
                    .same_as = json.value("same_as", ""),
                    .dtype_name = json.value("dtype", ""),
                    .shape = json.value("shape", Shape{}),
                    .requires_grad = json.value("requires_grad", false),
                    .storage = json.value("storage", int64_t{0}),
                    .before = json.value("before", uint64_t{0}),
                    .is_untouched = json.value("is_untouched", false),
                    .is_backends = json.value("is_backends", false),
                    .is_optional = json.value("is_optional", false),
                    .is_optimized = json.value("is_optimized", false)};
  const int64_t count = snapshot.has_elements() ? element_count(snapshot.shape) : 0;
  snapshot.elements = read_elements(json, count, spool);
  if (std::cmp_not_equal(snapshot.elements.size(), count) &&
      !(snapshot.is_untouched && snapshot.elements.empty()))
    throw std::invalid_argument("elements do not match the shape");
  return snapshot;
}

std::vector<Snapshot> read_snapshots(const Json& json, const Spool* spool) {
  std::vector<Snapshot> snapshots;
  for (const Json& item : json) snapshots.push_back(read_snapshot(item, spool));
  return snapshots;
}

/// What a finding shows; the rest only serves a comparison.
Json json_of(const Snapshot& snapshot) {
  Json json{{"step", snapshot.step},      {"role", kRoles.at(static_cast<size_t>(snapshot.role))},
            {"name", snapshot.name},      {"dtype", snapshot.dtype_name},
            {"shape", snapshot.shape},    {"requires_grad", snapshot.requires_grad},
            {"storage", snapshot.storage}};
  if (!snapshot.type.empty()) json["type"] = snapshot.type;
  if (!snapshot.text.empty()) json["text"] = snapshot.text;
  if (snapshot.is_untouched) json["is_untouched"] = true;
  const Elements& elements = snapshot.elements;
  if (elements.empty()) return json;
  json[elements.are_real() ? "reals" : "integers"] =
      elements.are_real() ? to_hex(elements.reals()) : to_hex(elements.integers());
  return json;
}

RunStep read_step(const Json& json, const std::shared_ptr<const Spool>& spool) {
  RunStep step{.label = json.at("label"),
               .line = json.at("line"),
               .stage = json.at("stage"),
               .observation = json,
               .inputs_digest = json.value("inputs_digest", uint64_t{0}),
               .is_exact = json.contains("rounding"),
               .excuse = json.value("excuse", "")};
  if (step.is_exact) step.tolerance = {.absolute = json.at("rounding")};
  if (!json.contains("spooled")) return step;
  step.reader = [spool, range = json.at("spooled").get<std::array<size_t, 2>>()] {
    try {
      const std::shared_ptr<const void> text = spool->read(range[0], range[1]);
      return read_snapshots(
          Json::parse(std::string_view(static_cast<const char*>(text.get()), range[1])),
          spool.get());
    } catch (const std::exception& error) {
      throw UserError(std::string("the record of a run cannot be read: ") + error.what());
    }
  };
  return step;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Failure, type, caught_as, message, frame, traceback,
                                                limit, is_suppressed, was_promised)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Mistake, what, cure, line)

void to_json(Json& json, const Observation& observation) {
  json = {{"outcome", kOutcomes.at(static_cast<size_t>(observation.outcome))},
          {"snapshots", Json::array()},
          {"compiled_graphs", observation.compiled_graphs}};
  for (const Snapshot& snapshot : observation.snapshots)
    json["snapshots"].push_back(json_of(snapshot));
  if (observation.outcome != Outcome::Returned) json["failure"] = observation.failure;
}

Observation read_observation(const Json& json, const Spool* spool) {
  using Texts = std::vector<std::string>;
  Observation observation{.outcome = read_enum<Outcome>(json.at("outcome"), kOutcomes),
                          .failure = json.value("failure", Failure{}),
                          .compiled_graphs = json.value("compiled_graphs", 0),
                          .interpreted_lines = json.value("interpreted_lines", std::vector<int>{}),
                          .stopping_lines = json.value("stopping_lines", std::vector<int>{}),
                          .not_compared = json.value("not_compared", Texts{}),
                          .draws_random = json.value("draws_random", false),
                          .uses_half = json.value("uses_half", false),
                          .saw_non_finite = json.value("saw_non_finite", false),
                          .asks_if_compiled = json.value("asks_if_compiled", false),
                          .hazards = json.value("hazards", Texts{}),
                          .mistake = json.value("mistake", Mistake{}),
                          .suspects = json.value("suspects", std::vector<Suspect>{})};
  if (json.contains("snapshots"))
    observation.snapshots = read_snapshots(json.at("snapshots"), spool);
  return observation;
}

void from_json(const Json& json, Observation& observation) {
  observation = read_observation(json, nullptr);
}

Run read_run(const Json& json, const std::shared_ptr<const Spool>& spool) {
  Run run{.ending = json.at("ending"), .failed_lines = json.value("failed_lines", std::set<int>{})};
  run.layers = json.value("layers", std::vector<Submodule>{});
  if (json.contains("steps")) {
    for (const Json& step : json.at("steps")) run.steps.push_back(read_step(step, spool));
  }
  return run;
}

void to_json(Json& json, const Target& target) {
  json = {{"python", target.python},
          {"python_version", target.python_version},
          {"torch_version", target.torch_version},
          {"compiler", target.compiler},
          {"has_line_coverage", target.has_line_coverage},
          {"pyro_version", target.pyro_version},
          {"capabilities", target.capabilities}};
}

void from_json(const Json& json, Target& target) {
  target = {json.value("python", ""), json.at("python_version"),    json.at("torch_version"),
            json.at("compiler"),      json.at("has_line_coverage"), json.at("pyro_version")};
  if (json.contains("capabilities")) json.at("capabilities").get_to(target.capabilities);
  if (json.contains("switches")) json.at("switches").get_to(target.switches);
}

void to_json(Json& json, const Symptom& symptom) {
  json = {{"kind", name_of(symptom.kind)},
          {"stage", symptom.stage},
          {"type", symptom.type},
          {"frame", symptom.frame},
          {"message", symptom.message}};
}

void from_json(const Json& json, Symptom& symptom) {
  const auto kind = parse_kind(json.at("kind").get<std::string>());
  if (!kind) throw std::invalid_argument("unknown kind " + dump(json.at("kind")));
  symptom = {*kind, json.at("stage"), json.at("type"), json.at("frame"), json.at("message")};
}

}  // namespace torchrift
