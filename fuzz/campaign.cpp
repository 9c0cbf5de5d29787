#include "fuzz/campaign.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <nlohmann/json.hpp>

#include "fuzz/job.h"
#include "fuzz/ledger.h"
#include "fuzz/messages.h"
#include "fuzz/stock.h"
#include "subjects/families.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/rng.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

constexpr int kTickMilliseconds = 100;
constexpr int kMostDeathsWithoutACase = 10;
/// Of a campaign's time. The reproducers that this leaves out come first in the next one.
constexpr double kReplayShare = 0.35;
/// The dashboard shows a running campaign from what it saves.
constexpr double kSecondsBetweenSaves = 3;

struct JobHandle {
  std::string folder;
  Channel channel;
  std::unique_ptr<Process> process;
  size_t corpus_sent = 0;
  bool knows_features = false;
  bool is_examining = false;
  /// The case in hand, or 0.
  int64_t case_id = 0;
  double triage_started = 0;
  std::optional<Finding> retested;
};

class Supervisor {
 public:
  Supervisor(const CampaignSettings& settings, Store& store, const CampaignHooks& hooks)
      : settings_(settings), store_(store), hooks_(hooks), summary_{.seed = settings.seed} {}

  Summary run() {
    for (int64_t i = 0; i < settings_.jobs; ++i) jobs_.push_back(start_job(i));
    try {
      while (!is_over()) {
        serve_jobs();
        hooks_.on_tick(summary_);
        if (now() - last_saved_ > kSecondsBetweenSaves) save();
      }
    } catch (const UserError&) {
      end();  // what was found stays
      throw;
    }
    end();
    return summary_;
  }

 private:
  void end() {
    for (auto& job : jobs_) {
      if (job && job->case_id != 0 && !settings_.is_counted())
        summary_.costs.triage += now() - job->triage_started;
      job.reset();
    }
    save();
    if (ledger_) store_.end_campaign(summary_.campaign_id, json_of(summary_));
  }

  bool is_over() {
    summary_.seconds = now() - started_;
    summary_.was_interrupted = hooks_.is_interrupted();
    if (summary_.was_interrupted) return true;
    if (settings_.is_counted())
      return std::ranges::none_of(jobs_, [](const auto& job) { return job.has_value(); });
    return summary_.seconds >= settings_.seconds;
  }

  void save() {
    last_saved_ = now();
    if (ledger_)
      store_.update_campaign(summary_.campaign_id, json_of(summary_), std::exchange(parts_, {}));
  }

  JobHandle start_job(int64_t slot) {
    const uint64_t number = jobs_started_++;
    auto [channel, far_end] = Channel::open();
    JobHandle job{.folder = folder_.path() / std::to_string(number), .channel = std::move(channel)};
    make_folder(job.folder);
    // By this name it is still the same binary after a rebuild has replaced the file.
    job.process = std::make_unique<Process>(Command{.arguments = {"/proc/self/exe", kJobArgument},
                                                    .log = job.folder + "/log",
                                                    .channel = far_end.number()});
    send(job.channel,
         Start{settings_, Rng::stream(settings_.seed, number).next(), job.folder, slot});
    return job;
  }

  void serve_jobs() {
    std::vector<pollfd> watched;
    watched.reserve(jobs_.size());
    for (const auto& job : jobs_)
      watched.push_back({.fd = job ? job->channel.descriptor() : -1, .events = POLLIN});
    if (poll(watched.data(), watched.size(), kTickMilliseconds) <= 0) return;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      std::optional<JobHandle>& job = jobs_[i];
      if (!job || watched[i].revents == 0) continue;
      const std::optional<Report> report = receive_report(job->channel);
      if (!report) {
        bury(*job);
        job = start_job(static_cast<int64_t>(i));
        continue;
      }
      std::visit([&](const auto& content) { record(*job, content); }, *report);
      if (!std::holds_alternative<Progress>(*report) && !give_order(*job)) job.reset();
    }
  }

  void bury(JobHandle& job) {
    std::string cause = job.process->wait(1).value_or(ExitStatus{}).describe();
    const std::string last_words = last_line(read_tail(job.folder + "/log", 1000));
    if (!last_words.starts_with("INFO: ")) cause = trim(cause + " " + last_words);  // libFuzzer's
    if (++deaths_without_a_case_ > kMostDeathsWithoutACase)
      throw UserError("jobs keep dying: " + cause);
    ++summary_.restarts;
    hooks_.on_notice("a job died and is restarted: " + cause);
    if (const std::string file = job.folder + kLastProgramFile; std::filesystem::exists(file))
      stock_->share(read_tail(file, std::filesystem::file_size(file)));
    if (job.is_examining) --cases_ordered_;
    if (job.case_id != 0) ledger_->give_back(job.case_id);
  }

  void record(JobHandle& /*job*/, const Ready& ready) {
    if (ledger_) return;
    summary_.target = ready.target;
    target_id_ = store_.target_id(ready.target);
    summary_.campaign_id = store_.begin_campaign("fuzz", target_id_, json_of(settings_));
    ledger_ =
        std::make_unique<Ledger>(store_, summary_.campaign_id, summary_, hooks_.on_new_finding);
    if (settings_.replays)
      std::ranges::copy(store_.findings_to_retest(), std::back_inserter(to_replay_));
    summary_.not_replayed = std::ssize(to_replay_);
    replay_deadline_ = now() + kReplayShare * settings_.seconds;
    std::set<std::string> families(settings_.families.begin(), settings_.families.end());
    for (const LeftOut& gap : ready.left_out) {
      hooks_.on_notice(describe(gap));
      for (const std::string& family : gap.families) families.erase(family);
    }
    for (const std::string& route : ready.routes)
      summary_.by_route[route] = summary_.operators_by_route[route] = 0;
    for (const std::string& notice : ready.notices) hooks_.on_notice(notice);
    // An earlier campaign's case may fail on the base too.
    if (settings_.base.empty()) {
      take_over_cases(ready);
    } else {
      summary_.changed_lines = ready.changed_lines;
    }
    // Only a campaign on every route can tell that a program adds nothing.
    const bool distils = settings_.uses_feedback && names_every_route(settings_) &&
                         settings_.focus.empty() &&
                         std::ranges::all_of(ready.left_out, [](const LeftOut& gap) {
                           return gap.families.empty() && route_named(gap.routes.at(0)).is_optional;
                         });
    stock_.emplace(store_, target_id_, families, distils, summary_);
    hooks_.on_notice(fmt::format("fuzzing PyTorch {} with {}, seed {}, from a corpus of {}",
                                 ready.target.torch_version, plural(settings_.jobs, "job"),
                                 settings_.seed, plural(std::ssize(*stock_), "program")));
  }

  void take_over_cases(const Ready& ready) {
    const auto can_run = [&](const Case& item) {
      const Route& route = route_named(item.symptom.stage);
      const std::string needs = parse_subject(item.reduced)->needs();
      const bool is_lacking = std::ranges::any_of(ready.left_out, [&](const LeftOut& gap) {
        return gap.module == needs || gap.module == route.needs;
      });
      return !is_lacking && (needs != "cuda" || settings_.uses_cuda) &&
             (!(route.is_foreign || route.is_optional) ||
              std::ranges::count(ready.routes, route.name) > 0);
    };
    for (const std::string& problem : ledger_->take_over(can_run)) hooks_.on_notice(problem);
  }

  static void record(JobHandle& /*job*/, const Refused& refused) { throw UserError(refused.error); }

  void record(JobHandle& job, const Examined& examined) {
    job.is_examining = false;
    deaths_without_a_case_ = 0;
    ++summary_.cases;
    ++summary_.by_family[examined.entry.family];
    summary_.programs_digest =
        Rng::stream(summary_.programs_digest, stable_hash(examined.entry.program)).next();
    summary_.costs += examined.costs;
    summary_.statements["drawn"] += examined.tracing.drawn;
    summary_.statements["reached"] += examined.tracing.reached;
    summary_.statements["traced"] += examined.tracing.traced;
    if (!examined.invalid.empty()) {
      ++summary_.invalid;
      ++summary_.invalid_reasons[examined.invalid];
    }
    bool is_judged = false;
    bool is_compiled = false;
    for (const auto& [route, result] : examined.results) {
      const bool has_verdict = result == "pass" || result == "fail";
      ++(has_verdict ? summary_.by_route[route] : summary_.skips[result]);
      ++summary_.outcomes[examined.entry.family][route][result];
      if (!has_verdict) continue;
      if (!std::exchange(is_judged, true)) ++summary_.judged;
      if (route_named(route).compiles && !std::exchange(is_compiled, true)) ++summary_.compiled;
      for (const Part& part : examined.parts) ++parts_[{part, route}];
    }
    for (const auto& [route, calls] : examined.operator_calls)
      summary_.operators_by_route[route] += calls;
    for (const auto& [topic, name] : examined.held) ++summary_.held[topic][name];
    for (const std::string& line : examined.changed_lines) {
      if (summary_.changed_lines) (*summary_.changed_lines)[line] = true;
    }
    ledger_->count(all_parts_of(*parse_subject(examined.entry.program)));
    if (examined.dispute) ledger_->add_dispute(*examined.dispute);
    if (examined.discrepancy) ledger_->add(*examined.discrepancy, examined.observed);
    stock_->add(examined);
  }

  void record(JobHandle& job, const Progress& progress) {
    ledger_->save_progress(job.case_id, progress.reduced);
  }

  void record(JobHandle& job, const TriageResult& result) {
    const double seconds =
        settings_.is_counted() ? result.nominal_seconds : now() - job.triage_started;
    summary_.costs.triage += seconds;
    ledger_->settle(std::exchange(job.case_id, 0), result, seconds);
  }

  void record(JobHandle& job, const Retested& retested) {
    const Finding finding = std::exchange(job.retested, std::nullopt).value();
    if (!retested.sighting) {
      if (told_reasons_.insert(retested.reason).second)
        hooks_.on_notice(fmt::format("{} is not replayed: {}", finding.id, retested.reason));
      return;
    }
    ledger_->add_sighting(finding, *retested.sighting);
    ++summary_.replayed;
    --summary_.not_replayed;
  }

  /// What has been spent, with the reductions that are still running.
  [[nodiscard]] Costs spent() const {
    Costs costs = summary_.costs;
    for (const auto& job : jobs_) {
      if (job && job->case_id != 0 && !settings_.is_counted())
        costs.triage += now() - job->triage_started;
    }
    return costs;
  }

  /// False when nothing is left for the job to do.
  bool give_order(JobHandle& job) {
    const Costs costs = spent();
    const std::vector<CorpusEntry>& corpus = stock_->shared();
    Order order{.corpus = {corpus.begin() + static_cast<ptrdiff_t>(job.corpus_sent), corpus.end()}};
    job.corpus_sent = corpus.size();
    if (!std::exchange(job.knows_features, true)) order.reached = stock_->features();
    order.avoided = ledger_->recurring_causes();
    const bool replays =
        !to_replay_.empty() && (settings_.is_counted() || now() < replay_deadline_);
    if (!replays && may_triage(costs, settings_.reduce_share)) order.triage = ledger_->take();
    if (replays) {
      order.retest = job.retested = std::move(to_replay_.front());
      to_replay_.pop_front();
    } else if (order.triage) {
      order.known = ledger_->findings();
      const double allowance =
          settings_.reduce_share * settings_.seconds * static_cast<double>(settings_.jobs) -
          costs.triage;
      if (!settings_.is_counted())
        order.seconds = std::clamp(allowance, 1.0, seconds_for_attempt(order.triage->attempts));
      job.case_id = order.triage->id;
      job.triage_started = now();
    } else {
      if (settings_.is_counted() && cases_ordered_ >= settings_.cases) return false;
      ++cases_ordered_;
      job.is_examining = true;
      if (auto waiting = stock_->take_waiting()) order.corpus.push_back(std::move(*waiting));
    }
    send(job.channel, order);  // a dead job shows at the next poll
    return true;
  }

  const CampaignSettings& settings_;
  Store& store_;
  const CampaignHooks& hooks_;
  Summary summary_;
  double started_ = now();
  double last_saved_ = 0;
  TemporaryFolder folder_;
  /// Empty where a job has finished.
  std::vector<std::optional<JobHandle>> jobs_;
  uint64_t jobs_started_ = 0;
  int deaths_without_a_case_ = 0;
  int64_t cases_ordered_ = 0;

  // Known once the first job has said what the target is.
  int64_t target_id_ = 0;
  std::deque<Finding> to_replay_;
  double replay_deadline_ = 0;
  std::set<std::string> told_reasons_;
  PartCounts parts_;
  std::unique_ptr<Ledger> ledger_;
  std::optional<Stock> stock_;
};

}  // namespace

Summary run_campaign(const CampaignSettings& settings, Store& store, const CampaignHooks& hooks) {
  return Supervisor(settings, store, hooks).run();
}

}  // namespace torchrift
