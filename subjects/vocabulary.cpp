#include "subjects/vocabulary.h"

#include "program/dress.h"
#include "program/flow/table.h"
#include "program/language/rule.h"
#include "program/network/blocks.h"
#include "program/network/library.h"
#include "program/operator.h"
#include "subjects/pyro/essentials.h"

namespace torchrift {

std::set<Part> all_parts() {
  std::set<Part> all;
  const auto add = [&](const char* kind, std::string_view name) {
    all.insert({kind, std::string(name)});
  };
  for (const Operator& op : operators()) add("operator", op.name);
  for (const Dress& dress : dresses()) add("dress", dress.name);
  // What is plain stands in for anything, and is not counted.
  for (const flow::Transform& transform : flow::transforms()) {
    if (!transform.is_plain || transform.is_module) add("flow", transform.title);
  }
  for (const flow::Base& base : flow::bases().subspan(1)) add("flow", base.name);
  for (const std::string& name : pyro::constructs()) add("pyro", name);
  for (const language::Rule* rule : language::rules()) {
    if (!rule->is(language::kPlain)) add("python", rule->name);
  }
  for (const network::Block& block : network::blocks()) add(network::kFamily, block.name);
  for (const network::Architecture& one : network::architectures()) add(network::kFamily, one.name);
  return all;
}

}  // namespace torchrift
