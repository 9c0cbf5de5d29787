#include "program/network/network.h"

#include <gmock/gmock.h>

#include "generators/network/networks.h"
#include "program/network/blocks.h"
#include "program/text.h"
#include "reducer/network/reduce.h"
#include "subjects/network/passage.h"
#include "tests/scripts/helpers.h"

namespace torchrift::test {
namespace {

using namespace network;

TEST(Networks, ReadBackAsTheyWereWrittenAndMutated) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Rng rng(seed);
    const Network drawn = generate(rng, rng.unit());
    for (const Network& network : {drawn, mutate(drawn, rng).value_or(drawn)})
      ASSERT_EQ(parse_network(to_text(network)), network) << "seed " << seed;
  }
}

TEST(Networks, AGeneratedOneCannotCarryCode) {
  const std::string text = to_text(tidied({.source = {.blocks = {"LayerNorm"}}, .calls = {{}}}));
  const auto with = [&](const std::string& old, const std::string& code) {
    return std::string(text).replace(text.find(old), old.size(), code);
  };
  EXPECT_THROW(parse_network(with("LayerNorm", "exit()")), ParseError);
  EXPECT_EQ(
      parse_network(with(R"("arguments":"")", R"x("arguments":"exit()")x")).interface.arguments,
      "x");
}

TEST(Networks, EveryBlockRunsInEagerInEveryDtypeAndAtOtherSizes) {
  // Under autocast, eager gives an LSTM to oneDNN even on a CPU for which that has no bfloat16.
  std::string script =
      "import torch\n"
      "torch.backends.mkldnn.enabled = torch.ops.mkldnn._is_mkldnn_bf16_supported()\n";
  for (const network::Block& block : blocks()) {
    for (const char* manner : {"float64", "bfloat16", "autocast"}) {
      const Network network = tidied({.source = {.blocks = {std::string(block.name)}},
                                      .manners = {manner},
                                      .calls = {{{}, {"train", "backward", "padded"}},
                                                {{3, 17, 5}, {"step", "no_grad", "strided"}}}});
      std::string own = Passage(network, route_named("dynamo")).script();
      // One without weights has nothing to differentiate.
      if (block.name != "Dropout2d") script += own;
    }
  }
  const ScriptRun run = script_worker().run(script, {.stage = kEager});
  EXPECT_TRUE(run.returned()) << run.ending.failure.traceback;
}

TEST(Networks, ReduceToTheBlockAndTheUseThatMatter) {
  const Network start =
      tidied({.source = {.blocks = {"LSTM", "a gated MLP", "LayerNorm"}},
              .options = {"dynamic"},
              .manners = {"autocast"},
              .calls = {{{3, 5}, {"no_grad"}}, {{1, 9}, {"train", "backward", "strided"}}}});
  const auto has_fault = [](const Network& network) {
    return network.has("train") && std::ranges::count(network.source.blocks, "a gated MLP") > 0;
  };
  EXPECT_EQ(reduce(start, {has_fault}).program,
            tidied({.source = {.blocks = {"a gated MLP"}}, .calls = {{{}, {"train"}}}}));
}

}  // namespace
}  // namespace torchrift::test
