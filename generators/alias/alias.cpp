// Chains of views, writes through them, reads between the writes, and arguments that alias.

#include "generators/builder.h"
#include "generators/family.h"
#include "generators/patterns.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

std::optional<ValueId> any_tensor(Builder& builder) {
  return builder.pick([](ValueId, const Type&) { return true; });
}

std::optional<ValueId> add_to(Builder& builder, ValueId subject, Category category, Form form,
                              Builder::Place place = Builder::Place::Body) {
  const Type type = builder.machine().type_of(subject);
  const Operator* op = draw_operator(builder.rng(), form, [&](const Operator& other) {
    return other.category == category && other.accepts(type);
  });
  return op == nullptr ? std::nullopt : builder.add_drawn(*op, form, subject, place);
}

void begin(Builder& builder) {
  Rng& rng = builder.rng();
  const ValueId base =
      builder.new_argument({builder.policy().dtype(rng), builder.policy().shape(rng, 1, 3)});
  if (!rng.chance(weights::aliases::kViewsAsArguments)) return;
  for (int64_t views = rng.between(1, 3); views > 0; --views)
    add_to(builder, base, Category::View, Form::Plain, Builder::Place::Setup);
}

void add_view_chain_and_write(Builder& builder, ValueId subject) {
  Rng& rng = builder.rng();
  for (int64_t views = rng.between(0, 2); views > 0; --views) {
    subject = add_to(builder, subject, Category::View, Form::Plain).value_or(subject);
  }
  const auto category = rng.weighted<Category>({{Category::Pointwise, 6},
                                                {Category::Scatter, 3},
                                                {Category::Cast, 2},
                                                {Category::Creation, 1},
                                                {Category::View, 0.6},
                                                {Category::Shape, 0.4},
                                                {Category::Reduction, 0.3}});
  add_to(builder, subject, category,
         rng.chance(weights::aliases::kWriteThroughOut) ? Form::Out : Form::InPlace);
}

void grow(Builder& builder) {
  Rng& rng = builder.rng();
  const std::optional<ValueId> subject = any_tensor(builder);
  if (!subject) return;
  const double choice = rng.unit();
  if (choice < weights::aliases::kUpToWrite) {
    add_view_chain_and_write(builder, *subject);
  } else if (choice < weights::aliases::kUpToView) {
    add_to(builder, *subject, Category::View, Form::Plain);
  } else if (choice < weights::aliases::kUpToIdentity) {
    add_identity(builder, *subject);
  } else if (choice < weights::aliases::kUpToCopy) {
    // Copies and rearrangements, which a compiler is tempted to turn into views.
    add_to(builder, *subject, Category::Shape, Form::Plain);
  } else {
    add_to(builder, *subject, builder.policy().category(rng), Form::Plain);
  }
}

}  // namespace

Family alias_family() { return {"alias", begin, grow, nullptr, 1, 1.5}; }

}  // namespace torchrift::generators
