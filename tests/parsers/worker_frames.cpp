// Whatever a worker sends is either refused, or an observation whose every element can be read.

#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "observations/wire.h"
#include "support/channel.h"

namespace {

void receive(const std::string& bytes) {
  using namespace torchrift;
  auto [channel, far_end] = Channel::open();
  if (write(far_end.number(), bytes.data(), bytes.size()) < 0) std::abort();
  far_end = Descriptor();
  Json reply;
  if (channel.receive(reply) != Channel::Status::Received) return;
  Observation observation;
  try {
    observation = reply;
  } catch (const std::exception&) {
    return;
  }
  for (const Snapshot& snapshot : observation.snapshots) {
    static_cast<void>(snapshot.elements.reals());
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto length = static_cast<uint32_t>(size);
  receive(std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + bytes);
  receive(bytes);
  return 0;
}
