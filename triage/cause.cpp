#include "triage/cause.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracles/oracles.h"
#include "oracles/scrub.h"
#include "support/text.h"

namespace torchrift {
namespace {

/// A wrong write shows in an input or in a result, as the program happens to be wired.
std::string_view kind_class(Kind kind) {
  return name_of(kind == Kind::Mutation ? Kind::Value : kind);
}

/// Every way of keeping an attribute fails at the same lookup, and the message tells none apart.
bool names_only_an_attribute(const Symptom& symptom) {
  return symptom.type == "AttributeError" && symptom.message.find(' ') == std::string::npos;
}

std::string phrase_of(const Symptom& symptom) {
  if (is_silent(symptom.kind) && !symptom.type.empty()) return symptom.type;
  switch (symptom.kind) {
    case Kind::Value:
      return "Wrong result";
    case Kind::Mutation:
      return "Wrong values in an input";
    case Kind::Gradient:
      return symptom.message.empty() ? "Wrong gradient" : "A gradient of " + symptom.message;
    case Kind::Shape:
      return "Wrong shape";
    case Kind::DType:
      return "Wrong dtype";
    case Kind::Aliasing:
      return symptom.message == "lost" ? "Aliasing is lost" : "Unexpected aliasing";
    case Kind::RequiresGrad:
      return "Wrong requires_grad";
    case Kind::Crash:
      return fmt::format("Crash ({})", symptom.type);
    case Kind::Hang:
      return "Hang";
    case Kind::Memory:
      return "Memory blow-up";
    case Kind::MissingException:
      return fmt::format("Only eager raises {}", symptom.type);
    case Kind::Exception:
    case Kind::ExceptionType:
      break;
  }
  return symptom.type;
}

std::string title_of(const Symptom& symptom, const Essentials& essentials,
                     const std::vector<std::string>& circumstances, bool is_plain) {
  std::vector<std::string> words;
  words.reserve(essentials.traits.size() + circumstances.size());
  for (const Trait& trait : essentials.traits)
    words.push_back(is_plain ? trait.key() : trait.words());
  words.insert(words.end(), circumstances.begin(), circumstances.end());
  std::string title = phrase_of(symptom);
  if (!essentials.operators.empty()) title += " for " + join(essentials.operators, ", ");
  if (!words.empty()) title += " with " + join(words, ", ");
  if (!is_silent(symptom.kind) && !symptom.message.empty() && !names_only_an_attribute(symptom))
    title += ": " + shorten(symptom.message, 70);
  return title;
}

std::vector<std::string> keys_of(const std::vector<Trait>& traits) {
  std::vector<std::string> keys;
  keys.reserve(traits.size());
  for (const Trait& trait : traits) keys.push_back(trait.key());
  return keys;
}

}  // namespace

void set_apart(Finding& finding) {
  finding.signature += fmt::format("|split {:x}", stable_hash(finding.reduced));
  finding.id = id_of(finding.signature);
}

void set_beside(Finding& finding, const Finding& known, const Facets& excluded) {
  finding.signature = signature_outside(finding.signature, excluded);
  finding.id = id_of(finding.signature);
  const std::string& plain = known.plain_title.empty() ? known.title : known.plain_title;
  finding.essentials.extent.beside = plain == known.title ? plain : plain + "\n" + known.title;
  if (finding.plain_title != plain) return;
  for (std::string* title : {&finding.title, &finding.plain_title})
    *title += " (" + join({excluded.begin(), excluded.end()}, ", ") + ")";
}

void name_layers(Finding& finding, std::vector<Submodule> layers) {
  if (layers.empty()) return;
  std::vector<std::string> types;
  types.reserve(layers.size());
  for (const Submodule& layer : layers) types.push_back(layer.type);
  finding.layers = std::move(layers);
  finding.title.insert(phrase_of(finding.symptom).size(), " in " + join(types, " + "));
  if (identifies_cause(finding.symptom)) return;
  finding.signature += "|in " + join(types, " ");
  finding.id = id_of(finding.signature);
}

void name_culprit(Finding& finding, Suspect culprit) {
  finding.culprit = std::move(culprit);
  if (!finding.culprit.name.empty()) finding.title += " (" + finding.culprit.name + ")";
}

bool has_the_same_cure(const Finding& known, const Finding& other) {
  const Suspect& culprit = known.culprit;
  if (culprit.name.empty() || culprit.name != other.culprit.name) return false;
  // Each of these is a few lines, so two faults in one differ in their extents, or not at all.
  const bool is_small = culprit.group == "lowerings" || culprit.group == "decompositions" ||
                        culprit.group == "patterns" || culprit.name == "the replay of views";
  if (is_small && is_silent(known.symptom.kind) && is_silent(other.symptom.kind))
    return known.symptom.stage == other.symptom.stage;
  if (!is_alike(known.symptom, other.symptom)) return false;
  // A pass that loses track of aliases does so for whichever operator it rewrites.
  if (is_small || (culprit.group == "passes" && known.symptom.kind == Kind::Aliasing)) return true;
  // Otherwise the operators say which fault of a large part it is, whatever else they need.
  return !known.essentials.operators.empty() &&
         known.essentials.operators == other.essentials.operators;
}

bool identifies_cause(const Symptom& symptom) {
  if (symptom.kind == Kind::Gradient && symptom.message == kZerosForNone) return true;
  return symptom.kind == Kind::Exception && !symptom.frame.empty() &&
         !names_only_an_attribute(symptom);
}

Finding name_finding(const Subject& reduced, const Symptom& symptom) {
  return name_finding(reduced.family(), symptom, reduced.essentials(), reduced.circumstances());
}

Finding name_finding(const std::string& family, const Symptom& symptom,
                     const Essentials& essentials, const std::vector<std::string>& circumstances) {
  Finding finding{.family = family, .symptom = symptom, .essentials = essentials};
  std::vector<std::string> parts{std::string(kind_class(symptom.kind)), symptom.stage, symptom.type,
                                 symptom.frame, symptom.message};
  if (!identifies_cause(symptom)) {
    parts.push_back(join(finding.essentials.operators, " "));
    parts.push_back(join(keys_of(essentials.traits), ", "));
  }
  finding.signature = join(parts, "|");
  finding.id = id_of(finding.signature);
  finding.title = title_of(symptom, essentials, circumstances, false);
  finding.plain_title = title_of(symptom, essentials, circumstances, true);
  return finding;
}

Essentials all_parts_of(const Subject& program) {
  Essentials parts = program.essentials();
  for (const auto& [kind, name] : program.parts()) {
    if (kind == "operator" && std::ranges::count(parts.operators, name) == 0)
      parts.operators.push_back(name);
  }
  std::ranges::sort(parts.operators);
  return parts;
}

bool is_alike(Symptom first, const Symptom& second) {
  if (kind_class(first.kind) == kind_class(second.kind)) first.kind = second.kind;
  return first == second;
}

bool is_the_same_error(const Symptom& first, const Symptom& second) {
  return identifies_cause(first) && first.kind == second.kind && first.stage == second.stage &&
         first.type == second.type && first.frame == second.frame &&
         (first.message == second.message || blur(first.message) == blur(second.message));
}

bool may_share_cause(const Finding& known, const Symptom& symptom, const Essentials& parts) {
  if (identifies_cause(symptom)) return is_the_same_error(symptom, known.symptom);
  return is_alike(symptom, known.symptom) && has_all(parts, known.essentials);
}

}  // namespace torchrift
