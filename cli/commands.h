#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/decisions.h"
#include "dashboard/server.h"
#include "fuzz/cluster.h"
#include "fuzz/settings.h"

/// Each command returns its exit status, and throws UserError for status 2.
namespace torchrift::cli {

inline constexpr const char* kDefaultDatabase = "torchrift.db";

/// For users' scripts.
struct ScriptOptions {
  /// What follows `--`.
  std::vector<std::string> arguments;
  std::string test;
  int64_t timeout_seconds = 300;
  bool no_store = false;
  /// Whether `--device cpu` was spelled out.
  bool moves_to_cpu = false;
};

/// All flags. Each command reads those that it has.
struct Options {
  std::string database = kDefaultDatabase;
  bool json = false;
  CampaignSettings campaign;
  ClusterSettings cluster;
  bool fail_on_new = false;
  /// Unset for the file that comes with torchrift, empty for none.
  std::optional<std::string> suppressions;
  std::string markdown;
  std::string junit;
  int64_t count = 0;
  std::string output;
  /// A finding's id, or a script's path.
  std::optional<std::string> id;
  /// Several ids, or several databases.
  std::vector<std::string> words;
  bool records_requests = false;
  ScriptOptions script;
  TriageChange change;
  bool undoes = false;
  dashboard::Listener listener;
};

int fuzz(const Options& options);
int generate(const Options& options);
int check(const Options& options);
int list(const Options& options);
int show(const Options& options);
int repro(const Options& options);
int reduce(const Options& options);
int report(const Options& options);
int retest(const Options& options);
int triage(const Options& options);
int merge(const Options& options);
int judge(const Options& options);
int serve_dashboard(const Options& options);
int bisect(const Options& options);
int list_targets(const Options& options);
int ops(const Options& options);
int doctor(const Options& options);

}  // namespace torchrift::cli
