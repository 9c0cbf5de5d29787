#include "program/ops/table.h"
#include "program/weights.h"

namespace torchrift::ops {
namespace {

void add_unary(Table& op) {
  op.section(Category::Pointwise, Rounding::Approximate);
  for (const char* name :
       {"acos", "acosh", "asin", "asinh",  "atanh", "digamma", "erf",   "erfc", "erfinv", "exp",
        "exp2", "expm1", "i0",   "lgamma", "log",   "log10",   "log1p", "log2", "sinc",   "tan"}) {
    op(name).all_forms().weight(0.4);
  }
  for (const auto& [name, derivative] : {std::pair{"sin", "x.cos()"},
                                         {"cos", "-x.sin()"},
                                         {"sinh", "x.cosh()"},
                                         {"cosh", "x.sinh()"},
                                         {"atan", "(1 + x * x).reciprocal()"}}) {
    op(name).all_forms().weight(0.4).derivative(derivative);
  }
  op("sigmoid").all_forms().weight(0.4).layer("Sigmoid");
  op("tanh").all_forms().weight(0.4).layer("Tanh");
  op("logit").all_forms().args(maybe("eps", one_of({0.25, 0.001, 0.5}), 0.7));
  op("deg2rad").all_forms().weight(0.4);
  op("rad2deg").all_forms().weight(0.4);
  op("rsqrt").all_forms();

  op.section(Category::Pointwise, Rounding::Relative);
  op("reciprocal").all_forms();
  op("sqrt").all_forms();
  op("square").all_forms().derivative("2 * x");

  const Parameter special = subject_holding({kInfinity, -kInfinity, kNaN, -0.0});
  op.section(Category::Pointwise, Rounding::Never);
  for (const char* name : {"abs", "ceil", "floor", "neg", "round", "trunc"})
    op(name).numeric().all_forms();
  for (const char* name : {"isfinite", "isinf", "isnan", "isneginf", "isposinf", "signbit"})
    op(name).weight(0.3).all_args(special);
  op("frac").floats().all_forms();
  op("sign").all_forms();
  op("sgn").all_forms();
  op("relu").layer("ReLU").numeric().in_place();
  op("logical_not").all_forms();
  op("bitwise_not").integral().all_forms();
  op("nan_to_num")
      .all_forms()
      .all_args(special, maybe("nan", one_of({1.0, -2.0})), maybe("posinf", one_of({4.0})),
                maybe("neginf", one_of({-5.0})));
}

void add_arithmetic(Table& op) {
  const Parameter other = partner_or_scalar();
  op.section(Category::Pointwise, Rounding::Relative);
  op("add").infix("+").all_forms().weight(6).args(other, maybe("alpha", scalar(), 0.15));
  op("sub").infix("-").numeric().all_forms().weight(3).args(other, maybe("alpha", scalar(), 0.2));
  op("rsub").function().numeric().args(other, maybe("alpha", scalar()));
  op("mul").infix("*").all_forms().weight(6).args(other);
  op("div")
      .infix("/")
      .all_forms()
      .weight(4)
      .hazard(Hazard::Division)
      .args(other, maybe("rounding_mode", one_of({"floor", "trunc"}), 0.5));
  op("floor_divide").infix("//").numeric().all_forms().hazard(Hazard::Division).args(other);
  op("remainder").infix("%").numeric().all_forms().hazard(Hazard::Division).args(other);
  op("fmod").numeric().all_forms().hazard(Hazard::Division).args(other);
  op("addcmul").adds_result_of("mul").numeric().all_forms().args(partner(), partner(),
                                                                 maybe("value", scalar()));

  op.section(Category::Pointwise, Rounding::Approximate);
  op("addcdiv").adds_result_of("div").floats().all_forms().args(partner(), partner(),
                                                                maybe("value", scalar()));
  op("pow").infix("**").all_forms().weight(2).args(
      either(0.3, partner(), one_of({0, 1, 2, 3, -1, 0.5, 2.0, -0.5, -2})));
  op("lerp").floats().all_forms().args(same_dtype_partner(),
                                       either(0.5, same_dtype_partner(), scalar()));
  op("atan2").all_forms().args(partner());
  op("hypot").floats().all_forms().args(partner(Domain::Float));
  op("logaddexp").floats().out().args(partner(Domain::Float));
  op("logaddexp2").floats().out().weight(0.4).args(partner(Domain::Float));
  op("xlogy").all_forms().args(other);
  op("ldexp").floats().weight(0.5).args(partner(Domain::Integral));
  op("float_power").weight(0.4).args(one_of({0, 2, -1, 0.5}));
  op("igamma").floats().weight(0.2).args(same_dtype_partner());
  op("igammac").floats().weight(0.2).args(same_dtype_partner());
  op("nextafter").floats().weight(0.3).args(same_dtype_partner());
  op("angle").weight(0.3);
}

void add_selection(Table& op) {
  const Parameter other = partner_or_scalar();
  const Parameter bits = partner_or_scalar(Domain::Integral);
  op.section(Category::Pointwise, Rounding::Never);
  for (const auto& [name, symbol] : {std::pair{"eq", "=="},
                                     {"ne", "!="},
                                     {"lt", "<"},
                                     {"le", "<="},
                                     {"gt", ">"},
                                     {"ge", ">="}}) {
    op(name).infix(symbol).all_forms().args(other);
  }
  for (const char* name : {"maximum", "minimum", "fmax", "fmin"}) op(name).out().args(partner());
  for (const char* name : {"logical_and", "logical_or", "logical_xor"})
    op(name).all_forms().weight(0.6).args(partner());
  op("bitwise_and").infix("&").integral().all_forms().args(bits);
  op("bitwise_or").infix("|").integral().all_forms().args(bits);
  op("bitwise_xor").infix("^").integral().all_forms().args(bits);
  op("bitwise_left_shift").integral().all_forms().args(bits);
  op("bitwise_right_shift").integral().all_forms().args(bits);
  op("gcd").integral().all_forms().weight(0.4).args(partner(Domain::Integral));
  op("lcm").integral().weight(0.2).args(same_dtype_partner());
  op("isclose").weight(0.4).args(same_dtype_partner(), maybe("atol", one_of({0.25, 1.0})),
                                 maybe("rtol", one_of({0.5, 2.0})), flag("equal_nan"));
  op("isreal").weight(0.1);
  op("frexp").floats().returns(2).weight(0.3);
  op("copysign").all_forms().args(other);
  op("heaviside").numeric().all_forms().weight(0.4).args(same_dtype_partner());
  op("clamp").numeric().all_forms().weight(2).args(maybe("min", scalar(), 0.75),
                                                   maybe("max", scalar(), 0.75));
  op("clamp_min").numeric().all_forms().args(other);
  op("clamp_max").numeric().all_forms().args(other);
  op("where").function().weight(3).all_args(mask(), subject(), other);
  op("masked_fill").in_place().weight(2).hazard(Hazard::Conversion).args(mask(), scalar());
}

void add_activations(Table& op) {
  op.section(Category::Pointwise, Rounding::Approximate);
  for (const char* name : {"hardsigmoid", "hardswish", "mish", "selu", "silu"})
    op(name).functional().floats().weight(0.6);
  op("log_sigmoid").spelled("torch.nn.functional.logsigmoid({})").floats().weight(0.6);
  op("gelu").layer("GELU").functional().floats().args(maybe("approximate", one_of({"tanh"})));
  op("elu").layer("ELU").functional().floats().args(maybe("alpha", one_of({0.5, 2.0})));
  op("celu").layer("CELU").functional().floats().args(maybe("alpha", one_of({0.5, 2.0})));
  op("softplus")
      .layer("Softplus")
      .functional()
      .floats()
      .args(maybe("beta", one_of({2, 0.5})), maybe("threshold", one_of({1, 5})));

  op.section(Category::Pointwise, Rounding::Relative);
  op("leaky_relu")
      .layer("LeakyReLU")
      .functional()
      .floats()
      .args(maybe("negative_slope", one_of({0.5, 2.0, -0.25, 0.0}), 0.7));
  op("hardtanh")
      .functional()
      .floats()
      .args(maybe("min_val", one_of({-2.0, 0.0})), maybe("max_val", one_of({0.5, 3.0})));
  op("hardshrink")
      .layer("Hardshrink")
      .functional()
      .floats()
      .args(maybe("lambd", one_of({0.0, 1.0, 1.5})));
  op("softshrink").functional().floats().args(maybe("lambd", one_of({0.0, 1.0, 1.5})));
  op("relu6").functional().floats().weight(0.4);
  op("rrelu").function().floats().weight(0.3).args(maybe("lower", fixed(0.25)),
                                                   maybe("upper", one_of({0.5, 0.875})));
  op("prelu").floats().weight(0.4).args(operand([](Draft& draft, const Shape& shape) {
    return Shape{
        shape.size() > 1 && draft.rng.chance(weights::parameters::kSlopePerChannel) ? shape[1] : 1};
  }));
  op("fake_quantize_per_tensor_affine")
      .function()
      .floats()
      .weight(0.3)
      .args(one_of({0.25, 1.0, 2.0}), integer(0, 2), integer(-8, 0), integer(2, 9));
  op("threshold").function().numeric().hazard(Hazard::Conversion).args(scalar(), scalar());
}

}  // namespace

void add_pointwise(Table& op) {
  add_unary(op);
  add_arithmetic(op);
  add_selection(op);
  add_activations(op);
}

}  // namespace torchrift::ops
