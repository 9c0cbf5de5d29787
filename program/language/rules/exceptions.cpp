#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Statement, "try",
     "try:\n    $block\nexcept Exception as error:\n    $=other = type(error).__name__", kPlain},
    {Error, "exception class",
     "`ValueError;KeyError;IndexError;TypeError;StopIteration;AttributeError;RuntimeError;"
     "ZeroDivisionError;AssertionError;OSError`",
     kPlain},
    {Error, "own exception", "Failure@", 0,
     "class Failure@(`Exception;KeyError;ValueError, LookupError;StopIteration`):\n    pass"},
    {Error, "exception with state", "Coded", 0, R"(
class Coded(ValueError):
    def __init__(self, code=0, *rest):
        super().__init__(code, 'coded')
        self.code = code)"},
    {Statement, "raise", "`raise $error;raise $error($int);if $bool:\n    raise $error`", kRaises},
    {Statement, "assert", "assert $bool`;, $str`", kRaises},
    {Bool, "issubclass", "issubclass($error, `LookupError;(ValueError, TypeError);$error`)"},
    {Other, "exception as a value", "$error(`$int;;$key;$list`)`.args;;.__cause__`"},
    {Str, "str of an exception", "`str;repr`($error(`$key;$int;;$int, $key`))"},
    {Statement, "except clauses", R"(
try:
    raise $error($int)
except `LookupError;(ValueError, TypeError);$error;ArithmeticError`:
    $=other = 'first'
except`; Exception; BaseException`:
    $block)"},
    {Statement, "try and else",
     "try:\n    $block\nexcept Exception:\n    $=other = 'raised'\nelse:\n    $block"},
    {Statement, "finally", "try:\n    $block\nfinally:\n    $block"},
    {Statement, "caught exception", R"(
try:
    raise $error(`$&int;;$&list, $&key`)
except Exception as error:
    $=other = `error.args;vars(error);str(error);error.__context__;error.__suppress_context__;isinstance(error, LookupError);error`)"},
    {Statement, "key of a KeyError",
     "try:\n    `$&dict[$key];$&dict.pop($key);$&set.remove($int);{}[$tuple]`\nexcept KeyError as "
     "error:\n    $=other = error.args"},
    {Statement, "exception chaining", R"(
try:
    try:
        raise $error
    `except Exception as error;except Exception as error;except Exception as error;finally`:
        raise $error`?; from error; from None;`
except Exception as error:
    $=other = `type(error.__context__);type(error.__cause__);error.__suppress_context__`)"},
    {Statement, "re-raising", R"(
try:
    raise $error($int)
except Exception as error:
    `$block
    raise;raise error;error.args = (5,)
    raise;raise error.with_traceback(None)`)",
     kRaises},
    {Statement, "raising from a handler's handler", R"(
try:
    raise $error
except Exception:
    try:
        raise $error
    except Exception:
        pass
    `raise;$=other = sys.exc_info()[0]`)",
     kRaises},
    {Statement, "sys.exc_info",
     "try:\n    raise $error\nexcept Exception:\n    first = sys.exc_info()[0]\n$=other = first, "
     "sys.exc_info()[0]"},
    {Statement, "bad raise", "`raise $int;raise $error from $int;raise int`", kRaises},
    {Statement, "leaving through finally", R"(
def inner():
    for k in range(2):
        try:
            `return $^int;raise $error;continue`
        finally:
            `$&list.append(k);return -1;break;continue`
$=other = inner())",
     kRaises},
    {Statement, "note of an exception",
     "first = $error()\nfirst.add_note($key)\n$=other = first.__notes__", kSince311},
    {Statement, "exception group", R"(
try:
    raise ExceptionGroup('both', [$error(), KeyError()])
except* KeyError as error:
    $=other = len(error.exceptions))",
     kSince311 | kRaises},

    {Context, "nullcontext", "contextlib.nullcontext($int)", kPlain},
    {Context, "contextlib.suppress", "contextlib.suppress(`Exception;LookupError;$error`)"},
    {Context, "PyTorch's context", "torch.`no_grad;enable_grad`()"},
    {Context, "context manager", "Scope@($&list)", 0, R"(
class Scope@:
    def __init__(self, log):
        self.log = log
    def __enter__(self):
        self.log.append(1)
        return len(self.log)
    def __exit__(self, kind, error, traceback):
        self.log.append(int(kind is None))`;
        return True;
        return kind is KeyError;
        raise IndexError`)"},
    {Context, "contextlib.contextmanager", "scope@($&list)", 0, R"(
@contextlib.contextmanager
def scope@(log):
    log.append(1)
    try:
        yield len(log)
    `finally;except Exception;except KeyError`:
        log.append(2))"},
    {Statement, "with", "with $context`;, $context; as $=other`:\n    $block"},
    {Statement, "raising within with", "with $context:\n    raise $error", kRaises},
    {Statement, "contextlib.ExitStack", R"(
with contextlib.ExitStack() as stack:
    stack.`enter_context($context);callback($&list.append, $int);push(lambda *_: True)`
    $block)"},
    {Statement, "context manager as a decorator", "$=other = logged($&list)($fn)($int)", 0, R"(
@contextlib.contextmanager
def logged(log):
    yield log.append(1)
    log.append(2))"},
};

}  // namespace

std::span<const Rule> exception_rules() { return kRules; }

}  // namespace torchrift::language
