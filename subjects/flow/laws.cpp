#include "subjects/flow/laws.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "program/flow/expressions.h"
#include "support/text.h"

namespace torchrift::flow {
namespace {

using python::Lines;

constexpr int kSupportDraws = 8;

class Speller {
 public:
  /// The layers are given values of the type `input`, whatever the base is.
  Speller(const Flow& flow, const Type& input)
      : flow_(undressed(flow)),
        spelling_(spell(flow_, "", input)),
        input_(input),
        output_(type_after(flow_.layers, input_).value()) {}

  [[nodiscard]] Law plain_run() const {
    Law law = start({"x = " + points(input_, flow_.draws), spelling_.base});
    std::string value = "x";
    for (const std::string& layer : conditioned_layers()) {
      const std::string next = fmt::format("y{}", law.claims.size());
      law.lines.push_back(fmt::format("{} = {}({})", next, layer, value));
      law.claims.push_back({value = next, next});
    }
    return law;
  }

  [[nodiscard]] std::optional<Law> inverse() const {
    if (flow_.layers.empty() || has_layer(flow_, &Transform::is_one_way)) return std::nullopt;
    Law law = start({transform(), "x = " + points(input_, flow_.draws)});
    // A copy, which no cache knows.
    law.claims = {{"t.inv(t(x).clone())", "x"}};
    return law;
  }

  /// Its callers sum its last dims, so a shape that only broadcasts gives wrong densities.
  [[nodiscard]] std::optional<Law> layer_shape() const {
    Law law = start({transform(), "x = " + points(input_, flow_.draws)});
    law.claims = {
        {"t.log_abs_det_jacobian(x, t(x)).shape", "x.shape[: x.dim() - t.domain.event_dim]", true}};
    return law;
  }

  [[nodiscard]] std::optional<Law> codomain() const {
    Law law = start({transform(), fmt::format("y = t({})", points(input_, flow_.draws))});
    law.claims = {{"t.codomain.check(y).shape", "y.shape[: y.dim() - t.codomain.event_dim]", true},
                  {"t.codomain.check(y).all()", "torch.tensor(True)"}};
    law.sample = "y";
    law.space = output_.space;
    return law;
  }

  [[nodiscard]] std::optional<Law> support() const {
    Law law = start(
        {spelling_.base, distribution(), fmt::format("y = flow.sample(({},))", kSupportDraws)},
        true);
    law.claims = {{"flow.support.check(y).all()", "torch.tensor(True)"}};
    law.sample = "y";
    law.space = output_.space;
    return law;
  }

  [[nodiscard]] std::optional<Law> shapes() const {
    const std::string draws = flow_.draws == 0 ? "" : tuple_of({flow_.draws});
    Law law =
        start({std::string(kUnvalidated), spelling_.base, distribution(),
               "x = " + points(input_, flow_.draws), "y = td.ComposeTransform(flow.transforms)(x)"},
              true);
    const std::string batch = flow_.draws == 0 ? "flow.batch_shape" : draws + " + flow.batch_shape";
    law.claims = {{"flow.batch_shape + flow.event_shape", tuple_of(output_.shape)},
                  {"flow.log_prob(y).shape", batch},
                  {fmt::format("flow.sample({}).shape", draws),
                   tuple_of(with_draws(output_.shape, flow_.draws))},
                  {"flow.expand((5,) + flow.batch_shape).sample().shape",
                   tuple_of(with_draws(output_.shape, 5))}};
    // PyTorch does not say whether the stacked dim is part of the event.
    if (!has_stack())
      law.claims.push_back(
          {"flow.batch_shape",
           tuple_of({output_.shape.begin(), output_.shape.begin() + output_.batch_rank})});
    for (Claim& claim : law.claims) claim.is_shape = true;
    return law;
  }

  [[nodiscard]] std::optional<Law> jacobian() const {
    if (flow_.layers.empty()) return std::nullopt;
    Law law = start({transform(), "x = " + points(input_, flow_.draws)});
    add_jacobian(law);
    law.lines.emplace_back("log_det = t.log_abs_det_jacobian(x, t(x))");
    law.claims = {
        {"log_det.sum()", fmt::format("jacobian.reshape({0}, {0}).slogdet()[1]", freedom())}};
    return law;
  }

  /// The change of variables, for each member of the batch.
  [[nodiscard]] std::optional<Law> density() const {
    Law law =
        start({std::string(kUnvalidated), spelling_.base, distribution(),
               "t = td.ComposeTransform(flow.transforms)", "x = " + points(input_, flow_.draws)});
    add_jacobian(law);
    law.lines.insert(
        law.lines.end(),
        {fmt::format("batch = {}flow.batch_shape.numel()",
                     flow_.draws > 1 ? fmt::format("{} * ", flow_.draws) : ""),
         fmt::format("blocks = jacobian.reshape(batch, {} // batch, batch, -1).diagonal(0, 0, 2)",
                     freedom()),
         "base_log_prob = flow.base_dist.log_prob(x).reshape(batch, -1).sum(1)"});
    law.claims = {{fmt::format("flow.log_prob(t(x){}).flatten()",
                               has_layer(flow_, &Transform::is_one_way) ? "" : ".clone()"),
                   "base_log_prob - blocks.movedim(2, 0).slogdet()[1]"}};
    return law;
  }

 private:
  [[nodiscard]] Law start(Lines lines, bool draws = false) const {
    Law law{.setup = spelling_.members, .lines = std::move(lines)};
    if (law.lines[0] == "t = layer") {
      law.setup[0].replace(0, law.setup[0].find(' '), "t");
      law.lines.erase(law.lines.begin());
    }
    if (draws || !law.setup.empty()) law.setup.insert(law.setup.begin(), "torch.manual_seed(0)");
    if (has_layer(flow_, &Transform::is_conditional)) law.setup.push_back("context = " + context());
    return law;
  }

  [[nodiscard]] Lines conditioned_layers() const {
    Lines layers = spelling_.layers;
    for (size_t i = 0; i < layers.size(); ++i) {
      if (flow_.layers[i].transform->is_conditional) layers[i] += ".condition(context)";
    }
    return layers;
  }

  [[nodiscard]] std::string transform() const {
    const Lines layers = conditioned_layers();
    return layers.size() == 1 ? "t = " + layers[0]
                              : fmt::format("t = td.ComposeTransform([{}])", join(layers, ", "));
  }

  [[nodiscard]] std::string distribution() const {
    return "flow = " + spelling_.distribution +
           (has_layer(flow_, &Transform::is_conditional) ? ".condition(context)" : "");
  }

  [[nodiscard]] bool has_stack() const {
    return std::ranges::any_of(all_layers(flow_), [](const Layer* layer) {
      return layer->transform->form == Form::Stack;
    });
  }

  /// The number of free coordinates in `x`.
  [[nodiscard]] int freedom() const {
    Sizes shape = with_draws(input_.shape, flow_.draws);
    if (input_.space == Space::Simplex) --shape.back();
    return element_count(shape);
  }

  /// Between free coordinates: a simplex's but the last, and a matrix's below its diagonal.
  void add_jacobian(Law& law) const {
    const bool starts_on_simplex = input_.space == Space::Simplex;
    std::string value = starts_on_simplex ? "t(torch.cat([u, 1 - u.sum(-1, True)], -1))" : "t(u)";
    if (output_.space == Space::Simplex) {
      value += "[..., :-1]";
    } else if (is_structured(output_.space)) {
      law.lines.push_back(
          fmt::format("rows, cols = torch.tril_indices({0}, {0}, -1)", output_.size(1)));
      value += "[..., rows, cols]";
    }
    law.lines.push_back(fmt::format("jacobian = torch.autograd.functional.jacobian({}, {})",
                                    value == "t(u)" ? "t" : "lambda u: " + value,
                                    starts_on_simplex ? "x[..., :-1]" : "x"));
  }

  Flow flow_;
  Spelling spelling_;
  Type input_;
  Type output_;
};

using Rule = std::optional<Law> (Speller::*)() const;

/// Parts come before their container, so that the first to fail is the one at fault.
void add_for_each(const std::vector<Layer>& layers, Type type, int draws, Rule rule,
                  std::vector<Law>& laws) {
  for (const Layer& layer : layers) {
    if (layer.transform->form < Form::Cat) {
      add_for_each(layer.parts, type, draws, rule, laws);
    } else {
      for (size_t part = 0; part < layer.parts.size(); ++part)
        add_for_each({layer.parts[part]}, slice_type(layer, part, type), draws, rule, laws);
    }
    if (type.space <= Space::Simplex) {
      laws.push_back((Speller({.layers = {layer}, .draws = draws}, type).*rule)().value());
      laws.back().layer = layer.transform->title;
    }
    type = type_after(layer, type).value();
  }
}

}  // namespace

std::vector<Law> laws_for(const Flow& flow, const std::string& route) {
  static const std::map<std::string, Rule> kOfEachLayer{{"layer-shape", &Speller::layer_shape},
                                                        {"codomain", &Speller::codomain}};
  static const std::map<std::string, Rule> kOfTheWhole{{"inverse", &Speller::inverse},
                                                       {"support", &Speller::support},
                                                       {"shapes", &Speller::shapes},
                                                       {"jacobian", &Speller::jacobian},
                                                       {"density", &Speller::density}};
  std::vector<Law> laws;
  if (kOfEachLayer.contains(route)) {
    add_for_each(flow.layers, base_type(flow), flow.draws, kOfEachLayer.at(route), laws);
  } else if (auto law = (Speller(flow, base_type(flow)).*kOfTheWhole.at(route))()) {
    laws.push_back(std::move(*law));
  }
  return laws;
}

Law plain_run(const Flow& flow) { return Speller(flow, base_type(flow)).plain_run(); }

}  // namespace torchrift::flow
