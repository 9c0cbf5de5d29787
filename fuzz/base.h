#pragma once

#include <map>
#include <string>
#include <vector>

#include "executors/worker_client.h"
#include "fuzz/messages.h"

namespace torchrift {

/// The PyTorch that the target is a change of, for `fuzz --base`.
class Base {
 public:
  /// Throws UserError when it does not start, or is the target.
  Base(const CampaignSettings& settings, Worker& target);

  /// Has the target, which is warm by now, note the changed lines that its runs reach.
  void watch(Worker& target, const Selection& selection);

  [[nodiscard]] const std::map<std::string, bool>& changed_lines() const { return lines_; }
  /// Those that the changed functions are named after, or speak of.
  [[nodiscard]] const std::vector<std::string>& operators() const { return operators_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  Verdict verdict_on(const Subject& program, const Route& route);
  /// Takes the discrepancy out unless its program passes here, and counts it as a skip.
  void keep_if_new(Examined& examined);

 private:
  Worker worker_;
  std::map<std::string, bool> lines_;
  std::vector<std::string> operators_;
  std::vector<std::string> notices_;
};

}  // namespace torchrift
