#pragma once

#include <string>

#include "program/source/reading.h"

namespace torchrift::source {

/// A Jupyter notebook's code cells, from top to bottom. Throws UserError, naming the cell.
Reading read_notebook(const std::string& text, const std::string& label, const Parser& parse);

}  // namespace torchrift::source
