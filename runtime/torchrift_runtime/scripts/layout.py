"""Formats what `ast.unparse` prints as people do: quotes, blank lines, long lines."""

from __future__ import annotations

import ast
import io
import tokenize

WIDTH = 100
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def _tokens(text: str) -> list[tokenize.TokenInfo]:
    return list(tokenize.generate_tokens(io.StringIO(text).readline))


def _double_quotes(source: str) -> str:
    lines = source.split("\n")
    for token in _tokens(source):
        (row, start), (last_row, end) = token.start, token.end
        is_plain = token.type == tokenize.STRING and token.string[0] == "'" and row == last_row
        if is_plain and '"' not in token.string and "'" not in token.string[1:-1]:
            line = lines[row - 1]
            if line[:start].count("{") == line[:start].count("}") or "f'" not in line:
                lines[row - 1] = f'{line[:start]}"{token.string[1:-1]}"{line[end:]}'
    return "\n".join(lines)


def _blank_lines(source: str) -> str:
    wanted: dict[int, int] = {}
    for parent in ast.walk(ast.parse(source)):
        body = getattr(parent, "body", None)
        for before, node in zip(body, body[1:]) if isinstance(body, list) else ():
            row = min([node.lineno] + [d.lineno for d in getattr(node, "decorator_list", [])])
            if isinstance(before, DEFINITIONS) or isinstance(node, DEFINITIONS):
                wanted[row] = 2 if isinstance(parent, ast.Module) else 1
            elif isinstance(before, IMPORTS) and not isinstance(node, IMPORTS):
                wanted[row] = 1
    rows = enumerate(source.split("\n"), 1)
    return "".join("\n" * wanted.get(row, 0) + line + "\n" for row, line in rows if line)


def _wrap_line(line: str) -> str:
    """Breaks after commas inside brackets, the outermost first."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    depth, commas = 0, []
    for token in _tokens(line) if len(line) > WIDTH else ():
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
            if token.string == "," and depth > 0:
                commas.append((depth, token.end[1]))
    pieces, start, room = [], 0, WIDTH
    while len(line) - start > room:
        fitting = [(-d, end) for d, end in commas if start + room // 2 < end <= start + room]
        if not fitting:
            break
        end = max(fitting)[1]
        pieces.append(line[start:end])
        start, room = end + (line[end] == " "), WIDTH - len(indent)
    return ("\n" + indent).join([*pieces, line[start:]])


def _wrap_lines(source: str) -> str:
    return "\n".join(map(_wrap_line, source.split("\n")))


def lay_out(source: str) -> str:
    """A step that would change the meaning, as inside an unusual string, is left out."""
    meaning = ast.dump(ast.parse(source))
    for step in (_double_quotes, _blank_lines, _wrap_lines):
        try:
            changed = step(source)
            if ast.dump(ast.parse(changed)) == meaning:
                source = changed
        except (SyntaxError, tokenize.TokenError):
            continue
    return source
