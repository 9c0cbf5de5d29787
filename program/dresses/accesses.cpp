#include "program/dress.h"

namespace torchrift {
namespace {

constexpr std::string_view kFallback = R"(
def __getattr__(self, name):
    try:
        return super().__getattr__(name)
    except AttributeError:
        if name in self.__dict__.get("extras", ()):
            return self.extras[name]
        raise)";

/// Python takes the error as a cue to ask `__getattr__`.
constexpr std::string_view kRaisingProperty = R"(
@property
def $name(self):
    raise AttributeError("$name")

def __getattr__(self, name):
    extras = self.__dict__.get("extras", {})
    return extras[name] if name in extras else super().__getattr__(name))";

}  // namespace

std::vector<Dress> access_dresses() {
  std::vector<Dress> all{
      {.name = "attribute",
       .reach = Reach::Script,
       .weight = 2,
       .is_plain = true,
       .init = "self.$name = $value",
       .code = "$self.$name",
       .place = "$self.$name"},
      {.name = "parameter",
       .reach = Reach::Script,
       .weight = 5,
       .is_plain = true,
       .holds = Holds::Parameter,
       .looks_up_missing_names = true,
       .init = "self.$name = $value",
       .code = "$self.$name",
       .build = "torch.nn.Parameter($data)",
       .place = "$self.$name"},
      {.name = "buffer",
       .reach = Reach::Script,
       .weight = 4,
       .is_plain = true,
       .holds = Holds::Buffer,
       .looks_up_missing_names = true,
       .init = R"(self.register_buffer("$name", $value))",
       .code = "$self.$name",
       .place = "$self.$name"},
      {.name = "transient_buffer",
       .reach = Reach::Script,
       .holds = Holds::Constant,
       .looks_up_missing_names = true,
       .init = R"(self.register_buffer("$name", $value, persistent=False))",
       .code = "$self.$name",
       .place = "$self.$name"},
      {.name = "tied",
       .reach = Reach::Script,
       .weight = 2,
       .holds = Holds::Parameter,
       .is_tied = true,
       .looks_up_missing_names = true,
       .init = "self.$name = $value",
       .code = "$self.$name",
       .build = "torch.nn.Parameter($data)"},
      {.name = "parameter_list",
       .holds = Holds::Parameter,
       .init = "self.$name = torch.nn.ParameterList([$value])",
       .code = "$self.$name[0]",
       .build = "torch.nn.Parameter($data)",
       .place = "$self.$name[0]"},
      {.name = "parameter_dict",
       .holds = Holds::Parameter,
       .init = R"(self.$name = torch.nn.ParameterDict({"main": $value}))",
       .code = R"($self.$name["main"])",
       .build = "torch.nn.Parameter($data)",
       .place = R"($self.$name["main"])"},
      {.name = "parametrization",
       .reach = Reach::Compile,
       .holds = Holds::Parameter,
       .looks_up_missing_names = true,
       .init = R"(
self.$name = $value
torch.nn.utils.parametrize.register_parametrization(self, "$name", torch.nn.Identity()))",
       .code = "$self.$name",
       .build = "torch.nn.Parameter($data)",
       .observed = "$self.parametrizations.$name.original"},
      {.name = "fallback",
       .weight = 2,
       .init = R"(
self.extras = {}
self.extras["$name"] = $value)",
       .members = kFallback,
       .code = "$self.$name",
       .place = R"($self.extras["$name"])"},
      {.name = "raising_property",
       .init = R"(
self.extras = {}
self.extras["$name"] = $value)",
       .members = kRaisingProperty,
       .code = "$self.$name",
       .place = R"($self.extras["$name"])"},
      {.name = "property",
       .init = "self._$name = $value",
       .members = R"(
@property
def $name(self):
    return self._$name)",
       .code = "$self.$name",
       .place = "$self._$name"},
      {.name = "descriptor",
       .top = R"(
class Stored:
    def __set_name__(self, owner, name):
        self.name = "_" + name
    def __get__(self, instance, owner):
        return self if instance is None else getattr(instance, self.name)
    def __set__(self, instance, value):
        setattr(instance, self.name, value))",
       .init = "self.$name = $value",
       .members = "$name = Stored()",
       .code = "$self.$name",
       .place = "$self.$name"},
      {.name = "cached_property",
       .reach = Reach::Copy,
       .module = "functools",
       .init = "self._$name = $value",
       .members = R"(
@functools.cached_property
def $name(self):
    return self._$name)",
       .code = "$self.$name",
       .observed = "$self._$name"},
      {.name = "lazy",
       .reach = Reach::Copy,
       .looks_up_missing_names = true,
       .init = "self._$name = $value",
       .members = R"(
def get_$name(self):
    if not hasattr(self, "$name"):
        self.$name = self._$name
    return self.$name)",
       .code = "$self.get_$name()",
       .observed = "$self._$name"},
      {.name = "getter",
       .init = "self._$name = $value",
       .members = R"(
def get_$name(self):
    return self._$name)",
       .code = "$self.get_$name()",
       .place = "$self._$name"},
      {.name = "getattr_with_default",
       .looks_up_missing_names = true,
       .init = "self.$name = $value",
       .code = R"(getattr($self, "$name_override", $self.$name))",
       .place = "$self.$name_override",
       .observed = R"(getattr($self, "$name_override", $self.$name))",
       .bump = R"($self.$name_override = getattr($self, "$name_override", $self.$name) + 1)"},
      {.name = "hasattr",
       .init = "self.$name = $value",
       .code = R"(($self.$name if hasattr($self, "$name") else None))",
       .place = "$self.$name"},
      {.name = "class_attribute",
       .reach = Reach::Compile,
       .init = "type(self).$name = $value",
       .code = "$self.$name",
       .place = "$self.$name"},
      // The stored form differs, so that it shows when either method is passed over.
      {.name = "setter",
       .looks_up_missing_names = true,
       .init = "self._$name = [$value]",
       .members = R"(
@property
def $name(self):
    return self._$name[0]

@$name.setter
def $name(self, value):
    self._$name = [value])",
       .code = "$self.$name",
       .place = "$self.$name"},
      // An assignment makes a real attribute, which hides the fallback.
      {.name = "shadowed_fallback",
       .looks_up_missing_names = true,
       .init = R"(
self.extras = {}
self.extras["$name"] = $value)",
       .members = kFallback,
       .code = "$self.$name",
       .place = "$self.$name"},
      {.name = "instance_dict",
       .bypasses_wrappers = true,
       .init = "self.$name = $value",
       .code = "$self.$name",
       .place = R"($self.__dict__["$name"])"},
      {.name = "global",
       .reach = Reach::Compile,
       .is_global = true,
       .init = "$NAME = $value",
       .code = "$NAME",
       .place = "$NAME"},
      {.name = "global_dict",
       .reach = Reach::Compile,
       .is_global = true,
       .top = "STATE = {}",
       .init = R"(STATE["$name"] = $value)",
       .code = R"(STATE["$name"])",
       .place = R"(STATE["$name"])"},
      {.name = "training",
       .reach = Reach::Script,
       .weight = 0,
       .holds = Holds::Training,
       .code = "$self.training"},
      {.name = "missing",
       .reach = Reach::Script,
       .weight = 0,
       .holds = Holds::Nothing,
       .code = "$self.$name"},
  };
  for (Dress& dress : all) dress.slot = Slot::Access;
  return all;
}

}  // namespace torchrift
