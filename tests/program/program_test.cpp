#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "program/edit.h"
#include "program/fitting.h"
#include "program/operator.h"
#include "program/python/definitions.h"
#include "program/python/scripts.h"
#include "program/text.h"
#include "support/rng.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Operators, HaveOneEntryEach) {
  std::set<std::string> names;
  for (const Operator& op : operators()) EXPECT_TRUE(names.insert(op.name).second) << op.name;
  EXPECT_GE(names.size(), 120U);
}

TEST(Text, RoundTrips) {
  for (const Program& program : generated(500, 1)) {
    const std::string text = to_text(program);
    const Program read = parse_program(text);
    ASSERT_EQ(to_text(read), text);
    if (text.find("nan") == std::string::npos) ASSERT_TRUE(read == program) << text;
  }
}

TEST(Text, ErrorsNameTheirCause) {
  const std::string input = "v0: float32[2] = arange()";
  const auto fails_with = [](const std::string& message) {
    return ThrowsMessage<ParseError>(HasSubstr(message));
  };
  EXPECT_THAT([&] { parsed(input, "\nv1: float32[2] = frob(v0) return(v1)"); },
              fails_with("line 2: unknown operator 'frob'"));
  EXPECT_THAT([&] { parsed(input, "return(v7)"); }, fails_with("'v7' is not defined"));
  EXPECT_THAT([&] { parsed(input, "sum_(v0) return()"); }, fails_with("no such form"));
  EXPECT_THAT([&] { parsed("v0: float32[2] = values(1.0)", "return()"); },
              fails_with("takes 2 arguments"));
  EXPECT_THAT([&] { parsed("v0: float32[99999, 99999] = arange()", "return()"); },
              fails_with("too large"));
  // No string can carry code into an emitted script.
  EXPECT_THAT([&] { parsed(input, R"x(div_(v0, 2, rounding_mode="a(b)") return())x"); },
              fails_with("expected '\"'"));
}

TEST(Text, DamagedTextIsRefusedOrReadWhole) {
  Rng rng(2);
  int refused = 0;
  for (const Program& program : generated(300, 2)) {
    std::string text = to_text(program);
    text.erase(rng.below(text.size()), rng.between(1, 5));
    text[rng.below(text.size())] = static_cast<char>(rng.next());
    try {
      const std::string again = to_text(parse_program(text));
      EXPECT_EQ(to_text(parse_program(again)), again);
    } catch (const ParseError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
}

TEST(Python, InlinesOnlyWhereTheOrderStays) {
  const Program program = valid("v0: float32[4] = arange()", R"(
      v1: bool = add(v0, 1)
      v2: bool = mul(v1, 2)
      v3: bool = getitem(v0, [1:])
      neg_(v3)
      v4: bool = sub(v0, v2)
      v5: bool = sum(v4, dim=0)
      return(v5))");
  EXPECT_EQ(python::definitions_of(program).source, R"(def f(x):
    a = (x + 1) * 2
    x[1:].neg_()
    return (x - a).sum(dim=0)
)");
}

TEST(Python, AReproducerReadsAsIfTyped) {
  const Program program =
      valid("v0: float32[6] = arange()", "v1: bool = unfold(v0, 0, 1, 3) add_(v1, 1) return()");
  EXPECT_EQ(python::reproducer(program, {"torch.compile(f)"}, {.expression = "x"}), R"(import torch

def f(x):
    x.unfold(0, 1, 3).add_(1)

def run(fn):
    x = torch.arange(6.0)
    fn(x)
    return x

eager = run(f)
compiled = run(torch.compile(f))
torch.testing.assert_close(compiled, eager)
)");
}

TEST(Fitting, NoStateIsReachedThroughTheDictOfACompiledWrapper) {
  for (const auto& [module, access] :
       {std::pair("module()", "instance_dict"), {"module(compiled)", "attribute"}}) {
    Program program = parse_program(fmt::format(R"(family module
      regions {{ r0: module() r1: {} }}
      inputs {{ v0: float32[2] = arange() as instance_dict in r1 }}
      function {{ v1: float32[2] = add(v0, 1) in r1 return(v1) }}
      scenario {{ call() }})",
                                                module));
    fit_dresses(program);
    EXPECT_EQ(program.inputs[0].access, access);
  }
}

TEST(Fitting, ACustomOperatorWritesToNoConjugateView) {
  for (const auto& [dtype, is_kept] : {std::pair("float32", true), {"complex64", false}}) {
    const std::string view = fmt::format("v1: {}[2] = conj(v0)", dtype);
    for (const std::string& start : {"function { " + view, "setup { " + view + " } function {"}) {
      Program program = parse_program(fmt::format(R"(family alias
        regions {{ r0: function() r1: mutating_op() }}
        inputs {{ v0: {}[2] = arange() }}
        {} mul_(v1, 3) in r1 return() }}
        scenario {{ call() }})",
                                                  dtype, start));
      fit_dresses(program);
      EXPECT_EQ(to_text(program).find("mutating_op") != std::string::npos, is_kept) << start;
    }
  }
}

TEST(Edit, ListedValuesAreCroppedByPosition) {
  const Input input = parsed("v0: int64[2, 3] = values(1, 2, 3, 4, 5, 6)", "return()").inputs[0];
  EXPECT_TRUE(with_shape(input, {3, 2}).arguments == (List{1, 2, 4, 5, 4, 5}));
}

}  // namespace
}  // namespace torchrift::test
