// Searching, filtering and sorting the findings.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>
#include <ranges>
#include <sstream>

#include "corpus/finding_json.h"
#include "corpus/sql.h"
#include "dashboard/api.h"
#include "support/error.h"

namespace torchrift::dashboard {
namespace {

constexpr int64_t kLongestPage = 1000;
constexpr int64_t kLastPage = 1'000'000'000;

/// By parameter, a condition in which `@` stands for its value.
const std::map<std::string, std::string>& conditions() {
  static const std::map<std::string, std::string> kConditions{
      {"q", R"sql(NOT EXISTS (
         SELECT 1 FROM json_each(@)
         WHERE NOT instr(lower(findings.id || ' ' || title || ' ' || note), lower(value))))sql"},
      {"silent", fmt::format("(gravity < {}) = (@ = 'true')", static_cast<int>(Kind::Crash))},
      {"status", "status = @"},
      {"kind", "kind = @"},
      {"stage", "stage = @"},
      {"family", "family = @"},
      {"triage", "decision = iif(@ = 'untriaged', '', @)"},
      {"route", "(stage = @ OR instr(evidence, json_array(@, 'differs')))"},
      {"operator", R"((instr(essentials, json_quote(@)) OR instr(essentials, '"' || @ || '(')))"},
      {"campaign",
       "id IN (SELECT finding_id FROM sightings WHERE campaign_id = @ AND result = 'same')"},
      {"version", R"sql(id IN (
         SELECT finding_id FROM sightings WHERE result = 'same' AND campaign_id IN (
           SELECT campaigns.id FROM campaigns JOIN targets ON targets.id = target_id
           WHERE torch_version = @)))sql"}};
  return kConditions;
}

std::string order_by(const std::string& sort) {
  static const std::map<std::string, std::string> kColumns{
      {"kind", "gravity"},          {"title", "title"},        {"status", "status"},
      {"stage", "stage"},           {"family", "family"},      {"count", "count"},
      {"first_seen", "first_seen"}, {"last_seen", "last_seen"}};
  const bool descends = sort.starts_with('-');
  const auto column = kColumns.find(sort.substr(descends ? 1 : 0));
  if (column == kColumns.end()) {
    throw UserError(fmt::format("sort must be one of {}, with - for descending",
                                fmt::join(std::views::keys(kColumns), ", ")));
  }
  return fmt::format("{} {}, count DESC, id", column->second, descends ? "DESC" : "");
}

std::string take(Parameters& parameters, const char* name, const char* fallback) {
  const auto given = parameters.extract(name);
  return given ? given.mapped() : fallback;
}

}  // namespace

Json list_findings(Store& store, const Suppressions& suppressions, Parameters parameters) {
  std::erase_if(parameters, [](const auto& parameter) { return parameter.second.empty(); });
  const int64_t page = number_in(take(parameters, "page", "1"), "page", kLastPage);
  const int64_t length = number_in(take(parameters, "per_page", "50"), "per_page", kLongestPage);
  const std::string order = order_by(take(parameters, "sort", "kind"));
  if (const auto words = parameters.find("q"); words != parameters.end()) {
    std::istringstream text(words->second);
    words->second = dump(std::vector<std::string>(std::istream_iterator<std::string>(text), {}));
  }
  if (parameters.contains("silent") && parameters["silent"] != "true" &&
      parameters["silent"] != "false")
    throw UserError("silent must be true or false");
  std::string where = "true";
  for (const std::string& name : std::views::keys(parameters)) {
    if (!conditions().contains(name)) throw UserError(fmt::format("unknown parameter '{}'", name));
    where += " AND ";
    for (const char letter : conditions().at(name))
      where += letter == '@' ? "@" + name : std::string(1, letter);
  }
  const auto run = [&](const std::string& sql) {
    SQLite::Statement statement(store.database(), sql);
    for (const auto& [name, value] : parameters) statement.bind("@" + name, value);
    return sql::rows_of(std::move(statement));
  };
  Json findings = Json::array();
  for (const Json& row :
       run(fmt::format("SELECT id FROM findings WHERE {} ORDER BY {} LIMIT {} OFFSET {}", where,
                       order, length, (page - 1) * length)))
    findings.push_back(overview_of(store.finding(row["id"]), suppressions));
  return {{"total", run("SELECT count(*) AS total FROM findings WHERE " + where)[0]["total"]},
          {"page", page},
          {"per_page", length},
          {"findings", findings}};
}

Json list_filters(Store& store) {
  const auto values = [&](const std::string& sql) {
    std::vector<std::string> found;
    for (SQLite::Statement row(store.database(), sql); row.executeStep();)
      found.push_back(row.getColumn(0));
    return found;
  };
  Json filters;
  for (const char* name : {"status", "kind", "stage", "family"})
    filters[name] = values(fmt::format("SELECT DISTINCT {0} FROM findings ORDER BY {0}", name));
  filters["triage"] =
      values("SELECT DISTINCT iif(decision = '', 'untriaged', decision) FROM findings ORDER BY 1");
  filters["route"] = values(
      "SELECT stage FROM findings UNION SELECT value ->> 0 FROM findings, "
      "json_each(evidence, '$.stages') WHERE value ->> 1 = 'differs'");
  filters["operator"] = values(
      "SELECT DISTINCT substr(value, 1, instr(value || '(', '(') - 1) FROM findings, "
      "json_each(essentials, '$.operators') ORDER BY 1");
  filters["version"] = values("SELECT DISTINCT torch_version FROM targets ORDER BY 1");
  filters["campaign"] = values("SELECT id FROM campaigns ORDER BY started_at DESC LIMIT 100");
  return filters;
}

}  // namespace torchrift::dashboard
