#include "routes/capabilities.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "observations/wire.h"
#include "program/options.h"
#include "subjects/programs/examination.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

constexpr const char* kFreezing = "torch._inductor.config.freezing";

TEST(Capabilities, AllThatRoutesNeedIsProbedAndFound) {
  std::set<std::string> options;
  for (const Option& option : kOptions) options.emplace(option.name);
  options.erase("uncompiled");
  std::map<std::string, bool> needed{{kPrecisionCasts, true}};
  for (const Route& route : routes()) {
    if (!route.runs_programs()) continue;
    if (!route.needs.empty()) needed[route.needs] = !route.is_optional;
    for (const std::string& need : route.terms(options).needs) needed[need] = true;
  }
  needed["triton"] = true;  // optional in a target, but torchrift's own has it
  EXPECT_EQ(shared_worker().target().capabilities, needed);
}

TEST(Capabilities, AnOptionKeepsAProgramOnlyFromTheRoutesThatUseIt) {
  const Target target{.capabilities = {{kFreezing, false}}};
  const auto reason = [&](const char* name, const std::set<std::string>& options) {
    const Route& route = route_named(name);
    return unmet_need(target, route, route.terms(options)).value_or(Verdict::pass()).reason;
  };
  EXPECT_EQ(reason("inductor", {"freezing"}), std::string("the target has no ") + kFreezing);
  EXPECT_EQ(reason("inductor", {"dynamic"}), "");
  EXPECT_EQ(reason("aot", {"freezing"}), "");
}

TEST(Capabilities, HalfPrecisionIsNotJudgedWithoutEagersRounding) {
  const Program program = valid("v0: float16[2] = arange()", "v1: float16[2] = neg(v0) return(v1)");
  const auto on_inductor = [&](bool has_casts) {
    Worker target(Target{.capabilities = {{kPrecisionCasts, has_casts}}}, [&](std::string module) {
      EXPECT_TRUE(has_casts || module.find("emulate_precision") == std::string::npos);
      const size_t choice = module.find("fn = torch.compile");
      if (choice != std::string::npos) module.insert(choice + 5, "lambda x: x + 100  # ");
      Observation seen = shared_worker().run(module);
      seen.compiled_graphs = 1;
      return seen;
    });
    return ProgramExamination(target, program).on(route_named("inductor"));
  };
  EXPECT_TRUE(on_inductor(true).failed());
  EXPECT_EQ(on_inductor(false).reason, std::string("the target has no ") + kPrecisionCasts);
}

TEST(Capabilities, ATargetRecordedWithoutThemLacksNone) {
  Json record = Target{.capabilities = {{kFreezing, false}}};
  EXPECT_TRUE(record.get<Target>().lacks(kFreezing));
  record.erase("capabilities");
  EXPECT_FALSE(record.get<Target>().lacks(kFreezing));
}

}  // namespace
}  // namespace torchrift::test
