#include "subjects/pyro/scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "program/pyro/ground.h"
#include "program/pyro/python.h"
#include "support/text.h"

namespace torchrift::pyro {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view kSeed = "pyro.set_rng_seed(0)";
constexpr std::string_view kFloat64 = "torch.set_default_dtype(torch.float64)";

std::string file(const std::string& body) { return imports_for(body) + body; }

/// Leaves the worker as it was found, whatever happens.
std::string module(const Model& model, const Lines& lines) {
  return file(definitions(model, true) + fmt::format(R"(def flat(value):
    return None if value is None else torch.as_tensor(value).detach().double().flatten()

def main(observe, model=model):
    {}
    {}
    try:
        {}
    finally:
        pyro.clear_param_store()
        torch.set_default_dtype(torch.float32)
)",
                                                     kSeed, kFloat64, join(lines, "\n        ")));
}

std::string observing(std::string_view role, const std::string& name, const std::string& value) {
  return fmt::format("observe(0, {}={{'{}': flat({})}})", role, name, value);
}

/// Ten places are well within the tolerance of float64, and hide the rounding of a zero.
std::string rounded(double value) { return format_real(std::round(value * 1e10) / 1e10 + 0.0); }

Lines check(const Answer& answer) {
  Lines numbers;
  std::ranges::transform(answer.values, std::back_inserter(numbers), rounded);
  const std::string& actual = answer.expression;
  if (actual.starts_with("loss"))
    return {
        fmt::format("torch.testing.assert_close({}, {})  # by brute force", actual, numbers[0])};
  const std::string expected =
      fmt::format("expected = torch.tensor([{}])  # by brute force", join(numbers, ", "));
  if (answer.role != Role::Gradient)
    return {expected, fmt::format("torch.testing.assert_close({}.flatten(), expected)", actual)};
  return {"grad = " + actual, expected,
          "torch.testing.assert_close(0 * expected if grad is None else grad.flatten(), expected)"};
}

std::string checking(const Query& query, const std::vector<Answer>& answers) {
  Lines lines{std::string(kFloat64)};
  // A faulty `infer_discrete` samples.
  if (join(query.lines, "").find("infer_discrete") != std::string::npos) lines.emplace_back(kSeed);
  std::ranges::copy(query.lines, std::back_inserter(lines));
  for (const Answer& answer : answers) std::ranges::copy(check(answer), std::back_inserter(lines));
  return file(definitions(query.model, true) + join(lines, "\n") + "\n");
}

}  // namespace

std::string worker_module(const Query& query) {
  Lines lines = query.lines;
  for (const Answer& answer : query.answers) {
    lines.push_back(observing(answer.role == Role::Gradient ? "gradient" : "output",
                              answer.expression, answer.expression));
  }
  return module(query.model, lines);
}

std::string plain_run_module(const Model& model) {
  Lines lines{"q = poutine.trace(guide).get_trace()",
              "p = poutine.trace(poutine.replay(model, q)).get_trace()",
              observing("output", "model", "p.log_prob_sum()"),
              observing("output", "guide", "q.log_prob_sum()")};
  for (const Instance& instance : ground(model)) {
    const Site& site = model.sites[instance.site];
    if (!site.is_enumerated() || instance.offset > 0) continue;
    lines.push_back(
        observing("output", instance.name,
                  fmt::format(R"(p.nodes["{}"]["value"]{})", instance.name, value_suffix(site))));
  }
  return module(model, lines);
}

std::string reproducer(const Query& query, const Verdict& verdict) {
  if (!verdict.evidence.name.empty()) {
    std::vector<Answer> answers = query.answers;
    std::erase_if(answers,
                  [&](const Answer& answer) { return answer.expression != verdict.evidence.name; });
    return checking(query, answers);
  }
  std::string body = definitions(query.model, false);
  if (verdict.symptom.kind == Kind::Hang) {
    body +=
        fmt::format("faulthandler.dump_traceback_later({}, exit=True)\n", verdict.evidence.limit);
    return "import faulthandler\n" + file(body + join(query.lines, "\n") + "\n");
  }
  return file(body + join(query.lines, "\n") + "\n");
}

std::string self_checking_script(const Query& query) { return checking(query, query.answers); }

}  // namespace torchrift::pyro
