#pragma once

#include <string>
#include <vector>

#include "executors/script_worker.h"
#include "executors/worker_client.h"
#include "fuzz/settings.h"
#include "routes/routes.h"
#include "subjects/families.h"

namespace torchrift {

/// What cannot run because the target lacks a Python module.
struct LeftOut {
  std::string module;
  std::vector<std::string> families;
  std::vector<std::string> routes;
};

std::string describe(const LeftOut& gap);

/// Those of a campaign's families and routes that can run on its target, and with each other.
struct Selection {
  /// With their weights.
  std::vector<std::pair<const Family*, double>> families;
  std::vector<const Route*> routes;
  std::vector<LeftOut> left_out;
};

WorkerOptions worker_options(const CampaignSettings& settings);
/// For the worker that runs stored reproducers.
ScriptSettings replay_settings(const CampaignSettings& settings);

/// As a campaign without `--route` does.
bool names_every_route(const CampaignSettings& settings);

/// Throws UserError when nothing is left to run, or an optional route that was named cannot.
Selection select(const CampaignSettings& settings, Worker& worker);

/// Takes the fork server through each route once, so that its children start warm.
void warm_up(Worker& worker, const Selection& selection);

}  // namespace torchrift
