#pragma once

#include <SQLiteCpp/Database.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "corpus/records.h"
#include "support/channel.h"

namespace torchrift {

/// The SQLite database. Each call is one transaction. Opening throws UserError; later calls throw
/// `SQLite::Exception`.
class Store {
 public:
  enum class Mode : uint8_t { CreateIfMissing, MustExist };
  Store(const std::string& path, Mode mode);

  /// The id of this target, which is added when new.
  int64_t target_id(const Target& target);
  /// `kind` is the command that runs it.
  int64_t begin_campaign(const char* kind, int64_t target_id, const Json& settings);
  /// For a campaign that is running: its summary so far, and the parts since the last call.
  void update_campaign(int64_t campaign_id, const Json& summary, const PartCounts& parts);
  void end_campaign(int64_t campaign_id, const Json& summary);

  void add_to_corpus(int64_t target_id, const CorpusEntry& entry);
  /// Every program once, the one that has waited longest first. Those from other targets come
  /// without features.
  std::vector<CorpusEntry> corpus(int64_t target_id);

  void send_to_the_back(const std::string& program);
  void remove_from_corpus(const std::string& program);

  /// Adds a pending case, and returns its id.
  int64_t add_case(int64_t campaign_id, const Case& item,
                   const std::optional<ObservedPair>& observed);
  /// Without users' scripts: `check` settles its own, and no campaign could. With those
  /// that were set aside as unreadable, which another build may read.
  std::vector<Case> pending_cases();
  /// Sets a case aside as "unreadable", or takes it back.
  void set_readable(int64_t case_id, bool is_readable);
  int64_t pending_count();
  /// Saves `reduced` and `attempts`.
  void save_progress(const Case& item);
  /// Ends a case without a finding: `state` is "unconfirmed" or "disputed".
  void set_aside(int64_t case_id, const std::string& state, const std::string& reason);
  void join_finding(int64_t case_id, const std::string& finding_id);

  /// Ends a case with its reduced form, and adds the finding unless its id is known. True if new.
  /// A case that an earlier campaign has left goes to the one that has confirmed it, as its news.
  bool add_finding(int64_t case_id, const Finding& finding, const ObservedPair& observed,
                   std::optional<int64_t> campaign_id = std::nullopt);
  void save_extent(const std::string& finding_id, const Extent& extent);
  void save_bisection(const std::string& finding_id, const Bisection& bisection);
  /// Gives a finding a smaller reproducer. Its id and title stay.
  void replace_reproducer(const Finding& finding, const ObservedPair& observed);

  void add_sighting(int64_t campaign_id, const std::string& finding_id, const Sighting& sighting);

  /// The gravest first.
  std::vector<Finding> findings();
  /// Those that have gone longest without a sighting first.
  std::vector<Finding> findings_to_retest();
  /// Those that a campaign saw, each with its status at the end of it, and whether that was news.
  std::vector<std::pair<Finding, bool>> findings_of(int64_t campaign_id);
  /// Where the case that it shows was found.
  Target target_of(const Finding& finding);
  /// Throws UserError unless exactly one id starts with `prefix`.
  Finding finding(const std::string& prefix);
  /// Of the reduced program.
  std::optional<ObservedPair> observations(const Finding& finding);

  /// For the files beside this one, and for the dashboard's queries.
  SQLite::Database& database() { return database_; }

 private:
  void save_observations(int64_t case_id, const char* program, const ObservedPair& observed);
  void save_reduced(int64_t case_id, const Finding& finding, const ObservedPair& observed);
  void link(int64_t case_id, const std::string& finding_id, const char* state);

  SQLite::Database database_;
};

}  // namespace torchrift
