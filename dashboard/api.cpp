#include "dashboard/api.h"

#include <fmt/format.h>

#include <charconv>

#include "corpus/decisions.h"
#include "corpus/finding_json.h"
#include "corpus/sql.h"
#include "support/error.h"

namespace torchrift::dashboard {
namespace {

constexpr size_t kMostAtOnce = 1000;

Finding finding_named(Store& store, const std::string& id) {
  try {
    return store.finding(id);
  } catch (const UserError& error) {
    throw Refusal(404, error.what());
  }
}

Json case_numbered(Store& store, int64_t id) {
  Json rows =
      sql::rows_of(sql::query(store.database(),
                              "SELECT id, campaign_id AS campaign, finding_id AS finding, "
                              "state, family, detail, original, reduced FROM cases WHERE id = ?",
                              id));
  if (rows.empty()) throw Refusal(404, fmt::format("there is no case {}", id));
  return rows[0];
}

TriageChange change_in(const Json& body) {
  TriageChange change;
  const std::map<std::string, std::optional<std::string>*> texts{
      {"decision", &change.decision},
      {"note", &change.note},
      {"url", &change.url},
      {"duplicate_of", &change.duplicate_of}};
  for (const auto& [key, value] : body.items()) {
    if (key == "split" && value.is_number_integer()) {
      change.split = value;
    } else if (texts.contains(key) && value.is_string()) {
      *texts.at(key) = value.get<std::string>();
    } else if (key != "ids" && key != "revisions") {
      throw UserError(fmt::format("'{}' is unknown, or of the wrong type", key));
    }
  }
  if (body.size() < 2 + body.count("revisions"))
    throw UserError("give a decision, note, url, duplicate_of or split");
  return change;
}

std::vector<std::string> ids_in(Store& store, const Json& body) {
  const bool is_valid = body.is_object() && body.contains("ids") && body["ids"].is_array() &&
                        !body["ids"].empty() && body["ids"].size() <= kMostAtOnce &&
                        std::ranges::all_of(body["ids"], &Json::is_string);
  if (!is_valid) throw UserError(fmt::format("the body needs `ids`, 1 to {} strings", kMostAtOnce));
  std::vector<std::string> ids;
  for (const Json& id : body["ids"]) ids.push_back(finding_named(store, id).id);
  return ids;
}

}  // namespace

int64_t number_in(const std::string& text, const std::string& name, int64_t most) {
  int64_t number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number < 1 || number > most)
    throw UserError(fmt::format("{} must be a whole number from 1 to {}", name, most));
  return number;
}

Json get(Store& store, const Source& source, const std::string& path,
         const Parameters& parameters) {
  // One snapshot, however much a campaign writes meanwhile.
  const SQLite::Transaction reading(store.database());
  if (path == "findings") return list_findings(store, source.suppressions, parameters);
  if (path == "filters") return list_filters(store);
  if (path == "campaigns") return list_campaigns(store);
  if (path == "coverage") return coverage(store, source.parts, 0);
  if (path == "overview") {
    Json value = overview(store);
    value["database"] = std::filesystem::path(source.database).filename();
    value["command_line"] = source.command_line;
    return value;
  }
  const size_t slash = path.find('/');
  const std::string collection = path.substr(0, slash);
  const std::string id = slash == std::string::npos ? "" : path.substr(slash + 1);
  if (collection == "campaigns") return campaign(store, number_in(id, "a campaign's id"));
  if (collection == "coverage")
    return coverage(store, source.parts, number_in(id, "a campaign's id"));
  if (collection == "cases") return case_numbered(store, number_in(id, "a case's id"));
  if (collection != "findings") throw Refusal(404, "there is no such resource");
  const Finding finding = finding_named(store, id);
  Json value = details_of(store, finding, source.suppressions);
  value.update(evidence_of(store, finding));
  return value;
}

Json post(Store& store, const std::string& path, const Json& body) {
  if (path != "triage" && path != "undo")
    throw Refusal(404, "only /api/triage and /api/undo take a POST");
  const std::vector<std::string> ids = ids_in(store, body);
  const Json revisions = body.value("revisions", Json::object());
  if (!revisions.is_object() || !std::ranges::all_of(revisions, &Json::is_number_integer))
    throw UserError("`revisions` must have a whole number for each id");
  try {
    if (path == "undo") {
      undo_decision(store, ids, revisions);
    } else {
      decide(store, ids, change_in(body), revisions);
    }
  } catch (const StaleDecision& error) {
    throw Refusal(409, error.what());
  }
  Json findings = Json::array();
  for (const std::string& id : ids) findings.push_back(overview_of(store.finding(id)));
  return {{"findings", findings}};
}

}  // namespace torchrift::dashboard
