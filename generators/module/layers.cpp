#include "generators/module/layers.h"

#include "generators/dressing.h"
#include "program/special_operators.h"
#include "program/weights.h"

namespace torchrift::generators {

void begin_model(Builder& builder) {
  Rng& rng = builder.rng();
  builder.set_regions({{.dress = "module"}});
  builder.new_argument({rng.chance(weights::modules::kFloat32Input)
                            ? DType::Float32
                            : builder.policy().dtype(rng, Domain::Float),
                        builder.policy().shape(rng, 2, 4)});
}

void add_layer(Builder& builder, ValueId subject) {
  const Type type = builder.machine().type_of(subject);
  const Operator* op = draw_operator(builder.rng(), Form::Plain, [&](const Operator& other) {
    const bool is_layer = other.category == Category::Layer ||
                          (!other.layer.type.empty() && other.category != Category::Pointwise);
    // An optimizer is no layer, and takes as long as ten.
    return is_layer && !is_optimizer(other) && other.accepts(type);
  });
  if (op == nullptr) return;
  // An embedding's subject is its weight.
  if (!op->layer.slots.empty() && !op->layer.slots[0].empty())
    subject = builder.add_private(builder.policy().input(builder.rng(), type));
  builder.draws_weights = !op->layer.type.empty();
  builder.add_drawn(*op, Form::Plain, subject);
  builder.draws_weights = false;
}

void add_activation(Builder& builder, ValueId subject) {
  const Operator* op = draw_operator(builder.rng(), Form::Plain, [](const Operator& other) {
    return other.category == Category::Pointwise &&
           (!other.layer.type.empty() || !other.derivative.empty());
  });
  builder.add_drawn(*op, Form::Plain, subject);
}

void use_layer_classes(Program& program, Rng& rng) {
  for (size_t position = 0; position < program.body.size(); ++position) {
    if (!program.body[position].op->layer.type.empty() &&
        rng.chance(weights::modules::kLayerAsClass))
      dress_statement(program, position, dress_named("layer"));
  }
}

}  // namespace torchrift::generators
