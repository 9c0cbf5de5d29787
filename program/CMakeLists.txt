torchrift_library(program
  SOURCES
    dress.cpp edit.cpp fitting.cpp layout.cpp operator.cpp parse.cpp print.cpp program.cpp
    hazard.cpp switches.cpp
    dresses/accesses.cpp dresses/blocks.cpp dresses/containers.cpp dresses/extensions.cpp
    dresses/functions.cpp
    dresses/modules.cpp dresses/protocols.cpp dresses/statements.cpp dresses/transforms.cpp
    ops/creation.cpp ops/indexing.cpp ops/layers.cpp ops/parameters.cpp ops/pointwise.cpp
    ops/linear_algebra.cpp ops/losses.cpp ops/python.cpp ops/reductions.cpp ops/shapes.cpp
    ops/aliases.cpp ops/data_dependent.cpp ops/derivatives.cpp ops/factorizations.cpp
    ops/low_level.cpp ops/sequences.cpp ops/signals.cpp ops/special.cpp ops/training.cpp
    ops/backward_passes.cpp ops/pinned.cpp ops/structured.cpp ops/vision.cpp omissions.cpp
    python/definitions.cpp python/expressions.cpp python/fill.cpp python/function.cpp
    python/names.cpp python/scenario.cpp python/scripts.cpp python/state.cpp
  USES support)
target_sources(program PRIVATE
  records.cpp
  flow/expressions.cpp flow/flow.cpp flow/module.cpp flow/table.cpp flow/text.cpp flow/types.cpp
  pyro/edit.cpp pyro/forms.cpp pyro/ground.cpp pyro/model.cpp pyro/python.cpp pyro/rules.cpp
  pyro/text.cpp)
target_sources(program PRIVATE
  language/listing.cpp language/program.cpp language/rule.cpp language/scripts.cpp
  language/spelling.cpp language/text.cpp
  language/rules/arrays.cpp language/rules/control.cpp language/rules/exceptions.cpp
  language/rules/functions.cpp language/rules/gradients.cpp language/rules/iterators.cpp
  language/rules/mappings.cpp language/rules/modules.cpp language/rules/numbers.cpp
  language/rules/objects.cpp language/rules/protocols.cpp language/rules/records.cpp
  language/rules/regions.cpp language/rules/sequences.cpp language/rules/strings.cpp
  language/rules/tensors.cpp language/rules/variables.cpp)

target_sources(program PRIVATE
  network/blocks.cpp network/inputs.cpp network/library.cpp network/network.cpp network/script.cpp
  network/text.cpp)

# Users' scripts.
find_path(CMARK_GFM_INCLUDE_DIR cmark-gfm.h REQUIRED)
find_library(CMARK_GFM_LIBRARY cmark-gfm REQUIRED)
target_sources(program PRIVATE
  source/choice.cpp source/decoding.cpp source/issue.cpp source/lines.cpp source/markdown.cpp
  source/notebook.cpp source/reading.cpp source/scopes.cpp source/session.cpp source/shell.cpp
  source/snippets.cpp source/tree.cpp)
target_include_directories(program SYSTEM PRIVATE ${CMARK_GFM_INCLUDE_DIR})
target_link_libraries(program PRIVATE ${CMARK_GFM_LIBRARY})
