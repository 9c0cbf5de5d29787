#include "program/source/issue.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "program/source/choice.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

using Kind = Snippet::Kind;

/// Blocks are compared with one another.
constexpr size_t kMostBlocks = 500;

bool is_library(const std::string& module) {
  static const Pattern kLibrary(
      R"(^(torch|functorch|pyro|numpy|math|os|typing|collections)(\.|$))");
  return kLibrary.occurs_in(module);
}

Snippets examine_all(std::vector<CodeBlock> blocks, const std::string& label, const Parser& parse) {
  if (blocks.size() > kMostBlocks)
    throw UserError(
        fmt::format("{} has more code blocks than the limit of {}", label, kMostBlocks));
  Snippets snippets;
  for (CodeBlock& block : blocks) snippets.push_back(examine(std::move(block), label, parse));
  return snippets;
}

size_t amount_of_python(const Snippets& snippets) {
  size_t count = 0;
  for (const Snippet& snippet : snippets | std::views::filter(is_python)) {
    if (snippet.block.is_fenced && !snippet.is_doubtful)
      count += std::ranges::count_if(snippet.code, is_code);
  }
  return count;
}

class Composer {
 public:
  Composer(const Lines& lines, const std::string& label, const Parser& parse)
      : session_(label), parse_(parse) {
    std::vector<CodeBlock> shown = code_blocks(lines, label);
    std::vector<CodeBlock> meant = code_blocks_as_meant(lines, label);
    const bool are_same =
        std::ranges::equal(shown, meant, {}, &CodeBlock::lines, &CodeBlock::lines);
    snippets_ = examine_all(std::move(shown), label, parse);
    Snippets repaired = are_same ? Snippets{} : examine_all(std::move(meant), label, parse);
    if (amount_of_python(repaired) > amount_of_python(snippets_)) {
      snippets_ = std::move(repaired);
      session_.note("some fences are not valid Markdown; each is read as if on a line of its own");
    }
    code_.resize(lines.size());
  }

  std::optional<Reading> compose() {
    read_commands();
    take_files();
    choose_script(snippets_, session_);
    if (std::ranges::none_of(snippets_, is_taken)) return std::nullopt;
    const std::string prelude = this->prelude();
    lay_out();
    return session_.finish(lines_of(text_of(code_)), prelude);
  }

 private:
  /// A command that brings its script along becomes that script. Others say how to run ours.
  void read_commands() {
    for (Snippet& snippet : snippets_) {
      if (snippet.kind != Kind::Shell) continue;
      ShellScript shell = read_shell(tidied(snippet.block.lines));
      std::erase_if(shell.invocations, [&](const Invocation& invocation) {
        if (invocation.file.empty() || shell.files.contains(invocation.file)) return false;
        if (!invocation.disables_compilers()) commands_.push_back(invocation);
        return true;
      });
      // Such as the one that prints the version.
      std::erase_if(shell.invocations, [&](const Invocation& invocation) {
        Snippet script{.code = split_lines(invocation.code)};
        if (invocation.file.empty()) analyze(script, parse_);
        return invocation.file.empty() && !script.has_subject;
      });
      snippet.code = lines_of(text_of(session_.run(shell)));
      if (shell.invocations.empty() && !shell.files.empty()) snippet.code = {"pass"};
      if (std::ranges::any_of(snippet.code, is_code)) analyze(snippet, parse_);
      translated_.insert(&snippet);
    }
  }

  /// The path under which `user` looks for the block, or nothing.
  [[nodiscard]] static std::string path_for(const Snippet& block, const Snippet& user) {
    if (!block.file.empty() && !block.file.ends_with(".py")) {
      const auto names_it = [&](const std::string& line) {
        return line.find("'" + block.file + "'") != line.npos ||
               line.find('"' + block.file + '"') != line.npos;
      };
      const bool is_data = !is_python(block) || block.is_doubtful;
      if (is_data && std::ranges::any_of(user.code, names_it)) return block.file;
    }
    if (!is_python(block)) return "";
    std::string unnamed;
    for (const std::string& module : user.modules) {
      if (is_library(module) || module == "." || block.modules.contains(module)) continue;
      std::string path = module;
      std::ranges::replace(path, '.', '/');
      for (const std::string& candidate : {path + ".py", path + "/__init__.py"}) {
        if (("/" + block.file).ends_with("/" + candidate)) return candidate;
      }
      // `from model import Net`, beside a block that defines Net.
      const size_t dot = module.rfind('.');
      if (dot != std::string::npos && user.modules.contains(module.substr(0, dot)) &&
          block.defined.contains(module.substr(dot + 1)) && block.free.empty() &&
          block.block.first < user.block.first)
        unnamed = path.substr(0, dot) + ".py";
    }
    return unnamed;
  }

  void take_files() {
    for (Snippet& block : snippets_) {
      for (Snippet& user : snippets_) {
        const std::string path = &user == &block ? "" : path_for(block, user);
        if (path.empty()) continue;
        session_.write(path, text_of(path.ends_with(".py") ? block.code : block.block.lines));
        block.left_out = "";
        block.is_file = true;
        user.imports_subject = user.imports_subject || block.has_subject;
        session_.note(fmt::format("{}: read as the file {}", block.place(), path));
        break;
      }
    }
  }

  std::string prelude() {
    Names bound;
    Names missing;
    for (const Snippet& snippet : snippets_) {
      if (!is_taken(snippet)) continue;
      for (const std::string& name : snippet.free) {
        if (!usual_import(name).empty() && !bound.contains(name))
          missing.insert(usual_import(name));
      }
      bound.insert(snippet.bound.begin(), snippet.bound.end());
    }
    Lines statements(missing.begin(), missing.end());
    if (!missing.empty()) session_.note(fmt::format("`{}` is added", join(statements, "; ")));
    Names setups;
    for (const Invocation& command : commands_) {
      if (!command.file.ends_with("collect_env.py") && !command.file.ends_with("setup.py"))
        setups.insert(command.setup());
    }
    if (setups.size() > 1) {
      session_.note(
          "the commands start the script in several ways; it runs without their "
          "variables and arguments, which you can give to this command");
    } else if (!setups.empty() && !setups.begin()->empty()) {
      const auto command = std::ranges::find(commands_, *setups.begin(), &Invocation::setup);
      session_.note(fmt::format("the script runs as in `{}`", command->command));
      statements.insert(statements.begin(), *setups.begin());
    }
    return join(statements, "; ");
  }

  void lay_out() {
    std::vector<std::string> places;
    for (const Snippet& snippet : snippets_) {
      if (const std::string reason = snippet.left_out.value_or(""); !reason.empty())
        session_.note(fmt::format("{}: left out, since {}", snippet.place(), reason));
      if (!is_taken(snippet)) continue;
      places.push_back(snippet.place());
      if (snippet.output_line > 0)
        session_.note(fmt::format("line {}: from here the block is output", snippet.output_line));
      // Again, now in the session that has the files of the blocks above.
      Lines code = snippet.code;
      const Lines written = tidied(snippet.block.lines);
      if (!translated_.contains(&snippet)) {
        Lines again = session_.translate(written);
        if (again != written) code = std::move(again);
      }
      if (snippet.is_postponed) {
        session_.note(snippet.place() + ": moved to the end, after what it uses");
        std::ranges::move(code, std::back_inserter(code_));
        continue;
      }
      // Code that is longer than its block shares the block's last line.
      for (size_t i = 0; i < code.size(); ++i) {
        std::string& line = code_[snippet.block.first - 1 + std::min(i, written.size() - 1)];
        line += (i < written.size() && line.empty() ? "" : "\n") + code[i];
      }
    }
    if (places.size() > 1) session_.note("the script is " + shorten(join(places, ", "), 200));
  }

  Session session_;
  const Parser& parse_;
  Snippets snippets_;
  std::set<const Snippet*> translated_;
  std::vector<Invocation> commands_;
  Lines code_;
};

}  // namespace

std::optional<Reading> read_issue(const Lines& lines, const std::string& label,
                                  const Parser& parse) {
  return Composer(lines, label, parse).compose();
}

}  // namespace torchrift::source
