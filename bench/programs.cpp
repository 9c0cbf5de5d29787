// `programs speed SECONDS` prints how many programs a second are generated and run.
// `programs baseline COUNT` prints modules that take ten operators through stock torch.compile.
// `programs optimizer SECONDS` judges programs with quick and with optimized kernels, and prints
// those whose verdicts differ.

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "executors/worker_client.h"
#include "generators/family.h"
#include "program/text.h"
#include "subjects/examination.h"
#include "subjects/programs/passage.h"
#include "subjects/programs/subject.h"
#include "support/channel.h"
#include "support/clock.h"

using namespace torchrift;

namespace {

Program draw(Rng& rng) { return generators::generate(generators::family_named("tensor"), rng); }

std::string baseline_module(Rng& rng) {
  Program program = draw(rng);
  while (program.body.size() != 10 || program.is_wrong) program = draw(rng);
  program.options = {};
  program.scenario = {Call{}};
  const Passage passage(program, route_named("inductor"));
  return python::worker_module(passage.program(), passage.compilation());
}

void compare_toolchains(Rng& rng, double seconds) {
  Worker worker({});
  const auto fails = [&](Program program, const char* option, double& spent) {
    program.options.emplace(option);
    const double started = now();
    const SubjectPtr subject = subject_of(std::move(program));
    const bool has_failed = subject->examination(worker)->on(route_named("inductor")).failed();
    spent += now() - started;
    return has_failed;
  };
  double quick_seconds = 0;
  double stock_seconds = 0;
  std::map<std::pair<bool, bool>, int> counts;
  while (quick_seconds + stock_seconds < seconds) {
    Program program = draw(rng);
    for (const char* option : {"stock_toolchain", "cpp_wrapper"}) program.options.erase(option);
    const bool quick = fails(program, "checked_kernels", quick_seconds);
    const bool stock = fails(program, "stock_toolchain", stock_seconds);
    ++counts[{quick, stock}];
    if (quick != stock) fmt::print("only {}:\n{}\n", quick ? "quick" : "stock", to_text(program));
  }
  fmt::print("fail with neither: {}, both: {}, only quick: {}, only stock: {}\n",
             counts[{false, false}], counts[{true, true}], counts[{true, false}],
             counts[{false, true}]);
  fmt::print("quick: {:.0f} s, stock: {:.0f} s\n", quick_seconds, stock_seconds);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string_view measure = argv[1];
  const int amount = std::stoi(argv[2]);
  Rng rng(1);
  if (measure == "speed") {
    draw(rng);  // builds the tables of operators
    const double started = now();
    double count = 0;
    // Generating runs each statement, then the whole program with its scenario.
    for (; now() - started < amount; ++count) draw(rng);
    fmt::print("{:.0f}\n", count / (now() - started));
  } else if (measure == "baseline") {
    for (int i = 0; i < amount; ++i) fmt::print("{}\n", dump(baseline_module(rng)));
  } else {
    compare_toolchains(rng, amount);
  }
}
