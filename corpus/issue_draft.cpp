#include "corpus/issue_draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "corpus/difference.h"
#include "support/markup.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr size_t kShownElements = 8;
constexpr size_t kTracebackLines = 30;

std::string index_of(size_t position, const Shape& shape) {
  Shape index(shape.size());
  for (auto left = static_cast<int64_t>(position), dim = std::ssize(shape); dim-- > 0;) {
    index[dim] = left % shape[dim];
    left /= shape[dim];
  }
  return fmt::format("\\[{}\\]", fmt::join(index, ", "));
}

std::string element(const Snapshot& snapshot, size_t position) {
  return snapshot.elements.are_real() ? fmt::format("{:.9g}", snapshot.elements[position])
                                      : std::to_string(snapshot.elements.integer(position));
}

std::string differing_values(const Finding& finding, const TensorDifference& difference) {
  const bool has_float64 = difference.float64 != nullptr;
  std::string text =
      fmt::format("{} of {} elements of {} differ.\n\n| Index | Eager | {} |{}\n|---|---|---|{}\n",
                  difference.positions.size(), difference.eager->elements.size(),
                  markdown_text(difference.eager->name), markdown_text(finding.symptom.stage),
                  has_float64 ? " float64 |" : "", has_float64 ? "---|" : "");
  for (const size_t position : std::span(difference.positions)
                                   .first(std::min(kShownElements, difference.positions.size()))) {
    text += fmt::format("| {} | {} | {} |{}\n", index_of(position, difference.eager->shape),
                        element(*difference.eager, position), element(*difference.other, position),
                        has_float64 ? " " + element(*difference.float64, position) + " |" : "");
  }
  if (has_float64) {
    text += fmt::format(
        "\nThe greatest error against float64 is {:.3g} in eager and {:.3g} in {}.\n",
        difference.eager_error, difference.other_error, markdown_text(finding.symptom.stage));
  }
  return text;
}

std::string error_logs(const Finding& finding, const ObservedPair& observed) {
  if (const auto difference = tensor_difference(finding, observed);
      difference && !difference->positions.empty())
    return differing_values(finding, *difference);
  std::vector<std::string> lines = split_lines(trim(observed.other.failure.traceback));
  if (lines.empty()) return markdown_block(finding.detail);
  if (lines.size() > kTracebackLines) lines.erase(lines.begin(), lines.end() - kTracebackLines);
  return markdown_block(join(lines, "\n"), "pytb");
}

std::string ablation(const Finding& finding) {
  std::string text = "| Stage | Result |\n|---|---|\n| eager | the reference |\n";
  for (const auto& [stage, result] : finding.stages)
    text += fmt::format("| {} | {} |\n", markdown_text(stage), markdown_text(result));
  return text + fmt::format(
                    "\nThe first stage that differs is {}. `dynamo` is `backend=\"eager\"`, and "
                    "`aot` is `backend=\"aot_eager\"`.\n",
                    markdown_text(finding.symptom.stage));
}

std::string versions(const Finding& finding, const Target& target) {
  std::string text = fmt::format("PyTorch: {}\nPython: {}\nC++ compiler: {}\n",
                                 target.torch_version, target.python_version, target.compiler);
  if (finding.reproducer.find("import pyro") != std::string::npos)
    text += fmt::format("Pyro: {}\n", target.pyro_version);
  return markdown_block(text + fmt::format("First seen in {}, last seen in {}; status: {}\n",
                                           finding.first_version, finding.last_version,
                                           finding.status));
}

}  // namespace

std::string issue_draft(Store& store, const Finding& finding) {
  return fmt::format(
      "# [{}] {}\n\n### 🐛 Describe the bug\n\n{}\n\n{}\n### Error logs\n\n{}\n### Ablation\n\n{}\n"
      "### Versions\n\n{}\nFound and reduced by the fuzzer torchrift, as {}.\n",
      markdown_text(finding.symptom.stage), markdown_text(finding.title),
      markdown_text(finding.detail), markdown_block(finding.reproducer, "python"),
      error_logs(finding, store.observations(finding).value_or(ObservedPair{})), ablation(finding),
      versions(finding, store.target_of(finding)), markdown_text(finding.id));
}

}  // namespace torchrift
