#pragma once

#include <string>
#include <utility>

#include "program/operator.h"
#include "program/weights.h"

/// Parameters that several files of the table share. A draw should usually be valid but need not
/// be: the generator runs the statement, and draws again when it is rejected.
namespace torchrift::ops {

template <class Draw>
Parameter drawn(const Draw& draw) {
  return {.draw = [draw](Draft& draft) -> Argument { return draw(draft); }};
}

Parameter named(std::string keyword, Parameter parameter);
Parameter maybe(std::string keyword, Parameter parameter,
                double chance = weights::parameters::kOptionalKeyword);
/// `keyword=True`, now and then.
Parameter flag(std::string keyword);

Parameter one_of(List choices);
Parameter integer(int64_t low, int64_t high);
Parameter any_dtype();
/// `dtype=` for a computation in floats, now and then. Never half precision, in which it is open
/// whether the input is rounded first.
Parameter wide_dtype();
/// `memory_format=`, now and then.
Parameter memory_format();

Parameter subject();
/// For an operator that is there for special values: most often a tensor like the subject that
/// holds these, among plain numbers.
Parameter subject_holding(List specials);
/// A number that suits the subject's dtype.
Parameter scalar();
/// A tensor that broadcasts with the subject, of any dtype in the domain or of the subject's.
Parameter partner(Domain domain = Domain::Any);
Parameter same_dtype_partner();
Parameter partner_or_scalar(Domain domain = Domain::Any);
/// A bool tensor that broadcasts to the subject.
Parameter mask();

/// A dimension of the subject, perhaps counted from the end. Sets `Draft::dim`.
Parameter dim();
Parameter chosen_dim();
/// A dimension other than the last one drawn.
Parameter other_dim();
/// One or more distinct dimensions.
Parameter dims();
/// From 1 to the size of the last drawn dimension.
Parameter size_within_dim();
/// A position along the last drawn dimension, perhaps counted from the end.
Parameter position();
/// The integer, which the program may compute. For what ATen types as `SymInt`.
Parameter counted(const Parameter& integer);
Parameter own_shape();
Parameter truth();
Parameter fixed(const Argument& literal);
Parameter list_of(const std::vector<Parameter>& items);

/// Either of two parameters, the first with this chance.
Parameter either(double chance, const Parameter& first, const Parameter& second);

/// A tensor of the subject's dtype, whose shape is computed from the subject's.
template <class DrawShape>
Parameter operand(DrawShape draw_shape) {
  return drawn([=](Draft& draft) {
    return draft.tensor(draw_shape(draft, draft.type.shape), draft.type.dtype);
  });
}
/// One of the subject's shape; one of the shape that an earlier parameter chose.
Parameter alike();
Parameter chosen_operand();
/// Weights for `dims` spatial dimensions, or for a linear layer. Chooses the bias's shape.
Parameter weights(int64_t dims);
/// So many integers.
Parameter integers(int64_t count, int64_t low, int64_t high);
/// A window's size, stride or margin: one integer for all of its dimensions, or one for each.
Parameter extent(int64_t dims, int64_t low, int64_t high);

int64_t draw_width(Draft& draft);
int64_t draw_divisor(Rng& rng, int64_t size);
Slice draw_slice(Rng& rng, int64_t size);
/// A shape that broadcasts to `shape`.
Shape draw_broadcast_source(Rng& rng, Shape shape);

}  // namespace torchrift::ops
