#pragma once

#include "subjects/essentials.h"
#include "subjects/subject.h"

/// What makes two cases one finding. See docs/verdicts.md.
namespace torchrift {

/// The finding that a reduced program stands for, as far as id, signature and title.
Finding name_finding(const Subject& reduced, const Symptom& symptom);
Finding name_finding(const std::string& family, const Symptom& symptom,
                     const Essentials& essentials, const std::vector<std::string>& circumstances);

/// In a whole model, the kind of layer that goes wrong is part of the cause.
void name_layers(Finding& finding, std::vector<Submodule> layers);

void name_culprit(Finding& finding, Suspect culprit);

/// Whether their culprits make them one cause, as far as their extents allow.
bool has_the_same_cure(const Finding& known, const Finding& other);

/// Whether the symptom alone says which cause it has: an exception from a known place, or a
/// gradient of zeros in place of None.
bool identifies_cause(const Symptom& symptom);

/// Equal, but that wrong values may show in a result or in an input.
bool is_alike(Symptom first, const Symptom& second);

/// Whether both identify one cause, whichever dtype their messages name.
bool is_the_same_error(const Symptom& first, const Symptom& second);

/// Whether a case with this symptom and these parts could be one more of the finding.
bool may_share_cause(const Finding& known, const Symptom& symptom, const Essentials& parts);

/// For a finding that has the id of a known one, and these facets outside its extent.
void set_beside(Finding& finding, const Finding& known, const Facets& excluded);

/// Gives the finding an id that no other case leads to.
void set_apart(Finding& finding);

/// A program's essentials, and the plain operators that those leave out as stand-ins: a finding
/// may lie in one of them.
Essentials all_parts_of(const Subject& program);

}  // namespace torchrift
