#include "program/source/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostNotes = 12;
constexpr size_t kMostFiles = 200;
constexpr const char* kShowsNothing = "lambda *_, **__: None";

/// Below the script's folder, which stands for Colab's too. Of any other path only the name stays.
std::string local_path(const std::string& path) {
  static const Pattern kWorkingFolder("^/(content|kaggle/working)/");
  const fs::path normal = fs::path(kWorkingFolder.replace_all(path, "")).lexically_normal();
  return normal.is_absolute() || normal.string().starts_with("..") ? normal.filename() : normal;
}

/// What `%time`, `%timeit` and `%prun` run.
std::string timed_code(const std::string& rest) {
  static const Pattern kOptions(R"(^(?:(?:-[nrplsTD] *[\w.]+|-[tcqo]+|--[\w-]+)(?: +|$))*)");
  return kOptions.replace_all(rest, "");
}

bool is_timer(const std::string& name) {
  return name == "time" || name == "timeit" || name == "prun" || name == "memit";
}

/// A cell can start with one; a script allows it only at its top.
std::string take_future_imports(Lines& lines) {
  static const Pattern kFuture(R"(^from __future__ import [\w, ]*\w)");
  Lines imports;
  StatementTracker tracker;
  for (std::string& line : lines) {
    const auto found = tracker.is_between_statements() ? kFuture.search(line) : std::nullopt;
    tracker.pass(line);
    if (!found) continue;
    imports.push_back(found->front());
    line.replace(0, found->front().size(), "pass");
  }
  return join(imports, "; ");
}

}  // namespace

void Session::note(const std::string& text) {
  std::vector<std::string>& notes = reading_.notes;
  if (notes.size() > kMostNotes || std::ranges::count(notes, text) > 0) return;
  notes.push_back(notes.size() == kMostNotes ? "further choices are not listed" : text);
}

void Session::write(const std::string& path, const std::string& content, bool appends) {
  const std::string local = local_path(path);
  const std::string name = fs::path(local).filename();
  if (name.empty() || name == "." || name == "..")
    throw UserError(fmt::format("{} writes to '{}', which is not a file's name", label_, path));
  if (local != fs::path(path).lexically_normal())
    note(fmt::format("{} is written beside the script, as {}", shorten(path, 80), local));
  std::string& file = reading_.files[local];
  if (!appends && !file.empty() && file != content)
    note(fmt::format("{} is written more than once; an import gets the last", local));
  if (!appends) file.clear();
  file += content;
  if (local.ends_with(".py")) last_module_ = local;
  if (reading_.files.size() > kMostFiles)
    throw UserError(fmt::format("{} writes more files than the limit of {}", label_, kMostFiles));
}

std::string Session::start(const Invocation& invocation, bool is_nested) {
  if (invocation.disables_compilers()) {
    note(fmt::format("`{}` is left out, since it compiles nothing", invocation.command));
    return "";
  }
  note(fmt::format("`{}` runs as a part of the script, not in a process of its own",
                   invocation.command));
  const std::string path = local_path(invocation.file);
  const auto written = reading_.files.find(path);
  const bool is_shown = invocation.file.empty() || written != reading_.files.end();
  std::string code = invocation.file.empty() || !is_shown ? invocation.code : written->second;
  const bool is_inlined = is_shown && !is_nested;
  if (!is_inlined) {
    code = invocation.file.empty()
               ? fmt::format("exec({}, {{'__name__': '__main__'}})", string_literal(code))
               : fmt::format("import runpy; runpy.run_path({}, run_name='__main__')",
                             string_literal(is_shown ? path : invocation.file));
  }
  const std::string setup = invocation.setup();
  size_ += setup.size() + code.size();
  require_within_limit(size_, label_);
  if (setup.empty()) return code;
  return setup + (is_inlined ? "\n" : "; ") + code;
}

Lines Session::run(const ShellScript& shell) {
  for (const auto& [path, content] : shell.files) write(path, content);
  Lines code;
  for (const Invocation& invocation : shell.invocations) code.push_back(start(invocation, false));
  return code;
}

std::string Session::translate_magic(const std::string& magic, bool is_nested) {
  static const Pattern kParts(R"(%+(\w*)\s*(.*))");
  static const Pattern kVariable(R"((\w+)(?:\s*=\s*|\s+)(.*))");
  const Pattern::Groups parts = kParts.match(magic).value_or(Pattern::Groups{"", "sx", magic});
  const std::string& name = parts[1];
  const std::string& rest = parts[2];
  if (is_timer(name)) {
    if (name == "timeit") note("what %timeit times runs once");
    return timed_code(rest);
  }
  if (const auto variable = kVariable.match(rest); variable && name.ends_with("env"))
    return Invocation{.variables = {{variable->at(1), variable->at(2)}}}.setup();
  if (name == "cd") note("%cd is left out: the script runs among the files beside it");
  if (name != "sx" && name != "system" && name != "run") return "";
  Lines code;
  for (const Invocation& invocation :
       read_shell({name == "run" ? "python " + rest : rest}).invocations) {
    if (std::string started = start(invocation, is_nested); !started.empty())
      code.push_back(std::move(started));
  }
  return join(code, is_nested ? "; " : "\n");
}

Lines Session::translate_cell_magic(const std::string& name, const std::string& rest, Lines cell) {
  static const Pattern kPath(R"((-a |--append )?\s*["']?(.*?)["']?)");
  static const Pattern kShell(R"(^(script )?(ba|z)?sh(ell)?\b)");
  static const Pattern kPython(R"(^(capture|(script )?python\d*)\b)");
  const std::string magic = name + " " + rest;
  if (is_timer(name) || kPython.occurs_in(magic)) {
    if (name == "timeit") note("what %timeit times runs once");
    cell[0] = name == "timeit" ? timed_code(rest) : "";
    return cell;
  }
  const Lines body(cell.begin() + 1, cell.end());
  if (kShell.occurs_in(magic)) return run(read_shell(body));
  if (name == "writefile" || name == "file") {
    const Pattern::Groups parts = kPath.match(rest).value_or(Pattern::Groups(3));
    write(parts[2], text_of(body), !parts[1].empty());
  } else {
    note(fmt::format("a %%{} cell is left out", shorten(name, 40)));
  }
  return {};
}

Lines Session::translate(Lines cell) {
  static const Pattern kCellMagic(R"(\s*%%(\w+)\s*(.*))");
  static const Pattern kMagic(R"(\s*(?:([\w.]+(?:, *[\w.]+){0,9}) *= *)?([%!].*))");
  static const Pattern kNoEffect(R"(^\s*(\?|[\w.]+\?+\s*$|(pip3?|conda) +(un)?install |\$ ))");
  static const Pattern kDisplayImport(R"(\s*from IPython(?:\.core)?\.display import ([\w, ]+))");
  static const Pattern kComma(" *, *");
  StatementTracker tracker;
  bool has_code = false;
  for (size_t i = 0, cell_magics = 0; i < cell.size(); ++i) {
    const std::string margin = indentation_of(cell[i]);
    if (!tracker.is_between_statements()) {
      tracker.pass(cell[i]);
      continue;
    }
    // Cell magics stack, as in %%capture above %%time.
    if (const auto magic = has_code ? std::nullopt : kCellMagic.match(cell[i]);
        magic && ++cell_magics < 10) {
      const size_t length = cell.size();
      Lines rest(cell.begin() + static_cast<ptrdiff_t>(i), cell.end());
      cell.resize(i);
      std::ranges::move(translate_cell_magic(magic->at(1), trim(magic->at(2)), std::move(rest)),
                        std::back_inserter(cell));
      cell.resize(std::max(length, cell.size()));
      continue;
    }
    has_code = has_code || is_code(cell[i]);
    if (const auto magic = kMagic.match(cell[i])) {
      const size_t first = i;
      std::string command = trim(magic->at(2));
      while (command.ends_with('\\') && i + 1 < cell.size()) {
        command.pop_back();
        command += std::exchange(cell[++i], "");
      }
      const std::string& target = magic->at(1);
      std::string code = translate_magic(command, !margin.empty() || !target.empty());
      if (!target.empty()) {
        code = command.starts_with("%time ")
                   ? fmt::format("{} = {}", target, code)
                   : fmt::format("{} = []{}{}", target, code.empty() ? "" : "; ", code);
      }
      cell[first] = margin + (code.empty() ? "pass" : code);
      if (command.starts_with("%time")) tracker.pass(cell[first]);
    } else if (kNoEffect.occurs_in(cell[i])) {
      cell[i] = margin + "pass";
    } else if (const auto names = kDisplayImport.match(cell[i]);
               names && cell[i].find(" as ") == std::string::npos) {
      cell[i] = fmt::format("{}{} = {}", margin, kComma.replace_all(trim(names->at(1)), " = "),
                            kShowsNothing);
    } else {
      tracker.pass(cell[i]);
    }
  }
  return lines_of(text_of(cell));
}

Reading Session::finish(Lines lines, std::string prelude) {
  static const Pattern kDisplay(R"((?<![\w.])display\()");
  static const Pattern kIdle(R"(^\s*(#|$|pass$|import os; os\.environ))");
  static const Pattern kSimple(R"(^(pass|import|from)\b)");
  const bool is_idle = std::ranges::all_of(lines, [](auto& line) { return kIdle.occurs_in(line); });
  if (is_idle && !last_module_.empty()) {
    note(fmt::format("{} is written and never run; it is taken for the script", last_module_));
    std::ranges::move(split_lines(reading_.files.at(last_module_)), std::back_inserter(lines));
  }
  Lines first{take_future_imports(lines), std::move(prelude)};
  if (kDisplay.occurs_in(text_of(lines)))
    first.push_back(std::string("display = ") + kShowsNothing);
  std::erase(first, "");
  if (!first.empty()) {
    // On the first line if it can share it, so that the others keep their numbers.
    if (lines.empty() || (is_code(lines[0]) && !kSimple.occurs_in(lines[0])))
      lines.emplace(lines.begin());
    if (is_code(lines[0])) first.push_back(lines[0]);
    lines[0] = join(first, "; ");
  }
  reading_.script = text_of(lines);
  return std::move(reading_);
}

}  // namespace torchrift::source
