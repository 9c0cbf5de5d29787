#include "program/ops/table.h"

namespace torchrift::ops {

void add_reductions(Table& op) {
  const Parameter along = named("dim", dim());
  const Parameter over = named("dim", either(0.7, dim(), dims()));
  const Parameter over_or_all = maybe("dim", over, 0.8);
  const Parameter keepdim = flag("keepdim");
  const Parameter dtype = maybe("dtype", any_dtype(), 0.12);
  const Parameter correction = maybe("correction", integer(0, 2));
  const Parameter biased = maybe("unbiased", fixed(false), weights::parameters::kRareKeyword);
  const Parameter with_gaps = subject_holding({kNaN});

  op.section(Category::Reduction, Rounding::Relative);
  op("sum").out().weight(5).hazard(Hazard::Conversion).args(over_or_all, keepdim, dtype);
  op("nansum").weight(0.5).all_args(with_gaps, over, keepdim, wide_dtype());
  op("mean").floats().out().weight(3).args(over_or_all, keepdim, wide_dtype());
  op("nanmean").floats().weight(0.5).all_args(with_gaps, over_or_all, keepdim, wide_dtype());
  op("prod")
      .hazard(Hazard::Conversion)
      .hazard(Hazard::PartialProduct)
      .args(maybe("dim", dim(), 0.8), keepdim, dtype);
  op("cumsum").all_forms().weight(2).hazard(Hazard::Conversion).args(along, dtype);
  op("cumprod")
      .all_forms()
      .hazard(Hazard::Conversion)
      .hazard(Hazard::PartialProduct)
      .args(along, dtype);
  op("trace").numeric().rank(2, 2).weight(0.5);
  op("diff").rank(1).args(maybe("n", integer(1, 2)), along, maybe("prepend", alike()),
                          maybe("append", alike()));

  op.section(Category::Reduction, Rounding::Approximate);
  op("var").floats().args(over, correction, biased, keepdim);
  op("std").floats().args(over, correction, biased, keepdim);
  op("var_mean").function().floats().returns(2).args(over, correction, biased, keepdim);
  op("std_mean").function().floats().returns(2).weight(0.5).args(over, correction, biased, keepdim);
  op("norm").floats().args(one_of({0, 1, 2, 3}), over, keepdim);
  op("linalg_vector_norm")
      .in_submodule()
      .floats()
      .args(one_of({0, 1, 2, -1, 0.5, 4, kInfinity, -kInfinity}), over_or_all, keepdim,
            wide_dtype());
  op("dist").floats().weight(0.3).args(alike(), one_of({0, 1, 2}));
  op("trapezoid")
      .function()
      .numeric()
      .rank(1)
      .weight(0.3)
      .args(maybe("dx", one_of({2, 0.5})), along);
  op("cumulative_trapezoid")
      .function()
      .numeric()
      .rank(1)
      .weight(0.3)
      .args(maybe("dx", one_of({2, 0.5})), along);
  for (const char* name : {"quantile", "nanquantile"}) {
    op(name)
        .floats()
        .weight(0.25)
        .hazard(Hazard::Ties)
        .args(one_of({0.0, 0.25, 0.5, 1.0}), along, keepdim,
              maybe("interpolation", one_of({"lower", "higher", "midpoint"})));
  }
  op("logsumexp").out().args(over, keepdim);
  op("logcumsumexp").floats().args(along);
  op("softmax").layer("Softmax").floats().weight(2).args(along, wide_dtype());
  op("log_softmax").layer("LogSoftmax").floats().args(along, wide_dtype());

  op.section(Category::Reduction, Rounding::Never);
  op("amax").out().weight(2).args(over_or_all, keepdim);
  op("amin").out().weight(2).args(over_or_all, keepdim);
  op("aminmax").returns(2).args(maybe("dim", dim(), 0.7), keepdim);
  op("all").args(over_or_all, keepdim);
  op("any").args(over_or_all, keepdim);
  op("count_nonzero").args(over_or_all);
  op("argmax").numeric().hazard(Hazard::Ties).args(maybe("dim", dim(), 0.7), keepdim);
  op("argmin").numeric().hazard(Hazard::Ties).args(maybe("dim", dim(), 0.7), keepdim);
  op("argsort").hazard(Hazard::Ties).args(along, flag("descending"));
  op("max").returns(2).hazard(Hazard::Ties).args(along, keepdim);
  op("min").returns(2).hazard(Hazard::Ties).args(along, keepdim);
  op("median")
      .numeric()
      .returns(2)
      .weight(0.5)
      .hazard(Hazard::Ties)
      .hazard(Hazard::ZeroStride)
      .args(along, keepdim);
  op("nanmedian")
      .numeric()
      .returns(2)
      .weight(0.3)
      .hazard(Hazard::Ties)
      .hazard(Hazard::ZeroStride)
      .args(along, keepdim);
  op("cummax").returns(2).weight(0.5).hazard(Hazard::Ties).args(along);
  op("cummin").returns(2).weight(0.5).hazard(Hazard::Ties).args(along);
  op("sort").returns(2).hazard(Hazard::Ties).args(along, flag("descending"));
  // It specifies the order of ties.
  op("stable_sort")
      .runs_as("sort")
      .spelled("torch.sort({})")
      .returns(2)
      .hazard(Hazard::Unordered)
      .args(along, flag("descending"), named("stable", fixed(true)));
  op("topk")
      .numeric()
      .returns(2)
      .hazard(Hazard::Ties)
      .args(along, named("k", counted(size_within_dim())), maybe("largest", one_of({false})));
  op("kthvalue")
      .numeric()
      .returns(2)
      .weight(0.5)
      .hazard(Hazard::Ties)
      .args(along, named("k", size_within_dim()), keepdim);
}

}  // namespace torchrift::ops
