#include "fuzz/mix.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "routes/kernel.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr double kMemory = 0.97;
/// Little, since faults lie also where few new lines are left.
constexpr double kWidestSwing = 1.25;
/// In features.
constexpr double kGainOfANewSymptom = 100;
constexpr double kLeastSeconds = 0.01;
/// Of kinds: how far one may lie from its turn, so that jobs differ.
constexpr double kJitter = 0.02;
constexpr double kWantedShare = 0.9;
constexpr double kShareOfAChange = 0.5;
constexpr size_t kMostReaching = 30;
constexpr double kLeastMutated = 0.1;
constexpr double kMostMutated = 0.5;
constexpr int kTriesForAny = 8;
constexpr int kTriesPastObstacles = 20;
constexpr int kTriesByChance = 200;
constexpr int kMostTries = 5000;

}  // namespace

Mix::Mix(const Selection& selection, Guide guide)
    : guide_(std::move(guide)), families_(selection.families) {
  for (const Route* route : selection.routes) {
    if (!replaced_operator(*route).empty())
      wanted_.push_back({"operator", replaced_operator(*route)});
  }
  if (!wanted_.empty()) wanted_share_ = kWantedShare;
}

void Mix::focus_on(const std::vector<std::string>& operators) {
  if (operators.empty()) return;
  for (const std::string& name : operators) focus_.push_back({"operator", name});
  wanted_ = focus_;
  wanted_share_ = 1;
}

bool Mix::is_in_focus(const Subject& program) const {
  if (focus_.empty()) return true;
  const std::set<Part> parts = program.parts();
  return std::ranges::any_of(focus_, [&](const Part& part) { return parts.contains(part); });
}

void Mix::aim_at(const std::vector<std::string>& operators) {
  const auto has_operators = [](const auto& entry) {
    return std::ranges::count(entry.first->sample()->parts(), "operator", &Part::kind) > 0;
  };
  if (!wanted_.empty() || operators.empty() || std::ranges::none_of(families_, has_operators))
    return;
  for (const std::string& name : operators) wanted_.push_back({"operator", name});
  wanted_share_ = kShareOfAChange;
}

SubjectPtr Mix::aimed(Rng& rng) const {
  if (reaching_.empty() || !rng.chance(kShareOfAChange)) return nullptr;
  // By line, so that one which every program reaches does not crowd out the rare ones.
  const std::deque<SubjectPtr>& programs =
      std::next(reaching_.begin(), static_cast<ptrdiff_t>(rng.below(reaching_.size())))->second;
  const SubjectPtr& parent = programs[rng.below(programs.size())];
  return best_of([&] { return parent->mutated(rng); });
}

void Mix::Yield::add(double more_gain, const Costs& costs) {
  gain = kMemory * gain + more_gain;
  seconds = kMemory * seconds + costs.cheap + costs.codegen + kLeastSeconds;
}

void Mix::learn(const Examined& examined, Origin origin) {
  const SubjectPtr program =
      examined.changed_lines.empty() ? nullptr : parse_subject(examined.entry.program);
  for (const std::string& line : examined.changed_lines) {
    std::deque<SubjectPtr>& programs = reaching_[line];
    programs.push_back(program);
    if (programs.size() > kMostReaching) programs.pop_front();
  }
  obstacles_.learn(examined.tracing);
  const std::string& family = examined.entry.family;
  const double seconds = examined.costs.cheap + examined.costs.codegen;
  clocks_[family] += (std::min(seconds, kMostSecondsCharged) + kLeastSeconds) / share_of(family);
  if (origin == Origin::Generated) ++turns_[family];
  auto gain = static_cast<double>(examined.entry.features.size());
  if (examined.discrepancy) {
    // What it has reached is not reported, so it says nothing of its family unless it is news.
    if (!guide_.novelty || std::ranges::count(symptoms_, examined.discrepancy->symptom) > 0) return;
    symptoms_.push_back(examined.discrepancy->symptom);
    gain += kGainOfANewSymptom;
  }
  if (origin == Origin::Generated) yields_[family].add(gain, examined.costs);
  (origin == Origin::Generated ? generated_ : mutated_).add(gain, examined.costs);
}

double Mix::mutated_share() const {
  if (generated_.rate() == 0) return generated_.seconds == 0 ? kLeastMutated : kMostMutated;
  return std::clamp(kMostMutated * std::pow(mutated_.rate() / generated_.rate(), 3), kLeastMutated,
                    kMostMutated);
}

SubjectPtr Mix::traceable(const std::function<SubjectPtr()>& draw) const {
  SubjectPtr program = draw();
  for (int tries = 1; tries < kTriesPastObstacles && program && !obstacles_.is_empty(); ++tries) {
    const double chance = obstacles_.chance_for(program->features());
    if (chance >= 1 || Rng(stable_hash(program->text())).chance(chance)) break;
    program = draw();
  }
  return program;
}

SubjectPtr Mix::best_of(const std::function<SubjectPtr()>& draw) const {
  if (!guide_.novelty) return draw();
  SubjectPtr best;
  double most = -1;
  for (int drawn = 0, wanted = kTriesForAny; drawn < wanted; ++drawn) {
    SubjectPtr candidate = traceable(draw);
    if (!candidate) continue;
    wanted = family_named(candidate->family()).candidates;
    const double novelty = guide_.novelty(*candidate);
    if (novelty <= most) continue;
    most = novelty;
    best = std::move(candidate);
  }
  return best;
}

SubjectPtr Mix::generate(Rng& rng) const {
  if (!wanted_.empty() && rng.chance(wanted_share_))
    return draw_with(rng.pick(wanted_), *rng.weighted(families_), rng);
  // Among candidates of all kinds, a fan would always be the newest.
  // Steps of the golden ratio leave no kind waiting for long.
  const Family& family = due_family();
  const double turn = turns_.contains(family.name) ? turns_.at(family.name) : 0;
  const double kind = std::fmod(turn * std::numbers::phi + kJitter * rng.unit(), 1);
  return best_of([&] { return draw_program(family, kind, rng); });
}

SubjectPtr Mix::worthy_mutant(const std::function<SubjectPtr()>& draw, Rng& rng) const {
  SubjectPtr mutant = best_of(draw);
  if (!mutant || !guide_.novelty) return mutant;
  const SubjectPtr fresh = draw_program(family_named(mutant->family()), rng.unit(), rng);
  return guide_.novelty(*mutant) >= guide_.novelty(*fresh) ? mutant : nullptr;
}

SubjectPtr Mix::draw_with(const Part& wanted, const Family& first, Rng& rng) const {
  // Chance gives more kinds of program around a common operator. A rare one has to be asked for.
  const Rarity is_wanted = [&](const std::string& feature) {
    return feature == wanted.name ? 1 : 0;
  };
  SubjectPtr program = first.generate(rng);
  for (int tries = 0; tries < kMostTries && !program->parts().contains(wanted); ++tries) {
    const Family& family = *rng.weighted(families_);
    program = tries >= kTriesByChance && family.generate_toward
                  ? family.generate_toward(rng, is_wanted, rng.unit())
                  : family.generate(rng);
  }
  return program;
}

SubjectPtr Mix::draw_program(const Family& family, double kind, Rng& rng) const {
  if (!guide_.rarity || !family.generate_toward) return family.generate(rng);
  return family.generate_toward(rng, std::bind_front(guide_.rarity, std::cref(family)), kind);
}

const Family& Mix::due_family() const {
  return *std::ranges::min(std::views::keys(families_), {}, [&](const Family* family) {
    const auto clock = clocks_.find(family->name);
    return clock == clocks_.end() ? 0 : clock->second;
  });
}

double Mix::share_of(const std::string& family) const {
  const auto entry = std::ranges::find_if(
      families_, [&](const auto& other) { return other.first->name == family; });
  const double share = entry == families_.end() ? 1 : entry->second;
  Yield total;
  for (const Yield& yield : std::views::values(yields_))
    total = {total.gain + yield.gain, total.seconds + yield.seconds};
  if (!yields_.contains(family) || total.gain == 0) return share;
  return share *
         std::clamp(yields_.at(family).rate() / total.rate(), 1 / kWidestSwing, kWidestSwing);
}

}  // namespace torchrift
