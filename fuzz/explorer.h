#pragma once

#include <cstdint>
#include <vector>

#include "executors/worker_client.h"
#include "fuzz/health.h"
#include "fuzz/messages.h"
#include "fuzz/reached.h"
#include "fuzz/selection.h"
#include "routes/routes.h"

namespace torchrift {

/// Decides which routes a program takes, and whether it reached something new.
class Explorer {
 public:
  Explorer(Worker& worker, Reached& reached, const Selection& selection, bool is_counted);

  /// Throws UserError when the machine has broken.
  Examined examine(const Subject& program);
  void avoid(std::vector<Avoided> causes) { avoided_ = std::move(causes); }
  /// How new the program is to the routes that it would take now.
  [[nodiscard]] double novelty(const Subject& program) const;
  /// The same for one feature of the family's next program.
  [[nodiscard]] double rarity(const Family& family, const std::string& feature) const;

 private:
  /// Those whose turn it is, by their periods. The most frequent one always is.
  std::vector<const Route*> due_routes(const Subject& program, std::vector<const Route*> routes);
  [[nodiscard]] Depth depth_for(const Subject& program) const;
  [[nodiscard]] bool has_credit(const std::string& family) const;
  /// Counts all the lines that were reached, and this share of the program's own features.
  void collect_new_features(const Subject& program, Depth depth, double share,
                            std::vector<uint32_t>& found);

  Worker& worker_;
  Reached& reached_;
  bool is_counted_;
  std::vector<Avoided> avoided_;
  Watch watch_;

  std::vector<const Route*> cheap_;
  std::vector<const Route*> codegen_;
  std::map<const Route*, int64_t> turns_;
  /// By family, the seconds that routes which generate code may still take.
  std::map<std::string, double> credits_;
};

}  // namespace torchrift
