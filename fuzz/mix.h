#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fuzz/messages.h"
#include "fuzz/obstacles.h"
#include "fuzz/selection.h"

namespace torchrift {

enum class Origin : uint8_t { Generated, Mutated };

/// Chooses where each program comes from. A family has its share of the time, and gets more, as
/// does mutation, when it has lately reached new code or shown new symptoms for it. Nothing is
/// starved.
class Mix {
 public:
  /// What is known of the programs so far. Without it, each program is the first that is drawn, and
  /// symptoms earn no time.
  struct Guide {
    std::function<double(const Subject&)> novelty;
    std::function<double(const Family&, const std::string& feature)> rarity;
  };

  explicit Mix(const Selection& selection, Guide guide = {});

  /// Every program has one of these operators.
  void focus_on(const std::vector<std::string>& operators);
  [[nodiscard]] bool is_in_focus(const Subject& program) const;
  /// Changed lines speak of these operators, so many programs get one.
  void aim_at(const std::vector<std::string>& operators);
  /// Often a mutant of a program that has reached a changed line, and otherwise null.
  [[nodiscard]] SubjectPtr aimed(Rng& rng) const;

  void learn(const Examined& examined, Origin origin);
  [[nodiscard]] double mutated_share() const;
  [[nodiscard]] SubjectPtr generate(Rng& rng) const;
  /// The best of a few. Null when any new program of its family would be more novel.
  [[nodiscard]] SubjectPtr worthy_mutant(const std::function<SubjectPtr()>& draw, Rng& rng) const;

 private:
  /// The most novel of a few draws, which cost a thousandth of a compile each. Null if all are.
  [[nodiscard]] SubjectPtr best_of(const std::function<SubjectPtr()>& draw) const;
  [[nodiscard]] SubjectPtr traceable(const std::function<SubjectPtr()>& draw) const;
  [[nodiscard]] SubjectPtr draw_with(const Part& wanted, const Family& first, Rng& rng) const;
  /// The one that is furthest behind its share.
  [[nodiscard]] const Family& due_family() const;
  [[nodiscard]] double share_of(const std::string& family) const;
  [[nodiscard]] SubjectPtr draw_program(const Family& family, double kind, Rng& rng) const;

  /// Both fade with each program.
  struct Yield {
    double gain = 0;
    double seconds = 0;

    void add(double more_gain, const Costs& costs);
    [[nodiscard]] double rate() const { return seconds == 0 ? 0 : gain / seconds; }
  };

  Guide guide_;
  Obstacles obstacles_;
  std::vector<std::pair<const Family*, double>> families_;
  /// The operators of kernels under test, of a focus or of a change, and the share of new programs
  /// that get one.
  std::vector<Part> wanted_;
  double wanted_share_ = 0;
  std::vector<Part> focus_;
  /// By changed line, the latest programs that have reached it.
  std::map<std::string, std::deque<SubjectPtr>> reaching_;
  std::map<std::string, Yield> yields_;
  /// By family: the seconds of its programs, each over the share that it had then.
  std::map<std::string, double> clocks_;
  /// By family: how many programs it has generated.
  std::map<std::string, double> turns_;
  Yield generated_;
  Yield mutated_;
  std::vector<Symptom> symptoms_;
};

}  // namespace torchrift
