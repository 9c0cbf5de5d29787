#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace torchrift::python {

using Lines = std::vector<std::string>;

/// What stands for each `$word` in a dress's templates.
///
/// For a region: `body`, its lines; `params`, `args` and `keywords`, what it is passed; `typed`,
/// its parameters with annotations. Those that it writes to are `targets`, in quotes `written`, and
/// are passed `target_args`; the others are `typed_sources`, and passed `source_args`. `value` is
/// what it returns, and `packed` that as one expression; `assign`, the caller's targets with their
/// `=`; `fn`, `cls` and `id`, a function name, a class name and a suffix of its own.
/// For a wrapper: `inner`, the module; `member`, where the wrapper is kept.
/// For a statement: `op`, `operand`, `output`, `derivative`, `layer` and `marker`.
/// For state: `self`, its module; `name` and `NAME`; `value`, its content, and `data`, that as the
/// arguments of a `Parameter`.
using Words = std::map<std::string, std::string, std::less<>>;

/// The template with its words replaced, the longest match first. A value of several lines keeps
/// the indentation of its word. Commas around empty lists go, and so do lines that come out empty.
std::string fill(std::string_view text, const Words& words);

/// Each line indented once, and ended.
std::string indented(const Lines& lines);

}  // namespace torchrift::python
