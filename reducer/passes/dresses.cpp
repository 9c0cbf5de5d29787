#include <algorithm>

#include "program/fitting.h"
#include "program/layout.h"
#include "reducer/passes.h"

namespace torchrift::reducer {
namespace {

void make_argument(Input& input) {
  input.access.clear();
  input.home = 0;
}

void propose_stripping(Candidates& candidates, const Program& program) {
  Program& bare = propose(candidates, program);
  for (size_t region = bare.regions.size(); region-- > 0;) dissolve(bare, region);
  for (Input& input : bare.inputs) {
    if (!is_assigned(bare, input.id)) make_argument(input);
  }
  take_off(propose(candidates, program), [](const Dress& dress) { return !dress.is_plain; });
  for (const Slot slot : {Slot::Access, Slot::Layer, Slot::Block, Slot::Function, Slot::Trim,
                          Slot::Wrapper, Slot::Statement})
    take_off(propose(candidates, program), [&](const Dress& dress) { return dress.slot == slot; });
}

}  // namespace

Candidates drop_dresses(const Program& program) {
  Candidates candidates;
  propose_stripping(candidates, program);
  for (size_t region = program.regions.size(); region-- > 0;) {
    dissolve(propose(candidates, program), region);
    if (region > 0 && dress_of(program, region).slot == Slot::Module &&
        program.regions[region].parent == 0) {
      // The submodule's class becomes the model's.
      Program& edited = propose(candidates, program);
      edited.regions[0] = edited.regions[region];
      dissolve(edited, region);
    }
    for (const std::string& trim : program.regions[region].trims)
      std::erase(propose(candidates, program).regions[region].trims, trim);
  }
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    if (program.inputs[i].is_state()) make_argument(propose(candidates, program).inputs[i]);
  }
  return candidates;
}

Candidates use_plain_dresses(const Program& program) {
  Candidates candidates;
  for (size_t region = 0; region < program.regions.size(); ++region) {
    if (const std::string_view usual = dress_of(program, region).variant_of; !usual.empty())
      propose(candidates, program).regions[region].dress = usual;
  }
  for (const Dress& plain : dresses()) {
    if (!plain.is_plain) continue;
    for (size_t region = 0; region < program.regions.size() && plain.slot != Slot::Access;
         ++region) {
      // Many dresses matter only as a graph break, the plain block, and many layers as a module.
      const Slot slot = dress_of(program, region).slot;
      if (plain.slot == Slot::Block || plain.slot == slot ||
          (plain.slot == Slot::Module && slot == Slot::Layer))
        propose(candidates, program).regions[region].dress = plain.name;
    }
    for (size_t i = 0; i < program.inputs.size() && plain.slot == Slot::Access; ++i) {
      if (program.inputs[i].is_state()) propose(candidates, program).inputs[i].access = plain.name;
    }
  }
  return candidates;
}

}  // namespace torchrift::reducer
