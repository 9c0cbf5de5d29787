// One table of cases through every caller of the trial: a campaign, `check` and `compare`.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "check/check.h"
#include "executors/builtin/run.h"
#include "program/text.h"
#include "subjects/programs/examination.h"
#include "support/text.h"
#include "tests/helpers/workers.h"
#include "tests/trial/net_cases.h"

namespace torchrift::test {
namespace {

bool is_backend(const NetCase& item) { return item.route.size() > 6 || item.route == "right"; }

std::string route_of(const NetCase& item) {
  return is_backend(item) ? "backend:backends:" + item.route : item.route;
}

/// The two values of an aliasing fault are named in either order.
std::string sorted_words(const std::string& text) {
  if (!text.starts_with("aliasing ")) return text;
  const size_t gap = text.rfind(' ');
  const std::string first = text.substr(9, gap - 9);
  const std::string second = text.substr(gap + 1);
  return fmt::format("aliasing {} {}", std::min(first, second), std::max(first, second));
}

/// In the words of `NetCase::expected`, and then the stage of what does not agree.
std::string summary(const Verdict& verdict) {
  constexpr std::array kResults{"agree", "", "excused", "refused", "not tried", "broken"};
  if (!verdict.failed()) return kResults.at(static_cast<size_t>(verdict.result));
  const std::string& stage = verdict.symptom.stage;
  return sorted_words(trim(fmt::format("{} {} {}", name_of(verdict.symptom.kind),
                                       verdict.evidence.name, verdict.evidence.second_name))) +
         " at " + stage.substr(0, stage.find(':'));
}

std::string expectation(const NetCase& item) {
  const bool differs =
      !std::set<std::string>{"agree", "excused", "refused", "not tried"}.contains(item.expected);
  return differs ? sorted_words(item.expected) + " at backend" : item.expected;
}

std::string arguments_of(const NetCase& item) {
  const bool has_y = item.python.find("x, y") != std::string::npos;
  return has_y ? "x, y" : "x";
}

class Net : public testing::TestWithParam<NetCase> {};
class NetOfPrograms : public Net {};

TEST_P(NetOfPrograms, ThroughACampaign) {
  const NetCase& item = GetParam();
  const bool is_module = item.program.starts_with("regions");
  const Program written =
      parse_program(fmt::format("family {} {}", is_module ? "module" : "tensor", item.program));
  // A campaign never draws a tie, but its trial knows one.
  ProgramExamination examination(shared_worker(), builtin::validated(written).value_or(written));
  const Route& route = route_named(route_of(item));
  const Verdict& verdict = examination.on(route).failed()
                               ? examination.on(examination.trial().locate(route))
                               : examination.on(route);
  EXPECT_EQ(summary(verdict), expectation(item)) << explanation_of(verdict);
}

TEST_P(Net, ThroughCheck) {
  static ScriptWorker worker({.folder = test_targets()});
  worker.keep_warm("aot");
  const NetCase& item = GetParam();
  std::string compiled = fmt::format("torch.compile(model, backend=backends.{})", item.route);
  if (item.route == "export") {
    compiled =
        "torch.export.export(type('M', (torch.nn.Module,), {'forward': lambda _, x: "
        "model(x)})(), (x,)).module()";
  } else if (!is_backend(item)) {
    compiled = fmt::format("torch.compile(model, backend='{}')",
                           route_named(item.route).in_scripts.backend);
  }
  const scripts::Report report =
      scripts::check(worker,
                     fmt::format(R"(import backends, torch
{}
out = {}({})
if hasattr(out, "__next__"):
    list(out)
out = getattr(out, "score", out)
if torch.is_tensor(out) and out.requires_grad:
    out.backward(torch.rand(out.shape))
)",
                                 item.python, compiled, arguments_of(item)),
                     [](const std::string&) {});

  using Result = scripts::Report::Result;
  std::string seen = summary(report.difference.verdict);
  if (report.result == Result::NothingCompared) seen = "not tried";
  if (report.result == Result::Fails) seen = "fails";
  EXPECT_EQ(seen, expectation(item)) << report.detail << "\n" << report.traceback;
  EXPECT_EQ(report.result == Result::Discrepancy, seen.ends_with(" at backend"));
}

TEST_P(Net, ThroughCompare) {
  const NetCase& item = GetParam();
  Worker& worker = shared_worker();
  worker.replace_child();  // a case may register an operator, or change a setting
  const Observation run = worker.run(fmt::format(R"(import json, torch, torchrift
{}
def main(observe):
    comparison = torchrift.compare(model, {}, routes=["{}"])
    (result,) = comparison.routes.values()
    raise SystemExit(json.dumps([vars(result), bool(comparison), comparison.stage or ""]))
)",
                                                 item.python, arguments_of(item), route_of(item)));
  worker.replace_child();
  ASSERT_EQ(run.failure.type, "SystemExit") << run.failure.traceback;
  const Json reply = Json::parse(run.failure.message);
  const Json& result = reply[0];
  const std::string detail = result["detail"];

  if (result["verdict"] == "discrepancy") {
    const std::string stage = reply[2];
    std::string second;
    if (result["kind"] == "aliasing") {
      const size_t start = detail.find(" and ") + 5;
      second = detail.substr(start, detail.find(' ', start) - start);
    }
    const Verdict verdict = Verdict::fail(
        {.kind = parse_kind(result["kind"].get<std::string>()).value(), .stage = stage},
        {.name = result["path"], .second_name = second});
    EXPECT_EQ(summary(verdict), expectation(item)) << detail;
  } else if (result["verdict"] == "skip" && !result["ran"].get<bool>()) {
    // Its result does not tell a refusal from a route that was not tried.
    EXPECT_EQ(detail == kNothingCompiled ? "not tried" : "refused", item.expected) << detail;
  } else {
    EXPECT_EQ(result["verdict"] == "skip" ? "excused" : "agree", item.expected) << detail;
  }
  EXPECT_EQ(reply[1], item.expected == "agree" || item.expected == "excused");
}

std::vector<NetCase> program_cases() {
  std::vector<NetCase> cases = net_cases();
  std::erase_if(cases, [](const NetCase& item) { return item.program.empty(); });
  return cases;
}

std::string case_name(const testing::TestParamInfo<NetCase>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(, Net, testing::ValuesIn(net_cases()), case_name);
INSTANTIATE_TEST_SUITE_P(, NetOfPrograms, testing::ValuesIn(program_cases()), case_name);

}  // namespace
}  // namespace torchrift::test
