#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {

void add_creation(Table& op) {
  const Parameter dtype = maybe("dtype", any_dtype());
  const Parameter width = drawn([](Draft& draft) { return draft.size(draft.type.rank() - 1); });

  op.section(Category::Cast, Rounding::Relative);
  op("to")
      .weight(4)
      .hazard(Hazard::Conversion)
      .args(any_dtype(), maybe("copy", fixed(true), weights::parameters::kRareKeyword),
            memory_format());
  op("type_as").hazard(Hazard::Conversion).args(partner());
  op("copy").only_in_place().weight(3).hazard(Hazard::Conversion).args(partner());

  op.section(Category::Creation, Rounding::Never);
  op("zero").only_in_place();
  op("fill").only_in_place().hazard(Hazard::Conversion).args(scalar());
  op("zeros_like").function().args(dtype, memory_format());
  op("ones_like").function().args(dtype, memory_format());
  op("full_like").function().hazard(Hazard::Conversion).args(scalar(), dtype, memory_format());
  op("new_zeros").args(own_shape(), dtype);
  op("new_full").hazard(Hazard::Conversion).args(own_shape(), scalar(), dtype);
  op("zeros").function().weight(0.5).all_args(own_shape(), dtype);
  op("full").function().hazard(Hazard::Conversion).all_args(own_shape(), scalar(), dtype);
  op("new_ones").weight(0.3).args(own_shape(), dtype);
  op("ones").function().weight(0.3).all_args(own_shape(), dtype);
  op("tensor").function().rank(1).all_args(drawn([](Draft& draft) {
    const bool is_real = is_float(draft.type.dtype);
    List values(std::clamp<int64_t>(draft.type.shape.back(), 1, 17));
    for (Argument& value : values) {
      const int64_t drawn = draft.rng.between(-4, 6);
      value = is_real ? Argument(static_cast<double>(drawn) / 2) : Argument(drawn);
    }
    return values;
  }));
  op("scalar_tensor")
      .function()
      .weight(0.3)
      .hazard(Hazard::Conversion)
      .all_args(one_of({0, 2, 0.5, -1.5}), dtype);
  for (const char* name : {"tril_indices", "triu_indices"})
    op(name).function().rank(1).weight(0.2).all_args(width, integer(0, 4), integer(-2, 2),
                                                     maybe("dtype", fixed(DType::Int32)));
  op("hann_window")
      .function()
      .rank(1)
      .approximate()
      .weight(0.2)
      .all_args(width, maybe("periodic", fixed(false)), wide_dtype());
  op("logspace")
      .function()
      .rank(1)
      .approximate()
      .weight(0.3)
      .all_args(integer(-1, 1), integer(0, 2), width, maybe("base", one_of({2.0, 0.5})),
                wide_dtype());
  op("randperm").function().rank(1).weight(0.2).hazard(Hazard::Random).all_args(width);
  op("eye").function().rank(1).all_args(width, dtype);
  op("arange").function().rank(1).rounds().weight(2).all_args(width, dtype);
  op("arange_between")
      .runs_as("arange")
      .spelled("torch.arange({})")
      .rounds()
      .all_args(counted(integer(-4, 4)), counted(integer(-6, 9)),
                one_of({1, 2, 3, -1, -2, 0.5, -1.5}), wide_dtype());
  op("linspace")
      .function()
      .rank(1)
      .approximate()
      .all_args(integer(-3, 1), integer(0, 8), width, wide_dtype());
  op("rand").function().weight(0.5).hazard(Hazard::Random).all_args(own_shape());
  op("randn").function().weight(0.5).hazard(Hazard::Random).all_args(own_shape());
  op("randint")
      .function()
      .weight(0.5)
      .hazard(Hazard::Random)
      .all_args(integer(-4, 0), integer(1, 9), own_shape());
}

}  // namespace torchrift::ops
