// Recurrent networks over whole sequences, and attention beyond one operator.

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

void add_recurrent(Table& op) {
  // Batch first. Chooses the state's shape, which the weights follow.
  const Parameter state = operand([](Draft& draft, const Shape& input) {
    return draft.shape = {draft.rng.between(1, 2), input[0], draft.rng.between(1, 4)};
  });
  const Parameter is_bidirectional = drawn([](Draft& draft) { return draft.shape[0] == 2; });
  const auto network = [&](const char* name, int64_t gates, const Parameter& carried) {
    const Parameter weights = drawn([=](Draft& draft) {
      const int64_t hidden = draft.shape[2];
      List list;
      for (int64_t direction = 0; direction < draft.shape[0]; ++direction) {
        for (const Shape& shape : {Shape{gates * hidden, draft.type.shape[2]},
                                   {gates * hidden, hidden},
                                   {gates * hidden},
                                   {gates * hidden}})
          list.emplace_back(draft.tensor(shape, draft.type.dtype));
      }
      return list;
    });
    return op(name)
        .function()
        .floats()
        .rank(3, 3)
        .returns(2)
        .weight(0.15)
        .hazard(Hazard::Recurrence)
        .args(carried, weights, fixed(true), fixed(1), fixed(0.0), fixed(true), is_bidirectional,
              fixed(true));
  };
  network("rnn_tanh", 1, state);
  network("rnn_relu", 1, state);
  network("gru", 3, state);
  network("lstm", 4, list_of({state, chosen_operand()})).returns(3);
}

constexpr std::string_view kAttend = R"(
def attend(x, memory, heads=1, masked=False, **settings):
    width = x.size(-1)
    weights = torch.arange(4 * width * width, dtype=x.dtype).cos().view(-1, width)
    if masked:
        settings["attn_mask"] = torch.ones(len(x), len(x), dtype=torch.bool).triu(1)
    return torch.nn.functional.multi_head_attention_forward(
        x, memory, memory, width, 1 if width % heads else heads, weights[width:], None,
        None, None, False, 0.0, weights[:width], weights[0], **settings,
    )[0])";

/// It means what `scaled_dot_product_attention` does.
constexpr std::string_view kFlex = R"(
def flex(query, key, value, attn_mask=None, is_causal=False, scale=None):
    module, biased, blocks = torch.nn.attention.flex_attention, None, None
    if attn_mask is not None:
        biased = lambda score, batch, head, i, j: score + attn_mask[i, j]
    if is_causal:
        sizes = None, None, query.size(2), key.size(2)
        blocks = module.create_block_mask(lambda batch, head, i, j: i >= j, *sizes, query.device)
    return module.flex_attention(query, key, value, biased, blocks, scale))";

void add_flex_attention(Table& op) {
  const Parameter keys = operand([](Draft& draft, const Shape& queries) {
    return draft.shape = {queries[0], queries[1], draw_width(draft), queries[3]};
  });
  const Parameter bias =
      operand([](Draft& draft, const Shape& queries) { return Shape{queries[2], draft.shape[2]}; });
  op("flex_attention")
      .spelled("flex({})")
      .imports("torch.nn.attention.flex_attention")
      .defined_by(kFlex)
      .runs_as("scaled_dot_product_attention")
      .floats()
      .rank(4, 4)
      .weight(0.5)
      .hazard(Hazard::NonFinite)
      .args(keys, chosen_operand(), maybe("attn_mask", bias, 0.5), flag("is_causal"),
            maybe("scale", one_of({0.5, 2.0})));
}

}  // namespace

void add_sequences(Table& op) {
  op.section(Category::Layer, Rounding::Approximate);
  add_recurrent(op);
  add_flex_attention(op);
  op("multi_head_attention")
      .spelled("attend({})")
      .in_target(kAttend)
      .floats()
      .rank(2, 3)
      .weight(0.4)
      .hazard(Hazard::NonFinite)
      .args(alike(), maybe("heads", integer(2, 3), 0.7), flag("masked"),
            maybe("need_weights", fixed(false), 0.5));
}

}  // namespace torchrift::ops
