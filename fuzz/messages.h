#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "corpus/records.h"
#include "fuzz/schedule.h"
#include "fuzz/selection.h"
#include "fuzz/settings.h"
#include "fuzz/steering.h"
#include "subjects/tracing.h"
#include "support/channel.h"
#include "triage/retest.h"
#include "triage/triage.h"

/// What the supervisor and a job say to each other. After `Start`, the job sends a report and waits
/// for an order, again and again. Only `Progress` gets no order.
namespace torchrift {

struct Start {
  CampaignSettings settings;
  /// Differs for each job and each restart.
  uint64_t seed = 0;
  /// For libFuzzer's files. The supervisor removes it.
  std::string folder;
  /// Its place among the jobs, which a restart keeps.
  int64_t slot = 0;
};

struct Order {
  /// Corpus entries that the job has not been told of.
  std::vector<CorpusEntry> corpus;
  /// A case to triage within so many seconds (0: no limit). Without one, examine a program.
  std::optional<Case> triage;
  std::vector<Finding> known;
  double seconds = 0;
  /// Or a finding whose reproducer is to be run.
  std::optional<Finding> retest;
  std::vector<Avoided> avoided;
  /// In a job's first order: all that the corpus has reached.
  std::vector<uint32_t> reached;
};

struct Ready {
  Target target;
  /// Those that will run.
  std::vector<std::string> routes;
  /// The families and routes that the target lacks something for.
  std::vector<LeftOut> left_out;
  std::vector<std::string> notices;
  /// Those in which the target differs from its base, each with whether importing has run it.
  std::map<std::string, bool> changed_lines;
};

struct Refused {
  std::string error;
};

/// What came of one program.
struct Examined {
  /// With no features when it reached nothing new, or is not to be mutated further.
  CorpusEntry entry;
  /// Why the target's eager run did not accept it; empty when it did.
  std::string invalid;
  /// By route: "pass", "fail", or the reason for a skip.
  std::map<std::string, std::string> results;
  std::optional<Case> discrepancy;
  std::optional<ObservedPair> observed;
  /// The built-in executor and the target's eager run differ, on one version of PyTorch.
  std::optional<Case> dispute;
  Costs costs;
  std::set<Part> parts;
  /// Only its counts leave the job.
  Tracing tracing;
  /// By route, where it has a verdict.
  std::map<std::string, int64_t> operator_calls;
  /// Its `Subject::conditions`, if a route took all of it and none has failed.
  std::set<Part> held;
  /// Those of `Ready::changed_lines` that it has reached.
  std::set<std::string> changed_lines;
};

struct Progress {
  std::string reduced;
};

using Report = std::variant<Ready, Refused, Examined, Progress, TriageResult, Retested>;

/// False when the other side is gone.
bool send(Channel& channel, const Start& start);
bool send(Channel& channel, const Order& order);
bool send(Channel& channel, const Report& report);

/// Empty when the other side is gone.
std::optional<Start> receive_start(Channel& channel);
std::optional<Order> receive_order(Channel& channel);
std::optional<Report> receive_report(Channel& channel);

Json json_of(const CampaignSettings& settings);

}  // namespace torchrift
