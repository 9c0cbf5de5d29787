// The part of `Store` that keeps findings.

#include <fmt/format.h>

#include "corpus/history.h"
#include "corpus/sql.h"
#include "corpus/store.h"
#include "observations/wire.h"
#include "support/error.h"

namespace torchrift {
namespace {

using sql::begin;
using sql::json_in;
using sql::query;

constexpr std::string_view kSelectFindings =
    "SELECT findings.*, symptom, cases.detail, original, reduced, "
    "(SELECT count(*) + total(is_undone) FROM decisions WHERE finding_id = findings.id) AS "
    "revision "
    "{} FROM findings "
    "JOIN cases ON cases.id = case_id {}";
constexpr std::string_view kGravestFirst = "ORDER BY gravity, count DESC, findings.id";

Finding finding_in(const SQLite::Statement& row) {
  const Json essentials = json_in(row, "essentials");
  const Json evidence = json_in(row, "evidence");
  return {.id = row.getColumn("id"),
          .signature = row.getColumn("signature"),
          .title = row.getColumn("title"),
          .family = row.getColumn("family"),
          .symptom = json_in(row, "symptom"),
          .essentials = {essentials.at("operators"), essentials.at("traits"),
                         essentials.value("extent", Extent{})},
          .detail = row.getColumn("detail"),
          .reduced = row.getColumn("reduced"),
          .reproducer = row.getColumn("reproducer"),
          .step = evidence.at("step"),
          .expression = evidence.at("expression"),
          .stages = evidence.at("stages"),
          .layers = evidence.value("layers", std::vector<Submodule>{}),
          .culprit = evidence.value("culprit", Suspect{}),
          .plain_title = evidence.value("plain_title", ""),
          .bisection = evidence.value("bisection", Bisection{}),
          .status = row.getColumn("status"),
          .count = row.getColumn("count"),
          .case_id = row.getColumn("case_id"),
          .original = row.getColumn("original"),
          .first_seen = row.getColumn("first_seen"),
          .last_seen = row.getColumn("last_seen"),
          .first_version = row.getColumn("first_version"),
          .last_version = row.getColumn("last_version"),
          .triage = {row.getColumn("decision"), row.getColumn("note"), row.getColumn("url"),
                     row.getColumn("duplicate_of"), row.getColumn("revision").getInt64()}};
}

template <class... Values>
std::vector<Finding> select(SQLite::Database& database, std::string_view clauses,
                            const Values&... values) {
  std::vector<Finding> findings;
  for (auto row = query(database, fmt::format(kSelectFindings, "", clauses), values...);
       row.executeStep();)
    findings.push_back(finding_in(row));
  return findings;
}

Json evidence_of(const Finding& finding) {
  return {{"step", finding.step},          {"expression", finding.expression},
          {"stages", finding.stages},      {"layers", finding.layers},
          {"culprit", finding.culprit},    {"plain_title", finding.plain_title},
          {"bisection", finding.bisection}};
}

bool is_fixed(SQLite::Database& database, const std::string& id) {
  return query(database, "SELECT 1 FROM findings WHERE id = ? AND status = 'fixed'", id)
      .executeStep();
}

void show_case(SQLite::Database& database, const Finding& finding, int64_t case_id) {
  // These belong to the finding, whichever case it shows.
  Json evidence = evidence_of(finding);
  for (const char* key : {"plain_title", "bisection"}) evidence.erase(key);
  query(database,
        "UPDATE findings SET reproducer = ?, evidence = json_patch(evidence, ?), case_id = ? "
        "WHERE id = ?",
        finding.reproducer, dump(evidence), case_id, finding.id)
      .exec();
}

}  // namespace

void Store::join_finding(int64_t case_id, const std::string& finding_id) {
  auto transaction = begin(database_);
  // A case that has waited must not move the finding's news back to a campaign that is over.
  query(database_, R"sql(
    UPDATE cases SET campaign_id = (
      SELECT max(campaign_id) FROM cases WHERE id = ?1 OR finding_id = ?2 AND state = 'reduced')
    WHERE id = ?1 AND state = 'pending')sql",
        case_id, finding_id)
      .exec();
  link(case_id, finding_id, "duplicate");
  // A duplicate keeps its program; what it showed is the finding's, and tensors are large.
  query(database_,
        "DELETE FROM observations WHERE case_id = ?1 AND "
        "(SELECT state FROM cases WHERE id = ?1) = 'duplicate'",
        case_id)
      .exec();
  transaction.commit();
}

bool Store::add_finding(int64_t case_id, const Finding& finding, const ObservedPair& observed,
                        std::optional<int64_t> campaign_id) {
  auto transaction = begin(database_);
  if (campaign_id) {
    query(database_, "UPDATE cases SET campaign_id = ? WHERE id = ? AND state = 'pending'",
          *campaign_id, case_id)
        .exec();
  }
  const Json essentials{{"operators", finding.essentials.operators},
                        {"traits", finding.essentials.traits},
                        {"extent", finding.essentials.extent}};
  const Symptom& symptom = finding.symptom;
  const bool was_fixed = is_fixed(database_, finding.id);
  const bool is_new =
      query(database_, R"sql(
        INSERT OR IGNORE INTO findings (id, title, kind, gravity, stage, family, essentials,
                                        case_id, signature, evidence, reproducer)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))sql",
            finding.id, finding.title, std::string(name_of(symptom.kind)),
            static_cast<int>(symptom.kind), symptom.stage, finding.family, dump(essentials),
            case_id, finding.signature, dump(evidence_of(finding)), finding.reproducer)
          .exec() > 0;
  save_reduced(case_id, finding, observed);
  link(case_id, finding.id, "reduced");
  // The stored reproducer passes by now, and this one does not.
  if (was_fixed && !is_fixed(database_, finding.id)) show_case(database_, finding, case_id);
  transaction.commit();
  return is_new;
}

void Store::replace_reproducer(const Finding& finding, const ObservedPair& observed) {
  auto transaction = begin(database_);
  show_case(database_, finding, finding.case_id);
  save_reduced(finding.case_id, finding, observed);
  transaction.commit();
}

void Store::save_extent(const std::string& finding_id, const Extent& extent) {
  query(database_,
        "UPDATE findings SET essentials = json_set(essentials, '$.extent', json(?)) WHERE id = ?",
        dump(extent), finding_id)
      .exec();
}

void Store::save_bisection(const std::string& finding_id, const Bisection& bisection) {
  query(database_,
        "UPDATE findings SET evidence = json_set(evidence, '$.bisection', json(?)) WHERE id = ?",
        dump(bisection), finding_id)
      .exec();
}

void Store::add_sighting(int64_t campaign_id, const std::string& finding_id,
                         const Sighting& sighting) {
  auto transaction = begin(database_);
  history::add_sighting(database_, campaign_id, finding_id, sighting);
  transaction.commit();
}

std::vector<Finding> Store::findings() { return select(database_, kGravestFirst); }

std::vector<Finding> Store::findings_to_retest() {
  return select(database_,
                "ORDER BY (SELECT max(campaign_id) FROM sightings WHERE finding_id = findings.id), "
                "findings.id");
}

std::vector<std::pair<Finding, bool>> Store::findings_of(int64_t campaign_id) {
  std::vector<std::pair<Finding, bool>> findings;
  const std::string clauses = fmt::format(
      "JOIN sightings ON sightings.finding_id = findings.id WHERE sightings.campaign_id = ? {}",
      kGravestFirst);
  auto row =
      query(database_,
            fmt::format(kSelectFindings, ", sightings.status AS status_then, is_news", clauses),
            campaign_id);
  while (row.executeStep()) {
    findings.emplace_back(finding_in(row), row.getColumn("is_news").getInt() != 0);
    findings.back().first.status = row.getColumn("status_then").getString();
  }
  return findings;
}

Finding Store::finding(const std::string& prefix) {
  const std::vector<Finding> matches =
      select(database_, "WHERE ?1 != '' AND findings.id >= ?1 AND findings.id < ?1 || '~' LIMIT 2",
             prefix);
  if (matches.empty())
    throw UserError(fmt::format("no finding has the id '{}'; `list` shows them", prefix));
  if (matches.size() > 1) {
    throw UserError(
        fmt::format("several findings have an id that starts with '{}'; give more of it", prefix));
  }
  return matches[0];
}

Target Store::target_of(const Finding& finding) {
  auto row = query(database_,
                   "SELECT targets.* FROM cases JOIN campaigns ON campaigns.id = campaign_id "
                   "JOIN targets ON targets.id = target_id WHERE cases.id = ?",
                   finding.case_id);
  row.executeStep();
  return {.python = row.getColumn("python"),
          .python_version = row.getColumn("python_version"),
          .torch_version = row.getColumn("torch_version"),
          .compiler = row.getColumn("compiler"),
          .pyro_version = row.getColumn("pyro_version")};
}

std::optional<ObservedPair> Store::observations(const Finding& finding) {
  auto row =
      query(database_, "SELECT * FROM observations WHERE case_id = ? AND program = 'reduced'",
            finding.case_id);
  if (!row.executeStep()) return std::nullopt;
  return ObservedPair{json_in(row, "eager"), json_in(row, "other"), json_in(row, "float64")};
}

void Store::save_reduced(int64_t case_id, const Finding& finding, const ObservedPair& observed) {
  query(database_, "UPDATE cases SET reduced = ?, symptom = ?, detail = ? WHERE id = ?",
        finding.reduced, dump(finding.symptom), finding.detail, case_id)
      .exec();
  save_observations(case_id, "reduced", observed);
}

void Store::link(int64_t case_id, const std::string& finding_id, const char* state) {
  auto linked = query(database_,
                      "UPDATE cases SET finding_id = ?, state = ? WHERE id = ? AND "
                      "state = 'pending' RETURNING campaign_id",
                      finding_id, state, case_id);
  if (!linked.executeStep()) return;  // another campaign came first
  const int64_t campaign_id = linked.getColumn(0).getInt64();
  linked.reset();
  query(database_, "UPDATE findings SET count = count + 1 WHERE id = ?", finding_id).exec();
  history::add_sighting(database_, campaign_id, finding_id, {});
}

}  // namespace torchrift
