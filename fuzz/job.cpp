#include "fuzz/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <unordered_map>

#include "executors/builtin/fatal.h"
#include "fuzz/base.h"
#include "fuzz/explorer.h"
#include "fuzz/health.h"
#include "fuzz/messages.h"
#include "fuzz/mix.h"
#include "generators/habits.h"
#include "generators/schemas/discovery.h"
#include "program/text.h"
#include "routes/capabilities.h"
#include "subjects/families.h"
#include "subjects/network/survey.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace torchrift {
namespace {

constexpr size_t kLongestInput = size_t{1} << 16;
/// Of the programs that come from the corpus. libFuzzer asks for one as often as for a mutation.
constexpr double kCrossoverShare = 0.25;
constexpr double kLongestCheck = 5;
constexpr int kKeep = 0;
constexpr int kReject = -1;

/// The only coverage that libFuzzer sees: nothing in this binary is instrumented.
__attribute__((used, retain,
               section("__libfuzzer_extra_counters"))) std::array<uint8_t, kFeatureCount>
    counters;

/// Past exit handlers, one of which is libFuzzer's and would report a crash.
[[noreturn]] void leave() { std::_Exit(0); }

SubjectPtr read_program(std::string_view text) {
  try {
    return parse_subject(text);
  } catch (const ParseError&) {
    return nullptr;
  }
}

class Job {
 public:
  Job(Channel& channel, Start start)
      : channel_(channel),
        start_(std::move(start)),
        worker_(worker_options(start_.settings)),
        selection_(select(start_.settings, worker_)),
        explorer_(worker_, reached_, selection_, start_.settings.is_counted()),
        mix_(selection_, start_.settings.uses_feedback
                             ? Mix::Guide{std::bind_front(&Explorer::novelty, &explorer_),
                                          std::bind_front(&Explorer::rarity, &explorer_)}
                             : Mix::Guide{}) {
    if (!start_.settings.model.empty()) network::survey(worker_, start_.settings.model);
    if (!start_.settings.base.empty()) base_.emplace(start_.settings, worker_);
    warm_up_and_learn();
    mix_.focus_on(start_.settings.focus);
    if (!base_) return;
    base_->watch(worker_, selection_);
    mix_.aim_at(base_->operators());
  }

  void warm_up_and_learn() {
    const auto is_of_scripts = [](const auto& entry) { return entry.first->is_of_scripts; };
    if (std::ranges::all_of(selection_.families, is_of_scripts)) return;
    warm_up(worker_, selection_);
    const Target& target = worker_.target();
    generators::learn_habits(
        target.switches, worker_.compiler_patterns(),
        !start_.settings.uses_cuda &&
            std::ranges::none_of(kCheckingNeeds, std::bind_front(&Target::lacks, &target)));
    // Only then has the worker imported Inductor's list. The calls are tried on the CPU.
    if (std::ranges::any_of(selection_.routes, &Route::generates_code) &&
        !start_.settings.uses_cuda)
      generators::offer(generators::discover_calls(worker_, start_.seed));
    // A route that takes many seconds is checked only when its errors surge.
    for (const Route* route : selection_.routes) {
      const bool is_due = route->generates_code || start_.slot == 0;
      if (is_due && route->nominal_seconds < kLongestCheck)
        require_working(worker_, *route, Toolchain::Quick);
    }
  }

  /// Has libFuzzer start from the stored corpus, and never returns.
  [[noreturn]] void run(int (*test)(const uint8_t*, size_t)) {
    Ready ready{.target = worker_.target(), .left_out = selection_.left_out};
    for (const Route* route : selection_.routes) ready.routes.push_back(route->name);
    if (base_) {
      ready.changed_lines = base_->changed_lines();
      ready.notices = base_->notices();
    }
    if (worker_.is_quick_toolchain_refused()) {
      ready.notices.emplace_back(
          "Clang cannot build this target's kernels, so the stock compiler does, at half the "
          "speed");
    }
    builtin::leave_last_program_in(start_.folder + kLastProgramFile);
    report(ready);
    const std::string corpus = start_.folder + "/corpus";
    make_folder(corpus);
    for (const std::string& text : inbox_) {
      if (features_.contains(stable_hash(text)))
        write_file(fmt::format("{}/{:016x}", corpus, stable_hash(text)), text);
    }
    std::erase_if(inbox_,
                  [&](const std::string& text) { return features_.contains(stable_hash(text)); });

    // The supervisor and the worker watch time, memory and signals.
    std::vector<std::string> flags{"torchrift",
                                   corpus,
                                   fmt::format("-seed={}", start_.seed % INT32_MAX + 1),
                                   fmt::format("-max_len={}", kLongestInput),
                                   fmt::format("-artifact_prefix={}/", start_.folder),
                                   "-len_control=0",
                                   "-mutate_depth=1",
                                   "-reduce_inputs=0",
                                   "-reload=0",
                                   "-timeout=0",
                                   "-rss_limit_mb=0",
                                   "-report_slow_units=1000000",
                                   "-verbosity=0",
                                   "-handle_segv=0",
                                   "-handle_bus=0",
                                   "-handle_abrt=0",
                                   "-handle_ill=0",
                                   "-handle_fpe=0"};
    std::vector<char*> pointers;
    pointers.reserve(flags.size() + 1);
    for (std::string& flag : flags) pointers.push_back(flag.data());
    int count = static_cast<int>(pointers.size());
    pointers.push_back(nullptr);
    char** arguments = pointers.data();
    std::_Exit(LLVMFuzzerRunDriver(&count, &arguments, test));
  }

  int test(std::string_view text) {
    const uint64_t hash = stable_hash(text);
    if (!features_.contains(hash)) {
      SubjectPtr program = read_program(text);
      if (!program) {
        counters[0] = 1;  // libFuzzer starts from a newline, and needs that in its corpus
        return kKeep;
      }
      if (!program->is_wanted() || !mix_.is_in_focus(*program)) return kReject;
      const std::string needs = program->needs();
      if (!needs.empty() && !worker_.has_module(needs)) return kReject;
      // It is from the corpus of a campaign on the CPU.
      if (Rng rng(hash); start_.settings.uses_cuda && needs != "cuda")
        program = program->on_cuda(rng);
      if (!program) return kReject;
      Examined examined = explorer_.examine(*program);
      examined.entry.program = text;
      examined.changed_lines = worker_.take_changed_lines();
      if (base_) base_->keep_if_new(examined);
      if (!start_.settings.uses_feedback) examined.entry.features.clear();
      features_[hash] = examined.entry.features;
      mix_.learn(examined, origin_);
      report(std::move(examined));
    }
    for (const uint32_t feature : features_.at(hash)) counters.at(feature % kFeatureCount) = 1;
    return features_.at(hash).empty() ? kReject : kKeep;
  }

  std::string mutate(std::string_view text, unsigned seed) {
    if (!inbox_.empty()) {
      std::string shared = std::move(inbox_.front());
      inbox_.pop_front();
      return shared;
    }
    Rng rng = Rng::stream(start_.seed, seed);
    if (const SubjectPtr aimed = mix_.aimed(rng)) {
      origin_ = Origin::Mutated;
      return finished(aimed, rng);
    }
    const SubjectPtr parent =
        rng.chance((1 - kCrossoverShare) * mix_.mutated_share()) ? read_program(text) : nullptr;
    const SubjectPtr mutant = parent && parent->is_wanted()
                                  ? mix_.worthy_mutant([&] { return parent->mutated(rng); }, rng)
                                  : nullptr;
    origin_ = mutant ? Origin::Mutated : Origin::Generated;
    return finished(mutant ? mutant : mix_.generate(rng), rng);
  }

  std::string cross(std::string_view first_text, std::string_view second_text, unsigned seed) {
    Rng rng = Rng::stream(start_.seed, seed);
    if (!rng.chance(kCrossoverShare * mix_.mutated_share())) return "";
    const SubjectPtr first = read_program(first_text);
    const SubjectPtr second = read_program(second_text);
    if (!first || !second) return "";
    const SubjectPtr child = mix_.worthy_mutant([&] { return first->crossed(*second, rng); }, rng);
    origin_ = Origin::Mutated;
    return child ? finished(child, rng) : "";
  }

 private:
  [[nodiscard]] std::string finished(const SubjectPtr& program, Rng& rng) const {
    return (start_.settings.uses_cuda ? program->on_cuda(rng) : program)->text();
  }

  Retested replay(const Finding& finding) {
    // A model's reproducer may import the user's file, which only that model's sandbox shows.
    if ((start_.settings.uses_cuda && finding.essentials.has(Trait::option("cuda"))) ||
        (finding.family == network::kFamily && !start_.settings.model.empty()))
      return retest_program(worker_, finding);
    try {
      if (!replayer_) replayer_.emplace(replay_settings(start_.settings));
    } catch (const UserError& error) {
      return {.finding_id = finding.id, .reason = error.what()};
    }
    return retest(*replayer_, finding);
  }

  /// Sends a report, and follows orders until one says to examine a program.
  void report(Report message) {
    while (send(channel_, message)) {
      const std::optional<Order> order = receive_order(channel_);
      if (!order) break;
      for (const CorpusEntry& entry : order->corpus) learn(entry);
      reached_.add(order->reached);
      explorer_.avoid(order->avoided);
      if (order->retest) {
        message = replay(*order->retest);
        continue;
      }
      replayer_.reset();
      if (!order->triage) return;
      const double deadline = now() + order->seconds;
      message = triage(
          worker_, *order->triage, order->known,
          {.should_stop = [&] { return order->seconds > 0 && now() > deadline; },
           .require_working = [&](const Route& route) { require_working(worker_, route); },
           .on_progress = [&](const std::string& reduced) { send(channel_, Progress{reduced}); },
           .is_new =
               [&](const Subject& program, const Route& route) {
                 return !base_ || base_->verdict_on(program, route).is_sound();
               }});
      worker_.take_features();
      worker_.take_changed_lines();
    }
    leave();
  }

  /// The entry reaches libFuzzer as a mutation. With stored features it is not compiled again.
  void learn(const CorpusEntry& entry) {
    const uint64_t hash = stable_hash(entry.program);
    if (features_.contains(hash)) return;
    if (!entry.features.empty()) features_[hash] = entry.features;
    reached_.add(entry.features);
    inbox_.push_back(entry.program);
  }

  Channel& channel_;
  Start start_;
  Worker worker_;
  Selection selection_;
  Reached reached_;
  Explorer explorer_;
  Mix mix_;
  /// Of the program in libFuzzer's hand.
  Origin origin_ = Origin::Generated;
  std::optional<ScriptWorker> replayer_;
  std::optional<Base> base_;
  /// By the hash of each program met: what it was first to reach.
  std::unordered_map<uint64_t, std::vector<uint32_t>> features_;
  std::deque<std::string> inbox_;
};

/// libFuzzer's callbacks carry no context.
Job* current_job = nullptr;

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Size 0 tells libFuzzer to try again.
size_t deliver(const std::string& text, uint8_t* data, size_t capacity) {
  if (text.size() > capacity) return 0;
  std::ranges::copy(text, data);
  return text.size();
}

}  // namespace

void run_job() {
  Channel channel{Descriptor(Process::kChannelDescriptor)};
  try {
    std::optional<Start> start = receive_start(channel);
    if (!start) leave();
    Job job(channel, std::move(*start));
    current_job = &job;
    job.run(
        [](const uint8_t* data, size_t size) { return current_job->test(as_text(data, size)); });
  } catch (const UserError& error) {
    send(channel, Refused{error.what()});
  }
  leave();
}

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity,
                                          unsigned seed) {
  return deliver(current_job->mutate(as_text(data, size), seed), data, capacity);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t capacity, unsigned seed) {
  return deliver(current_job->cross(as_text(first, first_size), as_text(second, second_size), seed),
                 out, capacity);
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace torchrift
