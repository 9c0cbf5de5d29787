#include "corpus/issue_draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "corpus/difference.h"
#include "corpus/finding_json.h"
#include "observations/blame.h"
#include "support/markup.h"
#include "support/pattern.h"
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

bool is_of_pyro(const Finding& finding) {
  return finding.family == "pyro" || finding.symptom.stage == "pyro";
}

/// Its routes compile nothing.
bool is_of_a_law(const Finding& finding) {
  static const std::set<std::string> kLaws{"inverse", "layer-shape", "shapes", "jacobian",
                                           "density", "codomain",    "support"};
  return kLaws.contains(finding.symptom.stage);
}

bool route_is_compiled(const Finding& finding) {
  static const std::set<std::string> kStages{"dynamo", "aot", "inductor", "triton", "inference"};
  return kStages.contains(finding.symptom.stage);
}

std::string reference_of(const Finding& finding) {
  if (is_of_pyro(finding)) return "exact summation";
  return is_of_a_law(finding) ? "the law" : "eager";
}

std::string differing_values(const Finding& finding, const TensorDifference& difference) {
  const bool has_float64 = difference.float64 != nullptr;
  std::string text =
      fmt::format("{} of {} elements of {} differ.\n\n| Index | {} | {} |{}\n|---|---|---|{}\n",
                  difference.positions.size(), difference.eager->elements.size(),
                  markdown_text(difference.eager->name), reference_of(finding),
                  markdown_text(finding.symptom.stage), has_float64 ? " float64 |" : "",
                  has_float64 ? "---|" : "");
  for (const size_t position : std::span(difference.positions)
                                   .first(std::min(kShownElements, difference.positions.size()))) {
    text += fmt::format("| {} | {} | {} |{}\n", index_of(position, difference.eager->shape),
                        element(*difference.eager, position), element(*difference.other, position),
                        has_float64 ? " " + element(*difference.float64, position) + " |" : "");
  }
  if (has_float64) {
    text += fmt::format("\nThe greatest error against float64 is {:.3g} in {} and {:.3g} in {}.\n",
                        difference.eager_error, reference_of(finding), difference.other_error,
                        markdown_text(finding.symptom.stage));
  }
  return text;
}

std::string error_logs(const Finding& finding, const ObservedPair& observed) {
  if (const auto difference = tensor_difference(finding, observed);
      difference && !difference->positions.empty())
    return differing_values(finding, *difference);
  const Failure& failure = observed.other.failure;
  std::vector<std::string> lines = split_lines(trim(failure.traceback));
  // C++ frames follow the Python error, and would push it out.
  static const Pattern kNativeFrame(R"(^\s*(frame )?#\d+[: ]|^C\+\+ CapturedTraceback)");
  std::erase_if(lines, [](const std::string& line) { return kNativeFrame.occurs_in(line); });
  if (lines.empty()) return markdown_block(finding.detail);
  if (lines.size() > kTracebackLines) lines.erase(lines.begin(), lines.end() - kTracebackLines);
  std::string log = join(lines, "\n");
  const std::string error =
      fmt::format("{}: {}", failure.type, split_lines(failure.message + "\n")[0]);
  if (log.find(trim(error)) == std::string::npos) log += "\n\n" + error;
  return markdown_block(log, "pytb");
}

std::string blame(const Finding& finding) {
  std::string text;
  for (const auto& [label, line] : blame_lines(finding.layers, finding.culprit)) {
    text += label == "Workaround" ? "Workaround:\n\n" + markdown_block(line, "python") + "\n"
                                  : fmt::format("{}: {}\n\n", label, markdown_text(line));
  }
  if (!finding.bisection.tries.empty())
    text += markdown_text(sentence_of(finding.bisection)) + "\n\n";
  return text;
}

std::string ablation(const Finding& finding) {
  static const std::map<std::string, std::string> kSpellings{
      {"dynamo", R"(`torch.compile(backend="eager")`)"},
      {"aot", R"(`torch.compile(backend="aot_eager")`)"},
      {"inductor", R"(`torch.compile(backend="inductor")`)"},
      {"triton", "Inductor's Triton kernels"},
      {"inference", R"(`backend="aot_eager"` without gradients)"},
      {"export", "`torch.export`"},
      {"aoti", "AOTInductor"},
      {"fx", "`torch.fx.symbolic_trace`"},
      {"jit", "TorchScript"}};
  const auto spelled = [](const std::string& stage) {
    return kSpellings.contains(stage) ? kSpellings.at(stage) : markdown_text(stage);
  };
  std::string text =
      fmt::format("| Run | Result |\n|---|---|\n| {} | the reference |\n", reference_of(finding));
  for (const auto& [stage, result] : finding.stages)
    text += fmt::format("| {} | {} |\n", spelled(stage), markdown_text(result));
  if (!finding.culprit.name.empty()) {
    text += fmt::format("| {}, with {} switched off | agrees |\n", spelled(finding.symptom.stage),
                        markdown_text(finding.culprit.name));
  }
  return text + fmt::format("\nThe first that differs is {}.\n", spelled(finding.symptom.stage));
}

bool is_for_pyros_tracker(const Finding& finding) {
  return is_of_pyro(finding) ||
         (is_of_a_law(finding) && finding.reproducer.find("import pyro") != std::string::npos);
}

std::vector<std::string> labels_for(const Finding& finding) {
  static const std::map<std::string, std::vector<std::string>> kByStage{
      {"dynamo", {"oncall: pt2", "module: dynamo"}},
      {"aot", {"oncall: pt2", "module: aotdispatch"}},
      {"inductor", {"oncall: pt2", "module: inductor", "oncall: cpu inductor"}},
      {"triton", {"oncall: pt2", "module: inductor"}},
      {"export", {"oncall: pt2", "oncall: export"}},
      {"aoti", {"oncall: pt2", "module: aotinductor"}},
      {"onnx", {"module: onnx"}},
      {"fx", {"module: fx"}},
      {"jit", {"oncall: jit"}}};
  if (is_for_pyros_tracker(finding)) return {"bug"};
  const auto known = kByStage.find(finding.symptom.stage);
  std::vector<std::string> labels =
      known == kByStage.end() ? std::vector<std::string>{} : known->second;
  if (is_of_a_law(finding)) labels.emplace_back("module: distributions");
  if (is_silent(finding.symptom.kind)) labels.emplace_back("module: correctness (silent)");
  if (finding.symptom.kind == Kind::Crash) labels.emplace_back("module: crash");
  if (finding.essentials.has(Trait::DynamicShapes)) labels.emplace_back("module: dynamic shapes");
  if (!finding.bisection.last_good.empty()) labels.emplace_back("module: regression");
  return labels;
}

std::string search_for_duplicates(const Finding& finding) {
  constexpr size_t kMostOperators = 3;
  std::vector<std::string> words{"is:issue"};
  for (const std::string& name : finding.essentials.operators | std::views::take(kMostOperators))
    words.push_back(name.substr(0, name.find('(')));
  const Symptom& symptom = finding.symptom;
  if (!is_silent(symptom.kind)) words.push_back(symptom.type);
  if (route_is_compiled(finding)) words.emplace_back("compile");
  std::string query;
  for (const unsigned char letter : join(words, " "))
    query += std::isalnum(letter) != 0 ? std::string(1, static_cast<char>(letter))
                                       : fmt::format("%{:02X}", letter);
  return fmt::format("https://github.com/{}/issues?q={}",
                     is_for_pyros_tracker(finding) ? "pyro-ppl/pyro" : "pytorch/pytorch", query);
}

/// For the person who files it. GitHub does not show a comment.
std::string notes_for_filing(const Finding& finding, const DraftExtras& extras) {
  std::string text = fmt::format("<!--\nSearch for duplicates: {}\nSuggested labels: {}\n",
                                 search_for_duplicates(finding), join(labels_for(finding), ", "));
  if (route_is_compiled(finding)) {
    text += extras.trace.empty()
                ? fmt::format("For a trace to attach: torchrift report {} --trace trace.log\n",
                              finding.id)
                : "Attach the trace that --trace has written. `tlparse` reads it.\n";
  }
  return text + "-->\n";
}

std::string versions(const Finding& finding, const Target& target, const std::string& environment) {
  std::string text = fmt::format("PyTorch: {}\nPython: {}\nC++ compiler: {}\n",
                                 target.torch_version, target.python_version, target.compiler);
  if (finding.reproducer.find("import pyro") != std::string::npos)
    text += fmt::format("Pyro: {}\n", target.pyro_version);
  if (!environment.empty()) text = trim(environment) + "\n\n" + text;
  return markdown_block(text + fmt::format("First seen in {}, last seen in {}; status: {}\n",
                                           finding.first_version, finding.last_version,
                                           finding.status));
}

}  // namespace

std::string issue_draft(Store& store, const Finding& finding, const DraftExtras& extras) {
  return fmt::format(
      "# [{}] {}\n\n### 🐛 Describe the bug\n\n{}\n\n{}\n{}### Error logs\n\n{}\n### "
      "Ablation\n\n{}\n"
      "### Versions\n\n{}\nFound and reduced by the fuzzer torchrift, as {}.\n\n{}",
      markdown_text(finding.symptom.stage), markdown_text(finding.title),
      markdown_text(finding.detail), markdown_block(finding.reproducer, "python"), blame(finding),
      error_logs(finding, store.observations(finding).value_or(ObservedPair{})), ablation(finding),
      versions(finding, store.target_of(finding), extras.environment), markdown_text(finding.id),
      notes_for_filing(finding, extras));
}

}  // namespace torchrift
