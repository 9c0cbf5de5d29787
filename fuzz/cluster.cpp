#include "fuzz/cluster.h"

#include <fmt/format.h>
#include <poll.h>

#include <random>

#include "corpus/merge.h"
#include "corpus/sql.h"
#include "executors/interpreter.h"
#include "observations/wire.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/rng.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr int kTickMilliseconds = 100;
/// A shorter round would go to starting PyTorch, so the one before takes it in.
constexpr double kShortestRoundShare = 0.5;

/// The database of a shard holds what it needs in order to go on, and to know a duplicate.
constexpr const char* kSlimDown = R"sql(
DELETE FROM samples;
DELETE FROM coverage;
DELETE FROM cases WHERE state != 'pending' AND id NOT IN (SELECT case_id FROM findings)
  AND id NOT IN (SELECT split_case_id FROM decisions WHERE split_case_id IS NOT NULL);
DELETE FROM observations;
VACUUM)sql";

class Cluster {
 public:
  Cluster(const CampaignSettings& settings, const ClusterSettings& cluster, Store& store,
          const CampaignHooks& hooks)
      : settings_(settings), cluster_(cluster), store_(store), hooks_(hooks) {
    auto [channel, far_end] = Channel::open();
    front_ = std::make_unique<Process>(
        Command{.arguments = {resolve_python(""), shared_folder() / "dask_front.py"},
                .log = folder_.path() / "log",
                .channel = far_end.number()});
    channel_.emplace(std::move(channel));
  }

  Summary run() {
    for (int round = 0; !summary_.was_interrupted; ++round) {
      const double left = settings_.seconds - (now() - started_);
      const double length = cluster_.round_seconds;
      if (round > 0 && left < kShortestRoundShare * length) break;
      run_round(round, left < (1 + kShortestRoundShare) * length ? left : length);
    }
    if (summary_.campaign_id != 0) {
      store_.end_campaign(summary_.campaign_id, json_of(summary_));
    } else if (!summary_.was_interrupted) {
      throw UserError("no shard came back from the cluster");
    }
    return summary_;
  }

 private:
  [[nodiscard]] std::vector<std::string> flags(double seconds) const {
    std::vector<std::string> words{fmt::format("--time={:.0f}s", std::max(seconds, 1.0)),
                                   "--family=" + join(settings_.families, ","),
                                   "--route=" + join(settings_.routes, ","),
                                   fmt::format("--reduce-share={}", settings_.reduce_share),
                                   fmt::format("--timeout={}", settings_.timeout_seconds),
                                   fmt::format("--memory={}", settings_.memory_mib),
                                   fmt::format("--cache={}", settings_.cache_mib),
                                   settings_.uses_cuda ? "--device=cuda" : "--device=cpu"};
    // A worker's folder is not ours. A bare name is left for its own PATH.
    const std::string& python = settings_.python;
    if (!python.empty()) {
      words.push_back("--python=" + (python.find('/') == std::string::npos
                                         ? python
                                         : std::filesystem::absolute(python).string()));
    }
    if (!settings_.model.empty()) words.push_back("--model=" + settings_.model);
    if (!settings_.focus.empty()) words.push_back("--focus=" + join(settings_.focus, ","));
    if (!settings_.is_sandboxed) words.emplace_back("--no-sandbox");
    return words;
  }

  void run_round(int round, double seconds) {
    const std::string seed = folder_.path() / "seed.db";
    std::filesystem::remove(seed);
    sql::query(store_.database(), "VACUUM INTO ?", seed).exec();
    SQLite::Database(seed, SQLite::OPEN_READWRITE).exec(kSlimDown);
    channel_->send({{"address", cluster_.address},
                    {"binary", std::filesystem::read_symlink("/proc/self/exe").string()},
                    {"database", seed},
                    {"flags", flags(seconds)},
                    {"seconds", seconds},
                    {"seed", Rng::stream(settings_.seed, round).next() >> 2},
                    {"replays", settings_.replays && !has_replayed_}});
    while (const std::optional<Json> event = next_event()) {
      if (event->contains("error")) throw UserError(event->at("error"));
      if (event->contains("notice")) hooks_.on_notice(event->at("notice"));
      if (event->contains("lost")) {
        ++summary_.restarts;
        hooks_.on_notice("a shard was lost: " + event->at("lost").get<std::string>());
      }
      if (event->contains("summary")) take_shard(*event);
      if (event->contains("is_over")) return;
    }
  }

  /// Empty after an interrupt.
  std::optional<Json> next_event() {
    for (pollfd watched{.fd = channel_->descriptor(), .events = POLLIN};
         poll(&watched, 1, kTickMilliseconds) <= 0;) {
      summary_.seconds = now() - started_;
      summary_.was_interrupted = hooks_.is_interrupted();
      if (summary_.was_interrupted) return std::nullopt;
      hooks_.on_tick(summary_);
    }
    Json event;
    if (channel_->receive(event) != Channel::Status::Received)
      throw UserError("Dask's client failed: " +
                      last_line(read_tail(folder_.path() / "log", 1000)));
    return std::make_optional<Json>(std::move(event));
  }

  void take_shard(const Json& event) {
    const std::string path = event.at("database");
    merge(store_, path, uid_);
    std::filesystem::remove(path);
    has_replayed_ |= event.at("replays").get<bool>();
    add_shard(summary_, event.at("summary"));
    summary_.pending = store_.pending_count();
    auto row = sql::query(store_.database(), "SELECT id FROM campaigns WHERE uid = ?", uid_);
    if (!row.executeStep()) return;  // its time ran out before PyTorch had started
    summary_.campaign_id = row.getColumn(0).getInt64();
    row.reset();
    for (const auto& [finding, is_news] : store_.findings_of(summary_.campaign_id)) {
      if (finding.status == "new" && summary_.new_finding_ids.insert(finding.id).second)
        hooks_.on_new_finding(finding);
    }
    store_.update_campaign(summary_.campaign_id, json_of(summary_), {});
  }

  const CampaignSettings& settings_;
  const ClusterSettings& cluster_;
  Store& store_;
  const CampaignHooks& hooks_;
  Summary summary_{.seed = settings_.seed};
  double started_ = now();
  std::string uid_ = fmt::format("{:08X}{:08X}", std::random_device()(), std::random_device()());
  bool has_replayed_ = false;
  TemporaryFolder folder_;
  std::optional<Channel> channel_;
  std::unique_ptr<Process> front_;
};

}  // namespace

Summary run_on_cluster(const CampaignSettings& settings, const ClusterSettings& cluster,
                       Store& store, const CampaignHooks& hooks) {
  return Cluster(settings, cluster, store, hooks).run();
}

}  // namespace torchrift
