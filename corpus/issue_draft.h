#pragma once

#include <string>

#include "corpus/store.h"

namespace torchrift {

/// What only a run of the target can give.
struct DraftExtras {
  /// As `torch.utils.collect_env` prints it.
  std::string environment;
  /// The file with a log for `tlparse`.
  std::string trace;
};

/// Markdown in the shape of PyTorch's template for bugs of the compiler stack.
std::string issue_draft(Store& store, const Finding& finding, const DraftExtras& extras = {});

}  // namespace torchrift
