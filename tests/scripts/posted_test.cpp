// Issues and notebooks as people post them.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "program/source/reading.h"
#include "support/error.h"
#include "support/text.h"
#include "tests/scripts/helpers.h"

namespace torchrift::source {
namespace {

using test::script_worker;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::ThrowsMessage;

// NOLINTBEGIN(bugprone-throwing-static-initialization)
const std::string kDefinitions = "import torch\ndef f(x):\n    y = x * 2\n\n    return y\n";
const std::string kCall = "torch.compile(f)(torch.ones(1))\n";
const std::string kScript = kDefinitions + kCall;
// NOLINTEND(bugprone-throwing-static-initialization)

Reading read(const std::string& text) {
  return read_report(text, "f", [](auto& code) { return script_worker().parse(code); });
}

std::string meaning(const std::string& script) {
  Node module = script_worker().parse(script).module.value();
  std::erase_if(module.edit("body"), [](const Node& node) { return node.is("Pass"); });
  return script_worker().render(module);
}

std::string fenced(const std::string& code, const std::string& info = "python") {
  return "```" + info + "\n" + code + "```\n";
}

std::string prefixed(const std::string& prefix, const std::string& text) {
  return prefix + join(split_lines(text), "\n" + prefix) + "\n";
}

std::string notebook(const std::vector<std::string>& sources) {
  nlohmann::json cells = nlohmann::json::array();
  for (const std::string& source : sources)
    cells.push_back({{"cell_type", "code"}, {"source", source}});
  return nlohmann::json{{"cells", cells}}.dump();
}

/// `note` is a part of one; with none, there are none.
void expect_reading(const std::string& text, const std::string& script, const std::string& note) {
  SCOPED_TRACE(text);
  try {
    const Reading reading = read(text);
    EXPECT_EQ(meaning(reading.script), meaning(script));
    if (note.empty()) EXPECT_THAT(reading.notes, IsEmpty());
    if (!note.empty()) EXPECT_THAT(reading.notes, Contains(HasSubstr(note)));
  } catch (const UserError& error) {
    ADD_FAILURE() << error.what();
  }
}

TEST(Issue, AFenceIsFoundWhereverItStands) {
  for (const std::string& text : {
           "From above:\n\n" + prefixed("> ", fenced(kScript)),
           prefixed("> > ", fenced(kScript, "")),
           "- ```py\n" + prefixed("  ", kScript + "```"),
           "1. Run\n   - this:\n" + prefixed("     ", fenced(kScript)),
           "<details>\n<summary>Repro</summary>\n\n" + fenced(kScript) + "\n</details>\n",
           "See:\n~~~Python\n" + kScript + "~~~\n",
           "It's so:\n\n" + prefixed("    ", kScript) + "\nThanks\n",
           "See:\n<pre><code>" + kScript + "</code></pre>\n",
           "<!--\n" + fenced("import example\n") + "-->\n" + fenced(kScript),
           fenced(kScript, "bash"),
           fenced(kScript, "js"),
           "```python\n" + kScript,
       }) {
    expect_reading(text, kScript, "");
    const std::vector<std::string> before = split_lines(text);
    const auto line = std::ranges::find_if(before, [](auto& at) { return at.ends_with("x * 2"); });
    EXPECT_EQ(split_lines(read(text).script).at(line - before.begin()), "    y = x * 2");
  }
}

TEST(Issue, ASloppyFenceIsReadAsMeant) {
  for (const std::string& text : {
           "<details><summary>Repro</summary>\n" + fenced(kScript) + "</details>\n",
           "- " + fenced(kScript) + "That's all\n",
           "Run this: " + fenced(kScript),
           "```python\n" + trim(kScript) + "```\nThat's all\n",
           "```python\n" + kScript + "``` and that's all\n",
           "It's here\n" + prefixed("    ", fenced(kScript)),
       }) {
    expect_reading(text, kScript, "not valid Markdown");
  }
}

TEST(Issue, OutputAndCommandsAreNoPartOfTheScript) {
  const std::string traceback =
      "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f(x)\n    ~~~^^^\n"
      "RuntimeError: bad\n";
  for (const std::string& other : {
           fenced(traceback),
           fenced(traceback, ""),
           fenced("eager: tensor([1.])\ncompiled: tensor([2.])\n"),
           fenced("loss = 0.5\n", ""),
           fenced("True\n"),
           fenced("$ pip install torch\n$ python repro.py\n", ""),
           fenced("python -c 'import torch; print(torch.__version__)'\n", "sh"),
           fenced("PyTorch version: 2.14.1\nIs debug build: False\n\n[pip3] torch==2.14.1\n", ""),
           fenced("import torch\nasync_compile = AsyncCompile()\n"),
           fenced("- a = f(1)\n+ a = f(2)\n", "diff"),
       }) {
    expect_reading(join({other, fenced(kScript), other}, "\n"), kScript, "");
  }
  expect_reading(fenced(kScript + traceback), kScript, "line 8: from here the block is output");
}

TEST(Issue, TheLibrarysSourceIsLeftOut) {
  for (const std::string& excerpt : {
           fenced("if x.get_size() == 0:\n    return clone(x)\n"),
           fenced("@register_lowering(aten.mul)\ndef mul(a, b):\n    return make(a, b)\n"),
           fenced("self.graph.lint()\n"),
           fenced("from .ir import Buffer\n"),
           fenced("def forward(self, x):\n    ...\n  y = 1\n"),
       }) {
    const std::string note = excerpt.find("get_size") == excerpt.npos ? "left out" : "not parse";
    expect_reading(fenced(kScript) + "Here:\n" + excerpt, kScript, note);
    expect_reading(excerpt + "So:\n" + fenced(kScript), kScript, note);
  }
  expect_reading(fenced(kScript) + "In torch/_inductor/ir.py:\n" + fenced("f = f.inner\n"), kScript,
                 "the library's source");
}

TEST(Issue, BlocksContinueOneAnother) {
  expect_reading(fenced(kDefinitions) + "then\n" + fenced(kCall, ""), kScript,
                 "the script is lines 2-6, line 10");
  expect_reading(fenced("import torch\n" + kCall) + "where\n" + fenced(kDefinitions),
                 kDefinitions + "import torch\n" + kCall, "moved to the end");
  expect_reading(fenced(kCall) + "is wrong:\n" + fenced(kScript), kScript, "defines `f`");
  expect_reading(fenced(kScript) + "After I fix the shape, it crashes:\n" + fenced("f(2)\n"),
                 kScript + "f(2)\n", "the script is");
  expect_reading(fenced("n = 1\n", "") + fenced(kScript + "f(n)\n"), "n = 1\n" + kScript + "f(n)\n",
                 "the script is");
  expect_reading(fenced("torch.compile(nn.ReLU())\n"),
                 "from torch import nn\nimport torch\ntorch.compile(nn.ReLU())\n", "is added");
}

TEST(Issue, AlternativesAllRunUnlessOneIsSaidToWork) {
  const std::string other = kDefinitions + "torch.compile(f, dynamic=True)(torch.ones(2))\n";
  expect_reading(fenced(kScript) + "Or:\n" + fenced(other), kScript + other, "one after the other");
  expect_reading("This works:\n" + fenced(other) + "This doesn't:\n" + fenced(kScript), kScript,
                 "says that it works");
  expect_reading(fenced(kScript) + "A workaround:\n" + fenced(other), kScript, "a workaround");
  expect_reading(fenced(kScript) + "\n" + prefixed("> ", fenced(kScript)), kScript, "repeats");
}

TEST(Issue, ABlockThatAnotherImportsIsAFile) {
  const std::string user = "import torch\nfrom model import f\n" + kCall;
  for (const std::string& helper :
       {"**model.py**\n" + fenced(kDefinitions), fenced(kDefinitions, "python title=\"model.py\""),
        fenced("# model.py\n" + kDefinitions), fenced(kDefinitions)}) {
    expect_reading(helper + fenced(user), user, "read as the file model.py");
    EXPECT_THAT(read(helper + fenced(user)).files,
                ElementsAre(Pair("model.py", HasSubstr("x * 2"))));
  }
  EXPECT_THAT(
      read(fenced(kScript + "open('a.json')\n") + "a.json:\n" + fenced("{}\n", "json")).files,
      ElementsAre(Pair("a.json", "{}\n")));
}

TEST(Issue, ACommandSaysHowTheScriptRuns) {
  const std::string plain = "python repro.py\n";
  const std::string command = "$ FAST=1 python repro.py --size 'a b' 2>&1 | tail\n";
  expect_reading(fenced(kScript) + fenced(command + "TORCHDYNAMO_DISABLE=1 " + plain, "console"),
                 "import os; os.environ['FAST'] = '1'\n"
                 "import sys; sys.argv[1:] = ['--size', 'a b']\n" +
                     kScript,
                 "runs as in");
  expect_reading(fenced(kScript) + fenced(command + plain, "sh"), kScript, "several ways");
  for (const std::string& shell : {"python - <<'EOF'\n" + kScript + "EOF\n",
                                   "cat > repro.py <<EOF\n" + kScript + "EOF\npython repro.py\n",
                                   "python -c \"\n" + kScript + "\"\n"}) {
    expect_reading(fenced(shell, "bash"), kScript, "a part of the script");
  }
  expect_reading(fenced("%%writefile repro.py\n" + kScript) + fenced("!" + plain), kScript,
                 "a part of the script");
}

TEST(Notebook, MagicsBecomePython) {
  for (const auto& [cell, code] : std::vector<std::pair<std::string, std::string>>{
           {"%pip install a\n!pip install b \\\n  c\npip install d\n%matplotlib inline\nf?", ""},
           {"%env A=1\n%set_env B b c",
            "import os; os.environ['A'] = '1'\nimport os; os.environ['B'] = 'b c'\n"},
           {"%%capture\n%%time\nf(1)", "f(1)\n"},
           {"y = %time f(1,\n  2)", "y = f(1, 2)\n"},
           {"s = '''\n%env A=1\n'''\ny = (s\n% 2)", "s = '\\n%env A=1\\n'\ny = s % 2\n"},
           {"gpus = !nvidia-smi", "gpus = []\n"},
           {"from IPython.display import HTML, Image", "HTML = Image = lambda *_, **__: None\n"},
       }) {
    expect_reading(notebook({kScript, cell}), kScript + code, "");
  }
  expect_reading(notebook({kScript, "for n in (1, 2):\n    %timeit -n 10 -r3 f(n)"}),
                 kScript + "for n in (1, 2): f(n)\n", "runs once");
  expect_reading(notebook({"%%timeit -n1 y = 1\nf(y)"}), "y = 1\nf(y)\n", "runs once");
  expect_reading(notebook({kScript, "%%html\n<b>"}), kScript, "%%html");
  expect_reading(notebook({"x = 1", "from __future__ import annotations\ndisplay(x)"}),
                 "from __future__ import annotations\ndisplay = lambda *_, **__: None\n"
                 "x = 1\ndisplay(x)\n",
                 "");
}

TEST(Notebook, AWrittenFileIsImportedOrRun) {
  const std::string write = "%%writefile /content/repro.py\n" + kDefinitions;
  const std::string append = "%%writefile -a repro.py\n" + kCall;
  EXPECT_THAT(read(notebook({write, append, "import repro"})).files,
              ElementsAre(Pair("repro.py", kScript)));
  for (const char* start : {"!python repro.py", "%run repro.py", "%%bash\npython3 -u ./repro.py",
                            "!python -m pytest -q repro.py"}) {
    expect_reading(notebook({write, append, start}), kScript, "a part of the script");
  }
  expect_reading(notebook({write, append, "!A=1 python repro.py"}),
                 "import os; os.environ['A'] = '1'\n" + kScript, "a part of the script");
  expect_reading(notebook({write, append}), kScript, "never run");
  expect_reading(notebook({"!python beside.py"}),
                 "import runpy; runpy.run_path('beside.py', run_name='__main__')", "a part of");
  EXPECT_THAT(read(notebook({"%%writefile ../../a.py\nx = 1", "import a"})).files,
              ElementsAre(Pair("a.py", "x = 1\n")));
}

TEST(Posted, WhatCannotBeReadNamesItsCause) {
  std::string many_blocks;
  for (int i = 0; i < 501; ++i) many_blocks += fenced("f()\n");
  std::vector<std::string> many_runs(200, "!python a.py");
  many_runs[0] = "%%writefile a.py\n#" + std::string(10'000, 'x');
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"Look:\n" + fenced(kScript + "y = = 2\n"), "f, line 9: SyntaxError"},
           {fenced(kDefinitions) + fenced("torch.compile(f)(\n"), "f, line 9: SyntaxError"},
           {"Look:\n" + fenced("RuntimeError: bad\n"), "no Python code"},
           {notebook({"x = 1", "y = 2\nz = = 3"}), "f, cell 2, line 2: SyntaxError"},
           {notebook({"%%writefile\nx"}), "not a file's name"},
           {notebook(many_runs), "limit of 1 MiB"},
           {many_blocks, "limit of 500"},
           {std::string(1000, '>') + "\n" + fenced(kScript), "limit of 100"},
       }) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<UserError>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace torchrift::source
