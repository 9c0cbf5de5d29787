#include "fuzz/messages.h"

#include <nlohmann/json.hpp>

#include "observations/wire.h"

// The library writes std::optional but does not read it.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

namespace torchrift {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, kind, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sighting, result, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Retested, finding_id, sighting, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CorpusEntry, family, program, features)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Case, id, family, symptom, detail, original, reduced, attempts,
                                   is_split)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObservedPair, eager, other, float64)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Essentials, operators, traits, extent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Avoided, essentials, stage, stages, cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, id, signature, title, family, symptom, essentials,
                                   detail, reduced, reproducer, step, expression, stages, layers,
                                   culprit, plain_title)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Costs, cheap, codegen, triage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CampaignSettings, seconds, cases, seed, jobs, families, routes,
                                   python, reduce_share, timeout_seconds, memory_mib, cache_mib,
                                   uses_cuda, replays, is_sandboxed, uses_feedback, model, focus,
                                   base)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TriageResult, outcome, finding, observed, reason, lines_before,
                                   queries, nominal_seconds, extents)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Start, settings, seed, folder, slot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, corpus, triage, known, seconds, retest, avoided, reached)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeftOut, module, families, routes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ready, target, routes, left_out, notices, changed_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Refused, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tracing, drawn, reached, traced)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Examined, entry, invalid, results, discrepancy, observed,
                                   dispute, costs, parts, tracing, operator_calls, held,
                                   changed_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, reduced)

namespace {

std::optional<Json> receive(Channel& channel) {
  Json message;
  if (channel.receive(message) != Channel::Status::Received) return std::nullopt;
  return std::make_optional<Json>(std::move(message));
}

template <size_t Index = 0>
std::optional<Report> read_report(const Json& message) {
  if constexpr (Index == std::variant_size_v<Report>) {
    return std::nullopt;
  } else {
    if (message.at("type") != Index) return read_report<Index + 1>(message);
    return Report(message.at("content").get<std::variant_alternative_t<Index, Report>>());
  }
}

}  // namespace

bool send(Channel& channel, const Start& start) { return channel.send(start); }
bool send(Channel& channel, const Order& order) { return channel.send(order); }

bool send(Channel& channel, const Report& report) {
  return channel.send(
      {{"type", report.index()},
       {"content", std::visit([](const auto& content) { return Json(content); }, report)}});
}

std::optional<Start> receive_start(Channel& channel) {
  const auto message = receive(channel);
  return message ? std::optional(message->get<Start>()) : std::nullopt;
}

std::optional<Order> receive_order(Channel& channel) {
  const auto message = receive(channel);
  return message ? std::optional(message->get<Order>()) : std::nullopt;
}

std::optional<Report> receive_report(Channel& channel) {
  const auto message = receive(channel);
  return message ? read_report(*message) : std::nullopt;
}

Json json_of(const CampaignSettings& settings) { return settings; }

}  // namespace torchrift
