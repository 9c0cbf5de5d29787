// `programs speed SECONDS` prints how many programs a second are generated and run.
// `programs baseline COUNT` prints modules that take ten operators through stock torch.compile.
// `programs quick COUNT` prints the seconds that each of those takes in a campaign's worker.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "executors/worker_client.h"
#include "generators/family.h"
#include "subjects/programs/passage.h"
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
    Worker worker({});
    for (int i = 0; i < amount; ++i) {
      const std::string module = baseline_module(rng);
      if (i == 0) worker.warm_up({module});
      const double started = now();
      worker.run(module);
      fmt::print("{:.3f}\n", now() - started);
    }
  }
}
