#include "generators/patterns.h"

#include <algorithm>
#include <array>
#include <utility>

#include "generators/habits.h"
#include "program/ops/parameters.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

/// Adds statements. One that is refused stays undefined, so those that use it are refused too.
class Writer {
 public:
  explicit Writer(Builder& builder) : builder_(builder) {}

  ValueId operator()(const char* name, List arguments, std::vector<Keyword> keywords = {},
                     std::optional<int64_t> element = std::nullopt) const {
    const ValueId result = builder_.new_id();
    builder_.add({.op = find_operator(name),
                  .arguments = std::move(arguments),
                  .keywords = std::move(keywords),
                  .element = element,
                  .result = result});
    return result;
  }

  /// With drawn arguments. The subject itself when that fails.
  [[nodiscard]] ValueId drawn(const char* name, ValueId subject) const {
    if (!builder_.is_defined(subject)) return subject;
    return builder_.add_drawn(*find_operator(name), Form::Plain, subject).value_or(subject);
  }

 private:
  Builder& builder_;
};

ValueId float_tensor(Builder& builder, int64_t least_rank, int64_t greatest_rank) {
  Rng& rng = builder.rng();
  const auto earlier = builder.pick([&](ValueId, const Type& type) {
    return is_float(type.dtype) && type.rank() >= least_rank && type.rank() <= greatest_rank;
  });
  return earlier ? *earlier
                 : builder.new_argument({builder.policy().dtype(rng, Domain::Float),
                                         builder.policy().shape(rng, least_rank, greatest_rank)});
}

void add_attention(Builder& builder) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  // Equal sizes let a rewrite take the wrong layout and still run.
  Type type{rng.chance(weights::attention::kFloat32) ? DType::Float32
                                                     : builder.policy().dtype(rng, Domain::Float),
            Shape(4, rng.between(2, 4))};
  if (rng.chance(weights::attention::kUnequalSizes))
    type.shape = {rng.between(1, 2), 2, rng.between(2, 5), rng.pick({2, 4, 8})};
  const bool moves_heads = rng.chance(weights::attention::kMovesHeads);
  std::array<ValueId, 3> inputs;
  for (ValueId& input : inputs) {
    input = builder.new_argument(type);
    Shape order{0, 2, 1, 3};
    if (rng.chance(weights::attention::kHeadsInAnyOrder)) order = rng.permutation(4);
    if (moves_heads) input = write("permute", {input, order});
  }
  const auto [query, key, value] = inputs;
  if (rng.chance(weights::attention::kFlex) && write.drawn("flex_attention", query) != query)
    return;
  const ValueId keys = rng.chance(weights::attention::kKeysTransposed)
                           ? write("transpose", {key, -2, -1})
                           : write("permute", {key, rng.permutation(4)});
  ValueId scores = write("matmul", {query, keys});
  scores = write(rng.pick({"div", "mul"}), {scores, rng.pick({2.0, 0.5, 3.0})});
  if (rng.chance(weights::attention::kMasked))
    scores = write.drawn(rng.pick({"add", "masked_fill"}), scores);
  write("matmul", {write("softmax", {scores},
                         {{"dim", rng.chance(weights::attention::kSoftmaxOverLastDim) ? -1 : -2}}),
                   value});
}

void add_fused_layers(Builder& builder) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  const bool convolves = rng.chance(weights::patterns::kConvolutionOverProduct);
  ValueId value = float_tensor(builder, convolves ? 4 : 2, convolves ? 4 : 2);
  value = write.drawn(convolves ? "conv2d" : rng.pick({"mm", "mm", "linear"}), value);
  value = write.drawn(convolves && rng.chance(weights::patterns::kBatchNormAfterConvolution)
                          ? "batch_norm"
                          : rng.pick({"add", "sub", "mul"}),
                      value);
  if (rng.chance(weights::patterns::kActivationAfterLayers))
    static_cast<void>(write.drawn(rng.pick({"relu", "gelu", "hardtanh", "leaky_relu"}), value));
}

void add_split_and_join(Builder& builder) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  const ValueId whole = float_tensor(builder, 1, 4);
  if (!builder.is_defined(whole)) return;
  const Type type = builder.machine().type_of(whole);
  const int64_t dim = rng.between(0, type.rank() - 1);
  const int64_t count = std::min<int64_t>(type.shape[dim], rng.between(2, 4));
  const bool unbinds = rng.chance(weights::patterns::kUnbindOverChunk);
  Shape sizes(count, 1);
  if (count > 0) sizes[rng.below(sizes.size())] += type.shape[dim] - count;
  const auto [splitter, parts] = rng.pick({std::pair<const char*, Argument>{"chunk", count},
                                           {"split", sizes},
                                           {"split_with_sizes", sizes}});
  List pieces;
  for (const int64_t index : rng.permutation(count)) {
    const int64_t piece = rng.chance(weights::patterns::kPieceInOrder) ? std::ssize(pieces) : index;
    pieces.emplace_back(unbinds ? write("unbind", {whole, dim}, {}, piece)
                                : write(splitter, {whole, parts}, {{"dim", dim}}, piece));
  }
  if (rng.chance(weights::patterns::kPieceLeftOut) && pieces.size() > 2) pieces.pop_back();
  if (rng.chance(weights::patterns::kPiecesAreMapped)) {
    const char* name = rng.pick({"tanh", "relu", "sigmoid", "squeeze"});
    for (Argument& piece : pieces) piece = write(name, {piece});
  }
  const bool stacks = unbinds != rng.chance(weights::patterns::kJoinedOtherwise);
  const ValueId joined = write(stacks ? "stack" : "cat", List(1, pieces),
                               {{"dim", rng.chance(weights::patterns::kJoinedAlongSameDim)
                                            ? dim
                                            : rng.between(0, type.rank() - 1)}});
  if (rng.chance(weights::patterns::kSplitAgain))
    static_cast<void>(write.drawn(rng.pick({"split", "getitem", "reshape", "unbind"}), joined));
}

/// One call a few times over on tensors of the same types, of which a pass may make one batch.
void add_siblings(Builder& builder) {
  Rng& rng = builder.rng();
  const Operator& op = *find_operator(
      rng.pick({"linear", "linear", "layer_norm", "addmm", "clamp", "add", "mul", "div", "tanh"}));
  const auto first = builder.add_drawn(op, Form::Plain, float_tensor(builder, 2, 2));
  if (!first) return;
  const Statement model = *builder.program().find_definition(*first);
  for (int64_t more = rng.between(1, 2); more > 0; --more) {
    if (rng.chance(weights::patterns::kSiblingIsRedrawn)) {
      builder.add_drawn(op, Form::Plain, operands_of(model).at(0));
      continue;
    }
    Statement sibling = model;
    sibling.result = builder.new_id();
    for_each_leaf(sibling, [&](Argument& leaf) {
      const auto* id = leaf.as<ValueId>();
      if (id == nullptr || rng.chance(weights::patterns::kSiblingsShareAnOperand)) return;
      if (const Type type = builder.machine().type_of(*id); !type.is_number)
        leaf = builder.new_argument(type);
    });
    builder.add(sibling);
  }
}

/// What is joined is cut again, at its seams or beside them.
void add_join_and_split(Builder& builder) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  const ValueId first = float_tensor(builder, 2, 3);
  if (!builder.is_defined(first)) return;
  Type type = builder.machine().type_of(first);
  const int64_t dim = rng.pick({0, 1, 1});
  const int64_t seam = std::exchange(type.shape[dim], rng.between(1, 4));
  const int64_t cut = seam + rng.pick({0, 0, 0, 1, -1});
  const ValueId joined =
      write("cat", List(1, List{first, builder.new_argument(type)}), {{"dim", dim}});
  if (rng.chance(weights::patterns::kSplitAgain)) {
    const Shape sizes{cut, seam + type.shape[dim] - cut};
    for (const int64_t piece : {0, 1})
      write("neg", {write("split_with_sizes", {joined, sizes}, {{"dim", dim}}, piece)});
    return;
  }
  List index(dim, Slice{});
  index.emplace_back(Slice{.start = rng.pick({0, 0, 0, 1}), .stop = cut});
  write("cat", List(1, List{joined, write("getitem", {joined, index})}), {{"dim", dim}});
}

void add_written_out_normalization(Builder& builder) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  ValueId value = float_tensor(builder, 1, 3);
  const std::vector<Keyword> along{{"dim", rng.pick({0, -1})}, {"keepdim", true}};
  if (rng.chance(weights::patterns::kScaledBeforeNorm)) value = write.drawn("mul", value);
  if (rng.chance(weights::patterns::kSoftmaxOverLayerNorm)) {
    const ValueId powers = write("exp", {write("sub", {value, write("amax", {value}, along)})});
    write("div", {powers, write("sum", {powers}, along)});
  } else {
    const ValueId centered = write("sub", {value, write("mean", {value}, along)});
    const ValueId variance = write("mean", {write("square", {centered})}, along);
    write("mul", {centered, write("rsqrt", {write("add", {variance, 0.25})})});
  }
}

Chain draw_chain(Rng& rng) {
  if (!habits().rewrites.empty() && rng.chance(weights::patterns::kChainOfTheTarget))
    return rng.pick(rng.pick(habits().rewrites));
  static const std::vector<std::vector<const char*>> kChains{
      {"mm", "add"},
      {"mm", "add", "relu"},
      {"addmm", "gelu"},
      {"baddbmm", "mul"},
      {"to", "mm", "mul"},
      {"permute", "matmul"},
      {"reshape", "mm", "reshape"},
      {"div", "mul", "add"},
      {"mul", "add"},
      {"mul", "softmax"},
      {"div", "log_softmax"},
      {"sqrt", "reciprocal"},
      {"full_like", "cumsum"},
      {"ones_like", "cumsum"},
      {"full", "scatter"},
      {"zeros_like", "index_put"},
      {"full_like", "mul", "add"},
      {"arange", "getitem"},
      {"arange", "floor_divide", "remainder"},
      {"cat", "getitem", "cat"},
      {"cat", "split_with_sizes"},
      {"stack", "unbind"},
      {"split", "squeeze"},
      {"getitem", "slice_scatter"},
      {"pad", "getitem"},
      {"constant_pad_nd", "conv2d"},
      {"expand", "sum"},
      {"unsqueeze", "squeeze"},
      {"exp", "log"},
      {"log", "exp"},
      {"abs", "sqrt", "square"},
      {"mul", "div"},
      {"add", "sub"}};
  // What an operator does twice over, a pass may do once.
  static const std::vector<const char*> kRepeated{
      "view", "permute", "transpose",    "to",        "cat",    "split", "getitem",
      "flip", "roll",    "clamp",        "pad",       "repeat", "sum",   "amax",
      "pow",  "div",     "floor_divide", "remainder", "mul",    "where", "masked_fill"};
  Chain chain;
  for (const char* name : rng.chance(weights::patterns::kChainOverRepeat)
                              ? rng.pick(kChains)
                              : std::vector(2, rng.pick(kRepeated)))
    chain.push_back(find_operator(name));
  return chain;
}

/// Each link takes the one before as its subject. The other arguments are drawn, so most chains
/// miss what a pass looks for by a dimension, a constant or a dtype.
void add_chain(Builder& builder) {
  constexpr size_t kLongestChain = 5;
  Rng& rng = builder.rng();
  Chain chain = draw_chain(rng);
  chain.erase(chain.begin(), chain.end() - std::min<ptrdiff_t>(std::ssize(chain), kLongestChain));
  std::optional<ValueId> value;
  for (const Operator* op : chain) {
    if (rng.chance(weights::patterns::kLinkIsOther))
      op = draw_operator(rng, Form::Plain, op->category);
    value = builder.add_drawn(*op, Form::Plain, value);
    if (!value) return;
  }
}

/// Of a cube, a wrong rewrite keeps the shape and so goes unnoticed.
void add_any_identity(Builder& builder) {
  Rng& rng = builder.rng();
  const auto subject =
      rng.chance(weights::identities::kOfACube)
          ? builder.new_argument({builder.policy().dtype(rng), Shape(3, rng.between(2, 4))})
          : builder.pick([](ValueId, const Type&) { return true; });
  if (subject) add_identity(builder, *subject);
}

}  // namespace

void add_pattern(Builder& builder) {
  builder.rng().pick({add_attention, add_fused_layers, add_split_and_join, add_siblings,
                      add_join_and_split, add_written_out_normalization, add_any_identity,
                      add_any_identity, add_chain, add_chain, add_chain, add_chain, add_chain,
                      add_chain})(builder);
}

void add_identity(Builder& builder, ValueId subject) {
  Rng& rng = builder.rng();
  const Writer write(builder);
  const Type type = builder.machine().type_of(subject);
  const double choice = rng.unit();
  if (choice < weights::identities::kUpToNeutralOperand) {
    const auto [name, neutral] =
        rng.pick({std::pair{"add", 0.0}, {"sub", 0.0}, {"mul", 1.0}, {"div", 1.0}, {"pow", 1.0}});
    Argument other = literal_for(
        rng.chance(weights::identities::kNeutralOfOwnDType) ? type.dtype : DType::Int64, neutral);
    if (rng.chance(weights::identities::kNeutralAsTensor)) {
      other = write("full", {ops::draw_broadcast_source(rng, type.shape), other},
                    {{"dtype", builder.policy().dtype(rng)}});
    }
    write(name, {subject, other});
  } else if (choice < weights::identities::kUpToCastAndBack) {
    write("to", {write.drawn("to", subject), type.dtype});
  } else if (choice < weights::identities::kUpToReshapeAndBack) {
    write("reshape", {write.drawn(rng.pick({"view", "reshape"}), subject), type.shape});
  } else if (choice < weights::identities::kUpToPermuteAndBack) {
    const Shape order = rng.permutation(type.rank());
    Shape inverse(order.size());
    for (int64_t dim = 0; dim < type.rank(); ++dim) inverse[order[dim]] = dim;
    // A pass may take any pair for an order and its inverse.
    write("permute", {write("permute", {subject, order}), rng.pick({inverse, order})});
  } else if (choice < weights::identities::kUpToPadAndCrop) {
    const int64_t shift = rng.between(-2, 2);
    write("pad", {subject, Shape{shift, -shift}});
  } else if (choice < weights::identities::kUpToDoubleNegation) {
    write("neg", {write("neg", {subject})});
  } else if (choice < weights::identities::kUpToCatOfOne) {
    write("cat", List(1, List(1, subject)));
  } else {
    write("repeat", {subject, Shape(std::max<int64_t>(type.rank(), 1), 1)});
  }
}

}  // namespace torchrift::generators
