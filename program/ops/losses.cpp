#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {

void add_losses(Table& op) {
  const Parameter reduction = maybe("reduction", one_of({"none", "sum"}), 0.6);
  const Parameter margin = maybe("margin", one_of({0.5, 2.0}));
  const Parameter classes = drawn([](Draft& draft) {
    return draft.indices({draft.type.shape[0]}, 0, std::max<int64_t>(draft.type.shape[1], 1));
  });
  const Parameter class_weights =
      maybe("weight", operand([](Draft&, const Shape& shape) { return Shape{shape[1]}; }));
  const Parameter ignored = maybe("ignore_index", integer(0, 1));
  const Parameter eps = maybe("eps", fixed(0.25));
  const auto loss = [&](const char* name) { return op(name).functional().floats().weight(0.25); };

  op.section(Category::Reduction, Rounding::Approximate);
  for (const char* name : {"l1_loss", "mse_loss", "soft_margin_loss"})
    loss(name).args(alike(), reduction);
  loss("smooth_l1_loss").args(alike(), reduction, maybe("beta", one_of({0.5, 2.0})));
  loss("huber_loss").args(alike(), reduction, maybe("delta", one_of({0.5, 2.0})));
  loss("binary_cross_entropy_with_logits")
      .args(alike(), reduction, maybe("weight", alike(), 0.2), maybe("pos_weight", alike(), 0.2));
  loss("kl_div").args(alike(), reduction, flag("log_target"));
  loss("hinge_embedding_loss").args(alike(), margin, reduction);
  loss("margin_ranking_loss").args(alike(), alike(), margin, reduction);
  loss("triplet_margin_loss")
      .rank(2, 2)
      .args(alike(), alike(), margin, maybe("p", fixed(1.0)), eps, flag("swap"), reduction);
  loss("multi_margin_loss")
      .rank(2, 2)
      .trusts(has_a_batch)
      .args(classes, maybe("p", one_of({2})), margin, class_weights, reduction);
  loss("nll_loss").rank(2, 2).weight(0.5).args(classes, class_weights, reduction, ignored);
  loss("cross_entropy_loss")
      .spelled("torch.nn.functional.cross_entropy({})")
      .rank(2, 2)
      .weight(0.7)
      .args(classes, class_weights, reduction, ignored, maybe("label_smoothing", one_of({0.25})));
  loss("cosine_similarity").rank(1).args(alike(), named("dim", dim()), eps);
  loss("pairwise_distance")
      .rank(1, 2)
      .args(alike(), maybe("p", one_of({1.0})), eps, flag("keepdim"));
  loss("pdist").rank(2, 2).args(maybe("p", one_of({1.0, 0.0})));
  loss("cdist").function().rank(2, 3).args(alike(), named("p", one_of({1.0, 3.0})));
}

}  // namespace torchrift::ops
