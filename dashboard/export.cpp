#include "dashboard/export.h"

#include <fmt/format.h>

#include "corpus/finding_json.h"
#include "corpus/sql.h"
#include "dashboard/api.h"
#include "dashboard/assets.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::dashboard {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLive = R"(data-mode="live")";

/// A script, since a page in a file may not fetch. The name is in hex, whatever an id holds.
void write_reply(const fs::path& folder, const std::string& path, const Json& reply) {
  std::string name;
  for (const unsigned char letter : path) name += fmt::format("{:02x}", letter);
  const std::string text = reply.dump(-1, ' ', true, Json::error_handler_t::replace);
  write_file(folder / "data" / (name + ".js"),
             fmt::format("torchriftReply({}, {});\n", dump(path), text));
}

/// With all that the page needs to filter them by itself.
Json all_findings(Store& store, const Suppressions& suppressions) {
  Json findings = Json::array();
  for (const Finding& finding : store.findings()) {
    Json& row = findings.emplace_back(overview_of(finding, suppressions));
    row["gravity"] = static_cast<int>(finding.symptom.kind);
    row["route"] = Json::array({finding.symptom.stage});
    for (const auto& [route, result] : finding.stages) {
      if (result == "differs") row["route"].push_back(route);
    }
    auto seen = sql::query(store.database(),
                           "SELECT campaign_id, torch_version FROM sightings JOIN campaigns ON "
                           "campaigns.id = campaign_id JOIN targets ON targets.id = target_id "
                           "WHERE finding_id = ? AND result = 'same'",
                           finding.id);
    while (seen.executeStep()) {
      row["campaign"].push_back(seen.getColumn(0).getString());
      row["version"].push_back(seen.getColumn(1).getString());
    }
  }
  return findings;
}

}  // namespace

fs::path export_site(const Source& source, const fs::path& folder) {
  Store store(source.database, Store::Mode::MustExist);
  const fs::path marker = folder / "data/made-by-torchrift";
  if (fs::is_directory(folder) && !fs::is_empty(folder) && !fs::exists(marker))
    throw UserError(
        fmt::format("{} has other files; choose a new or empty folder", folder.string()));
  make_folder(folder);
  fs::remove_all(folder / "data");
  make_folder(folder / "data");
  write_file(marker, "");
  for (const Asset& asset : assets()) {
    std::string content(asset.content);
    if (&asset == assets().data())
      content.replace(content.find(kLive), kLive.size(), R"(data-mode="copy")");
    write_file(folder / asset.name, content);
  }
  const auto save = [&](const std::string& path) {
    Json reply = get(store, source, path);
    reply.erase("command_line");  // it has this machine's paths
    write_reply(folder, path, reply);
    return reply;
  };
  for (const char* path : {"overview", "filters", "coverage"}) save(path);
  const Json campaigns = save("campaigns");
  for (const Json& row : campaigns["campaigns"]) {
    save("campaigns/" + dump(row["id"]));
    if (row["kind"] == "fuzz") save("coverage/" + dump(row["id"]));
  }
  const Json findings = all_findings(store, source.suppressions);
  write_reply(folder, "findings", findings);
  for (const Json& row : findings) {
    const Json details = save("findings/" + row["id"].get<std::string>());
    for (const Json& item : details["cases"]) save("cases/" + dump(item["id"]));
  }
  return folder / assets()[0].name;
}

}  // namespace torchrift::dashboard
