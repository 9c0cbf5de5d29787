#include "program/source/reading.h"

#include <gmock/gmock.h>

#include "program/source/decoding.h"
#include "support/error.h"
#include "tests/scripts/helpers.h"

namespace torchrift::source {
namespace {

using namespace std::string_literals;
using test::script_worker;
using testing::HasSubstr;
using testing::ThrowsMessage;

Reading reading_of(const std::string& bytes) {
  return read_report(decode(bytes, "f", script_worker().settings().python), "f",
                     [](auto& text) { return script_worker().parse(text); });
}

std::string read(const std::string& bytes) { return reading_of(bytes).script; }

std::string meaning(const std::string& script) {
  return script_worker().render(script_worker().parse(script).module.value());
}

std::string as_utf16(const std::u16string& text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Reading, EveryFormMeansTheSame) {
  const std::string clean = "def größe(x):\n    y = x\n    return y\ngröße(1)\n";
  const std::u16string wide = u"def größe(x):\r\n    y = x\r\n    return y\r\ngröße(1)\r\n";
  for (
      const std::string& form : {
          "\xEF\xBB\xBF" + clean,
          "def größe(x):\r\n    y = x\r\n    return y\r\ngröße(1)"s,
          "def größe(x):\r    y = x\r    return y\rgröße(1)\r"s,
          as_utf16(u"\uFEFF" + wide, false),
          as_utf16(u"\uFEFF" + wide, true),
          as_utf16(wide, false),
          "# coding: latin-1\ndef gr\xF6\xDF"
          "e(x):\n    y = x\n    return y\ngr\xF6\xDF"
          "e(1)\n"s,
          "def größe(x):\n\ty = x\n\treturn y\ngröße(1)\n"s,
          "def größe(x):\n\ty = x\n    return y\ngröße(1)\n"s,
          "def größe(x):\n\u00A0\u00A0y = x\n\u00A0 return y\ngröße(1)\n"s,
          "   def größe(x):\n       y = x\n       return y\n\n   größe(1)\n"s,
          ">>> def größe(x):\n...     y = x\n...     return y\n...\n>>> größe(1)\n1\n"s,
          "In [1]: def größe(x):\n   ...:     y = x\n   ...:     return y\nIn [2]: größe(1)\nOut[2]: 1\n"s,
          "### Bug\nIt's `wrong`:\n```python\ndef größe(x):\n    y = x\n    return y\n```\nthen\n"
          "```\ngröße(1)\n```\ngives\n```python\nTraceback (most recent call last):\n```\n"
          "```\ntensor([1.])\n```\n```bash\npip install torch\n```\n"s,
          R"json({"cells": [{"cell_type": "markdown", "source": "x"},
               {"cell_type": "code", "source": ["%%bash\n", "ls -l"]},
               {"cell_type": "code", "source": ["def größe(x):\n", "    y = x\n", "    return y"]},
               {"cell_type": "code", "source": "%time größe(1)"}]})json"s,
      }) {
    EXPECT_EQ(meaning(read(form)), meaning(clean)) << form;
  }
}

TEST(Reading, EncodingsAreThoseOfUnicodeAndOfPython) {
  const std::string script = "x = 'é'\n";
  EXPECT_EQ(read("\xFF\xFE\0\0x\0\0\0"s), "x\n");
  EXPECT_EQ(read("\0\0\xFE\xFF\0\0\0x"s), "x\n");
  EXPECT_EQ(read(as_utf16(u"x = 'é'\n", true)), script);
  EXPECT_EQ(read("# caf\xE9\r# coding: cp1252\rx = '\xE9'\r"),
            "# café\n# coding: utf-8\n" + script);
  EXPECT_EQ(read("\xEF\xBB\xBF# coding: latin-1\n" + script), "# coding: utf-8\n" + script);
  EXPECT_EQ(read("x = 'é'\r\r\n\x1A"), script);
  EXPECT_EQ(read("# Positional encoding: wrong\n```py\n" + script + "```\n"),
            "\n\n" + script + "\n");
}

TEST(Reading, LinesKeepTheirNumbers) {
  EXPECT_EQ(read("Look:\n\n```py\nx = 1\n```\n"), "\n\n\nx = 1\n\n");
}

TEST(Reading, OnlyRealMagicsAreDropped) {
  EXPECT_EQ(read("!pip install x\ny = (7\n% 2)\n"), "pass\ny = (7\n% 2)\n");
}

TEST(Reading, AScriptsDocstringIsNotMistakenForIt) {
  const std::string script = "\"\"\"\n>>> a = 1\n```python\nb = 2\n```\n\"\"\"\nc = 3\n";
  EXPECT_EQ(read(script), script);
  EXPECT_THAT([&] { read(script + "d = (\n"); }, ThrowsMessage<UserError>(HasSubstr("line 8")));
}

TEST(Reading, WhatCannotBeReadNamesItsCause) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"def f():\nreturn 1\n", "line 2: the indentation is lost"},
           {"x = 1\ny = = 2\n", "line 2: SyntaxError"},
           {"return 1\n", "outside function"},
           {"if x:\n    if y:\n        a\n\tb\n", "TabError"},
           {"x = 1\ny = '\xE9'\n", "line 2: the byte 0xE9 is not UTF-8"},
           {"\x7F"
            "ELF\x02\x01\0\0\0\0\xFF"s,
            "binary file"},
           {"# nothing\n", "no Python code"},
           {R"({"cells": [{)", "not a valid notebook"},
           {std::string(kLargestScript + 1, '#'), "limit of 1 MiB"},
       }) {
    EXPECT_THAT([&] { read(bytes); }, ThrowsMessage<UserError>(HasSubstr(cause)));
  }
}

TEST(Reading, CudaMovesToTheCpu) {
  EXPECT_EQ(moved_to_cpu("x = f(device='cuda:0').cuda(g()).to(\"cuda\")\ntorch.cuda.synchronize()\n"
                         "barracuda = 'cudas'\n"),
            "x = f(device='cpu').cpu().to(\"cpu\")\nNone\nbarracuda = 'cudas'\n");
  const std::string data = "x = t([" + std::string(100'000, '1') + "])";
  EXPECT_EQ(moved_to_cpu(data + ".cuda()\n"), data + ".cpu()\n");
}

TEST(Syntax, ATreeKeepsEveryKindOfCode) {
  const std::string script = R"(from . import a as b


@d(1e309, b'\xff', ...)
async def f(p, /, q=-1, *r, s, t=None, **u) -> int:
    global g
    async with a as (v, w), b:
        del v[1:, ::2]
    try:
        yield {**u, "k": [i async for i in r if i]}
    except* E as e:
        raise e from None
    match p:
        case [1, *rest] | {"k": None, **rest} if (z := q):
            x: int = f'{p!r:>{q}}'
)";
  EXPECT_EQ(script_worker().render(script_worker().parse(script).module.value(), true), script);
}

}  // namespace
}  // namespace torchrift::source
