#pragma once

#include <string>

#include "executors/worker_client.h"
#include "program/network/network.h"

/// From `--model FILE.py:function` to the networks that a campaign draws.
namespace torchrift::network {

/// With an absolute path. Throws UserError for another form, or a file that is not there.
std::string located(const std::string& model);

/// Learns what the model accepts, in the sandbox, and has the family draw only that model. Throws
/// UserError for one that cannot be used.
void survey(Worker& worker, const std::string& model);

}  // namespace torchrift::network
