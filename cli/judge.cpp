#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "fuzz/summary.h"
#include "subjects/recording.h"
#include "support/error.h"

namespace torchrift::cli {

int judge(const Options& options) {
  const std::string& path = options.id.value();
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) throw UserError("cannot read " + path);
  int64_t passed = 0;
  Counts skips;
  Json failures = Json::array();
  int64_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    try {
      const Json record = Json::parse(line);
      const Verdict verdict = judge_replies(record);
      passed += verdict.passed() ? 1 : 0;
      if (verdict.skipped()) ++skips[verdict.reason];
      if (!verdict.failed()) continue;
      failures.push_back({{"script", record.at("script")},
                          {"kind", name_of(verdict.symptom.kind)},
                          {"stage", verdict.symptom.stage},
                          {"detail", verdict.evidence.detail}});
    } catch (const std::exception& error) {
      throw UserError(
          fmt::format("{}, line {}: not a record with replies: {}", path, number, error.what()));
    }
  }
  if (options.json) {
    print_json({{"passed", passed}, {"skips", skips}, {"discrepancies", failures}});
  } else {
    for (const Json& failure : failures)
      print(fmt::format("{}: {}\n", failure["script"].get<std::string>(),
                        failure["detail"].get<std::string>()));
    print(fmt::format("Of {}: {} agree, {} differ, {} skipped.\n", number, passed, failures.size(),
                      number - passed - std::ssize(failures)));
  }
  return failures.empty() ? 0 : 1;
}

}  // namespace torchrift::cli
