#include "fuzz/base.h"

#include <fmt/format.h>

#include "program/omissions.h"
#include "program/operator.h"
#include "subjects/examination.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

WorkerOptions options_of_base(CampaignSettings settings) {
  settings.python = settings.base;
  return worker_options(settings);
}

}  // namespace

Base::Base(const CampaignSettings& settings, Worker& target) : worker_(options_of_base(settings)) {
  if (worker_.sources() == target.sources()) {
    throw UserError(fmt::format("the base {} is the target itself; --python names the changed one",
                                settings.base));
  }
}

void Base::watch(Worker& target, const Selection& selection) {
  warm_up(worker_, selection);
  const Json changes = target.watch_changes(worker_.sources());
  changes.at("lines").get_to(lines_);
  const std::set<std::string> topics = changes.at("topics");
  for (const Operator& op : torchrift::operators()) {
    if (topics.contains(op.name) || (calls_aten(op) && topics.contains(aten_name(op))))
      operators_.push_back(op.name);
  }
  notices_.push_back(fmt::format("the target differs from PyTorch {} in {} of Python",
                                 worker_.target().torch_version,
                                 plural(std::ssize(lines_), "line")));
  if (!target.target().has_line_coverage)
    notices_.emplace_back("which of them a program reaches cannot be told before Python 3.12");
}

Verdict Base::verdict_on(const Subject& program, const Route& route) {
  Verdict verdict = program.examination(worker_)->on(route);
  worker_.take_features();
  return verdict;
}

void Base::keep_if_new(Examined& examined) {
  if (!examined.discrepancy) return;
  const Verdict verdict = verdict_on(*parse_subject(examined.discrepancy->reduced),
                                     route_named(examined.discrepancy->symptom.stage));
  if (verdict.is_sound()) return;
  for (auto& [route, result] : examined.results) {
    if (result == "fail")
      result = verdict.failed() ? "it fails on the base too" : "it fails, and the base skips it";
  }
  examined.discrepancy.reset();
  examined.observed.reset();
}

}  // namespace torchrift
