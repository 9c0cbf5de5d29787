#include "program/source/choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

bool is_usual(const std::string& name) { return !usual_import(name).empty(); }

bool shares(const Names& some, const Names& others) {
  const bool is_smaller = some.size() < others.size();
  return std::ranges::any_of(is_smaller ? some : others, [&](auto& name) {
    return (is_smaller ? others : some).contains(name);
  });
}

bool tells_of_failure(const std::string& prose) {
  static const Pattern kFails(
      R"((?i:\b(still|but|not|while|only|repro|fail|wrong|error|crash|raise)|n't))");
  return kFails.occurs_in(prose);
}

bool introduces_aside(const std::string& lead) {
  static const Pattern kSure(R"((?i:work-? ?around|culprit|\b(the|root) cause\b))");
  static const Pattern kLikely(
      R"((?i:\b(fix(ed|es)?|patch|source code)\b)|\btorch/[\w/]+\.py|/blob/)");
  const std::string last = last_line(lead);
  return kSure.occurs_in(last) || (kLikely.occurs_in(lead) && !tells_of_failure(last));
}

/// Why a block is no part of the reproducer, or nothing. `before` is what the taken blocks above
/// it bind, and `anywhere` what all do.
std::string objection(const Snippet& snippet, const Names& before, const Names& anywhere,
                      bool is_after_subject) {
  if (snippet.modules.contains(".")) return "it is a part of a package";
  // The first reproducer is taken even with a mistake, which `check` then names.
  const bool is_whole = !is_after_subject && snippet.has_subject && !snippet.modules.empty();
  for (const std::string& name : snippet.free) {
    const Names& known = snippet.needed_at_once.contains(name) ? before : anywhere;
    if (!is_whole && !known.contains(name) && !known.contains("*") &&
        !snippet.bound.contains("*") && !is_usual(name))
      return fmt::format("nothing above it defines `{}`", shorten(name, 40));
  }
  if (is_after_subject && introduces_aside(snippet.block.lead))
    return "the text above it makes it a workaround, a fix or the library's source";
  return "";
}

bool precedes_subject(const Snippet& snippet, const Snippets& snippets) {
  return std::any_of(&snippet + 1, snippets.data() + snippets.size(),
                     [&](const Snippet& later) { return is_taken(later) && later.has_subject; });
}

/// Returns whether a block that compiles is left.
bool leave_out_strangers(Snippets& snippets) {
  Names anywhere;
  for (const Snippet& snippet : snippets) {
    if (is_taken(snippet)) anywhere.insert(snippet.bound.begin(), snippet.bound.end());
  }
  Names before;
  Names defined;
  std::set<Lines> scripts;
  bool has_subject = false;
  for (Snippet& snippet : snippets) {
    if (!is_taken(snippet)) continue;
    std::string reason = objection(snippet, before, anywhere, has_subject);
    if (reason.empty() && has_subject && !snippet.has_subject && !shares(snippet.free, defined) &&
        !precedes_subject(snippet, snippets))
      reason = "it follows the reproducer and does not use it";
    if (reason.empty() && snippet.has_subject && !snippet.modules.empty() &&
        !scripts.insert(snippet.code).second)
      reason = "it repeats an earlier block";
    if (snippet.is_doubtful || !reason.empty()) {
      snippet.left_out = snippet.is_doubtful ? "" : reason;
      continue;
    }
    before.insert(snippet.bound.begin(), snippet.bound.end());
    defined.insert(snippet.defined.begin(), snippet.defined.end());
    has_subject = has_subject || snippet.has_subject || snippet.imports_subject;
  }
  return has_subject;
}

/// When no block that compiles has all that it needs, the first one's error is the answer.
void take_what_there_is(Snippets& snippets) {
  const bool has_none = std::ranges::none_of(snippets, is_taken);
  for (Snippet& snippet : snippets) {
    if (!is_python(snippet) || snippet.is_doubtful || snippet.is_file) continue;
    if (snippet.has_subject || has_none) snippet.left_out.reset();
    if (snippet.has_subject && !has_none) return;
  }
}

/// For a call that is shown first, and its function after it.
void postpone_early_use(Snippets& snippets) {
  const auto user = std::ranges::find_if(
      snippets, [&](const Snippet& snippet) { return is_taken(snippet) && snippet.has_subject; });
  if (user == snippets.end()) return;
  Names lacking = user->needed_at_once;
  for (Snippet& snippet : snippets) {
    if (&snippet < &*user) {
      for (const std::string& name : snippet.bound) lacking.erase(name);
    } else if (&snippet > &*user && !snippet.is_file && shares(snippet.defined, lacking)) {
      snippet.left_out.reset();
      user->is_postponed = true;
      for (const std::string& name : snippet.bound) lacking.erase(name);
    }
  }
}

/// Of whole scripts, one that is said to work could hide the fault by a setting.
void leave_out_what_works(Snippets& snippets, Session& session) {
  static const Pattern kWorks(R"((?i:\b(works|passes|succeeds|is fine|as expected)\b))");
  std::vector<Snippet*> working;
  std::vector<std::string> others;
  for (Snippet& snippet : snippets) {
    if (!is_taken(snippet) || !snippet.has_subject || !snippet.free.empty()) continue;
    const std::string lead = last_line(snippet.block.lead);
    if (kWorks.occurs_in(lead) && !tells_of_failure(lead)) {
      working.push_back(&snippet);
    } else {
      others.push_back(snippet.place());
    }
  }
  for (Snippet* snippet : working) {
    if (!others.empty()) snippet->left_out = "the text above it says that it works";
  }
  if (others.size() > 1) {
    session.note(fmt::format("{} each hold a whole script; they run one after the other",
                             shorten(join(others, " and "), 200)));
  }
}

/// Takes back the nearest block above that binds what a taken one lacks.
void take_what_is_needed(Snippets& snippets) {
  std::map<std::string, const Snippet*> first_binder;
  for (const Snippet& snippet : snippets) {
    for (const std::string& name : is_taken(snippet) ? snippet.bound : Names{})
      first_binder.emplace(name, &snippet);
  }
  Names lacking;
  for (Snippet& snippet : snippets | std::views::reverse) {
    if (!is_python(snippet) || snippet.is_file) continue;
    if (shares(snippet.bound, lacking)) snippet.left_out.reset();
    if (!is_taken(snippet)) continue;
    for (const std::string& name : snippet.bound) lacking.erase(name);
    for (const std::string& name : snippet.free) {
      const auto binder = first_binder.find(name);
      const bool is_bound =
          binder != first_binder.end() && (binder->second < &snippet || snippet.is_postponed ||
                                           !snippet.needed_at_once.contains(name));
      if (!is_bound && !is_usual(name)) lacking.insert(name);
    }
  }
}

/// A block that does not parse is an error, unless a reproducer stands without it.
void report_broken(Snippets& snippets, const std::string& label) {
  Names bound;
  Names free;
  const Snippet* subject = nullptr;
  for (const Snippet& snippet : snippets) {
    if (!is_taken(snippet)) continue;
    bound.insert(snippet.bound.begin(), snippet.bound.end());
    free.insert(snippet.free.begin(), snippet.free.end());
    if (subject == nullptr && (snippet.has_subject || snippet.imports_subject)) subject = &snippet;
  }
  const bool has_script = std::ranges::any_of(snippets, is_taken);
  const bool is_complete =
      std::ranges::all_of(free, [&](auto& name) { return bound.contains(name) || is_usual(name); });
  for (Snippet& snippet : snippets) {
    if (snippet.kind != Snippet::Kind::Broken) continue;
    const bool is_first_reproducer =
        snippet.has_subject && subject != nullptr && &snippet < subject &&
        std::ranges::any_of(snippet.code, [](auto& line) { return line.starts_with("import "); });
    const bool is_missed = subject == nullptr || !is_complete || is_first_reproducer;
    if (!has_script || (is_missed && !snippet.is_doubtful))
      complain(snippet.code, snippet.parsed, label, snippet.block.first);
    snippet.left_out = fmt::format("it does not parse ({})", snippet.parsed.message);
  }
}

}  // namespace

std::string usual_import(const std::string& name) {
  static const std::map<std::string, std::string> kImports{{"torch", "import torch"},
                                                           {"nn", "from torch import nn"},
                                                           {"F", "import torch.nn.functional as F"},
                                                           {"np", "import numpy as np"},
                                                           {"pyro", "import pyro"},
                                                           {"math", "import math"},
                                                           {"os", "import os"}};
  return kImports.contains(name) ? kImports.at(name) : "";
}

void choose_script(Snippets& snippets, Session& session) {
  if (!leave_out_strangers(snippets)) take_what_there_is(snippets);
  postpone_early_use(snippets);
  leave_out_what_works(snippets, session);
  take_what_is_needed(snippets);
  report_broken(snippets, session.label());
}

}  // namespace torchrift::source
