#pragma once

#include "corpus/store.h"
#include "support/clock.h"

namespace torchrift {

/// Shows the dashboard that a campaign is alive, and how far it has got.
class Heartbeat {
 public:
  Heartbeat(Store& store, int64_t campaign_id) : store_(store), campaign_id_(campaign_id) {}

  /// May be called at any rate.
  void beat(Json summary) {
    constexpr double kSecondsBetween = 2;
    if (now() - last_ < kSecondsBetween) return;
    last_ = now();
    summary["seconds"] = last_ - started_;
    store_.update_campaign(campaign_id_, summary, {});
  }

 private:
  Store& store_;
  int64_t campaign_id_;
  double started_ = now();
  double last_ = 0;
};

}  // namespace torchrift
