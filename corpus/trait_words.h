#pragma once

#include <string>

namespace torchrift {

/// What PyTorch's maintainers call the dress, option or manner with this key. The key itself where
/// it is their word already.
std::string words_for(const std::string& key);

}  // namespace torchrift
