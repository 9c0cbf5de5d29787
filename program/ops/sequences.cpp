// Recurrent networks over whole sequences, and attention with its projections.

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

}  // namespace

void add_sequences(Table& op) {
  op.section(Category::Layer, Rounding::Approximate);
  add_recurrent(op);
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
