// A few steps of an optimizer, with two groups of parameters and a scheduler.

#include <fmt/format.h>

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

constexpr std::string_view kTrain = R"(
def train(optimizer_class, x, y, second=None, decay=None, **settings):
    weights = [torch.nn.Parameter(t.detach().clone()) for t in (x, y, x + y)]
    groups = [{"params": weights[:2]}, {"params": weights[2:], **(second or {})}]
    optimizer = optimizer_class(groups, **settings)
    scheduler = decay and torch.optim.lr_scheduler.ExponentialLR(optimizer, decay)
    for step in range(3):
        for weight in weights:
            weight.grad = weight.detach() - step
        optimizer.step()
        if scheduler:
            scheduler.step()
    return sum(weights).detach())";

struct Optimizer {
  const char* name;
  /// Far from 1, since a compiled step corrects its bias in float32, and eager in Python's floats.
  const char* settings;
  std::vector<std::pair<const char*, Argument>> choices;
};

}  // namespace

void add_training(Table& op) {
  constexpr const char* kBetas = ", betas=(0.5, 0.75)";
  const std::pair<const char*, Argument> decay{"weight_decay", 0.5};
  op.section(Category::Layer, Rounding::Approximate, {Hazard::NonFinite});
  for (const Optimizer& optimizer : std::initializer_list<Optimizer>{
           {"SGD", "", {decay, {"momentum", 0.5}, {"dampening", 0.25}}},
           {"SGD_nesterov", ", momentum=0.5, nesterov=True", {decay}},
           {"Adam", kBetas, {decay, {"amsgrad", true}, {"eps", 0.25}}},
           {"AdamW", kBetas, {decay, {"amsgrad", true}, {"eps", 0.25}}},
           {"Adamax", kBetas, {decay, {"eps", 0.25}}},
           {"NAdam", kBetas, {decay, {"decoupled_weight_decay", true}, {"momentum_decay", 0.25}}},
           {"RAdam", kBetas, {decay, {"decoupled_weight_decay", true}}},
           {"RMSprop", ", alpha=0.5", {decay, {"momentum", 0.5}, {"centered", true}}},
           {"Adagrad", "", {decay, {"lr_decay", 0.5}, {"eps", 0.25}}},
           {"Adadelta", ", rho=0.5", {decay, {"eps", 0.25}}},
           {"ASGD", "", {decay, {"lambd", 0.25}}},
           {"Rprop", "", {{"etas", List{0.25, 2.0}}}},
       }) {
    std::vector<Parameter> parameters{subject(),
                                      alike(),
                                      maybe("foreach", truth(), 0.5),
                                      maybe("decay", fixed(0.5)),
                                      maybe("second.lr", fixed(0.5), 0.6),
                                      maybe("maximize", fixed(true), 0.3),
                                      maybe("second.maximize", truth(), 0.15)};
    for (const auto& [keyword, value] : optimizer.choices) {
      parameters.push_back(maybe(keyword, fixed(value)));
      parameters.push_back(maybe(fmt::format("second.{}", keyword), fixed(value)));
    }
    const std::string name = optimizer.name;
    op(optimizer.name)
        .spelled(fmt::format("train(torch.optim.{}, {{}}, lr=0.25{})",
                             name.substr(0, name.find('_')), optimizer.settings))
        .trains(kTrain)
        .parameters(parameters);
  }
}

}  // namespace torchrift::ops
