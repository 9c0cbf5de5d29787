#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "program/hazard.h"
#include "program/program.h"
#include "support/rng.h"

namespace torchrift {

enum class Category : uint8_t {
  Pointwise,
  Reduction,
  Matmul,
  Layer,
  View,
  Shape,
  Index,
  Scatter,
  Cast,
  Creation,
  Python,  ///< no ATen operator: a branch, or an assignment to state
  Number,  ///< gives a Python number, from a tensor's data or from other numbers
};

enum class Spelling : uint8_t {
  Method,      ///< `x.name(a)`
  Function,    ///< `torch.name(x, a)`
  Functional,  ///< `torch.nn.functional.name(x, a)`
  Subscript,   ///< `x[a]`, and in place `x[a] = b`
  Pattern,     ///< as its `symbol` says, where `{}` stands for all arguments and `{1}` for one
};

/// The dtypes that the subject may have.
enum class Domain : uint8_t { Any, Numeric, Float, Integral };

/// How far two correct implementations may differ.
enum class Rounding : uint8_t {
  Never,        ///< moves or selects values
  Relative,     ///< by ulps of the result, and not at all on short numbers such as 3 or 0.25
  Approximate,  ///< also by ulps of 1: library functions, and formulas that may cancel
};

/// What a spelling does besides its call, and the built-in executor with it.
enum class Amendment : uint8_t {
  Nothing,
  FillsItsResult,    ///< with ones
  ClonesItsSubject,  ///< and passes the clone
};

struct Contract;

/// A statement being drawn. The generator implements it; parameters draw their arguments from it.
class Draft {
 public:
  Draft(Rng& rng, ValueId subject, Type type) : rng(rng), subject(subject), type(std::move(type)) {}
  virtual ~Draft() = default;

  /// A tensor of exactly this type: an earlier value or a new input.
  virtual ValueId tensor(const Shape& shape, DType dtype) = 0;
  /// A tensor that broadcasts with the subject. In place, it does not make the result larger.
  virtual ValueId partner(Domain domain, bool same_dtype) = 0;
  /// An int64 tensor of values in [low, high).
  virtual ValueId indices(const Shape& shape, int64_t low, int64_t high) = 0;
  /// A new input with these elements.
  virtual ValueId constant(const Shape& shape, DType dtype, List values) = 0;
  /// The literal, or now and then a number input that holds it, or a computed number.
  virtual Argument number(const Argument& literal) = 0;
  /// The literal, or now and then a number that is computed to equal it.
  virtual Argument count(int64_t literal) = 0;
  /// The subject's size along `dim`, as a literal or as `subject.size(dim)`.
  virtual Argument size(int64_t dim) = 0;

  /// A new input, full of `value`, that no other statement will use.
  virtual ValueId scratch(const Shape& shape, double value) = 0;
  /// Whether a module is in training: its flag, or a literal.
  virtual Argument training() = 0;

  /// The subject's size along the last drawn `dim`.
  [[nodiscard]] int64_t dim_size() const { return type.shape.empty() ? 1 : type.shape.at(dim); }

  Rng& rng;
  const ValueId subject;
  const Type type;
  /// What earlier parameters chose, for later ones to agree with.
  int64_t dim = 0;
  Shape shape;
};

struct Parameter {
  std::function<Argument(Draft&)> draw;
  /// Empty for a positional parameter.
  std::string keyword;
  /// How often it is given. Below 1 only for keywords.
  double chance = 1;
};

/// The class in `torch.nn` that applies an operator.
struct Layer {
  /// `$spatial` stands for the subject's rank less 2, and at least 1.
  std::string type;
  /// The constructor's leading arguments. `$1.0` is dimension 0 of the operator's argument 1.
  std::string sizes;
  /// What the layer calls each positional argument; keywords keep their names. An empty name is
  /// passed to the call, `-` is left out, and `training` is the module's flag.
  std::vector<std::string> slots;
};

/// All that the project knows of an operator. `name` is ATen's, which is also Python's.
struct Operator {
  std::string name;
  Category category = Category::Pointwise;
  Spelling spelling = Spelling::Method;
  /// Python's infix symbol, if there is one.
  std::string symbol;
  Domain domain = Domain::Any;
  int64_t least_rank = 0;
  int64_t greatest_rank = INT64_MAX;
  Rounding rounding = Rounding::Approximate;
  std::vector<Hazard> hazards;
  /// With `Hazard::Unsorted`, the position of the argument that must be sorted.
  size_t sorted_argument = 0;
  /// For `a + value * inner(b, c)`, the name of `inner`. A compiler may write it out so.
  std::string inner;
  bool has_plain = true;
  bool has_in_place = false;
  bool has_out = false;
  /// How many results to choose among; 0 for a single tensor.
  int64_t elements = 0;
  /// Relative to others of its category; 0 when only other operators' parameters use it.
  double weight = 1;
  std::vector<Parameter> parameters;
  /// Without a `type` when there is none.
  Layer layer;
  /// In Python, of `x`, for a custom `autograd.Function`; empty when it is not given.
  std::string derivative;
  /// The ATen operator that the built-in executor runs, when it is not `name`.
  std::string runs_as;
  /// The entry that means the same, which reduction prefers.
  std::string alias_of;
  /// What its spelling needs: a module of the standard library, and code before the function.
  std::string_view module;
  std::string_view definitions;
  /// Only the target can run it. The built-in executor gives a tensor like the subject.
  bool is_for_target = false;
  /// It is in no table, and known only by its name. Its stand-in has the statement's type.
  bool is_from_schema = false;
  Amendment amendment = Amendment::Nothing;
  /// With `Hazard::Contract`.
  std::shared_ptr<const Contract> contract;
  /// The size of its result depends on the elements of an operand.
  bool has_open_size = false;

  [[nodiscard]] bool has(Form form) const;
  /// Whether its entry names the hazard.
  [[nodiscard]] bool has(Hazard hazard) const;
  [[nodiscard]] bool accepts(const Type& subject) const;
};

bool contains(Domain domain, DType dtype);

const std::vector<Operator>& operators();
/// Null when unknown. A name such as `aten.sin.default` gets an entry that only the target can run.
const Operator* find_operator(std::string_view name);

/// The ATen operator that an entry exercises. It differs from `name` only for subscripts.
std::string aten_name(const Operator& op);

}  // namespace torchrift
