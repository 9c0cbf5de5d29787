#include "program/source/notebook.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "program/source/session.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

using nlohmann::json;

struct Cell {
  size_t number = 0;
  Lines lines;
  /// 0 if it was not run.
  int64_t execution_count = 0;
};

std::vector<Cell> code_cells(const std::string& text, const std::string& label) {
  std::vector<Cell> cells;
  size_t number = 0;
  size_t size = 0;
  try {
    const json notebook = json::parse(text);
    for (const json& cell : notebook.at("cells")) {
      ++number;
      if (cell.at("cell_type") != "code") continue;
      const json& source = cell.at("source");
      const std::string body =
          source.is_array() ? join(source.get<Lines>(), "") : source.get<std::string>();
      size += body.size() + 1;
      require_within_limit(size, label);
      const auto count = cell.find("execution_count");
      const bool has_run = count != cell.end() && count->is_number_integer();
      cells.push_back({number, lines_of(body), has_run ? count->get<int64_t>() : 0});
    }
  } catch (const json::exception& error) {
    throw UserError(
        fmt::format("{} is not a valid notebook: {}", label, shorten(error.what(), 300)));
  }
  return cells;
}

}  // namespace

Reading read_notebook(const std::string& text, const std::string& label, const Parser& parse) {
  Session session(label);
  Lines code;
  int64_t last_count = 0;
  std::vector<Cell> cells = code_cells(text, label);
  for (Cell& cell : cells) {
    if (cell.execution_count != 0 && cell.execution_count < last_count)
      session.note("the cells run from top to bottom, though they were last run in another order");
    last_count = std::max(last_count, cell.execution_count);
    cell.lines = session.translate(tidied(std::move(cell.lines)));
    std::ranges::copy(cell.lines, std::back_inserter(code));
  }
  Reading reading = session.finish(code);
  Lines script = split_lines(reading.script);
  Parse parsed = parse_with_any_tabs(script, parse);
  if (parsed.module) return reading;
  parsed.line -= script.size() == code.size() + 1 ? 1 : 0;  // for a line that was put first
  for (const Cell& cell : cells) {
    if (parsed.line <= std::ssize(cell.lines))
      complain(cell.lines, parsed, fmt::format("{}, cell {}", label, cell.number));
    parsed.line -= static_cast<int>(cell.lines.size());
  }
  return reading;
}

}  // namespace torchrift::source
