#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace torchrift {

/// What a dress is put on.
enum class Slot : uint8_t {
  Block,      ///< a region, spelled in place
  Function,   ///< a region, spelled as a function and its call
  Module,     ///< a region, spelled as a class, a submodule and its call
  Layer,      ///< a region of one statement, spelled as a class of `torch.nn`
  Statement,  ///< a region of one unary statement
  Trim,       ///< a module's class
  Wrapper,    ///< a submodule
  Access,     ///< an input, which becomes state
};

/// The routes that promise to handle a dress. Each level is also fine for the later ones.
enum class Reach : uint8_t {
  Script,   ///< in TorchScript's language
  Trace,    ///< runs its Python once, and keeps the graph
  Copy,     ///< runs its Python every time, on a copy
  Compile,  ///< runs its Python every time
};

/// The few dresses that change what their statements do.
enum class Meaning : uint8_t { None, NoGrad, Autocast, Twice };

/// Which values a function sees.
enum class Binding : uint8_t {
  Free,     ///< its parameters
  Nested,   ///< also the state that its caller reaches
  Method,   ///< the same, through `self`, which the caller must have
  Closure,  ///< all of its caller's
};

/// Which inputs an access can hold.
enum class Holds : uint8_t {
  Any,
  Parameter,  ///< a tensor, which the optimizer and the `state_dict` see
  Buffer,     ///< a tensor without gradient, which the `state_dict` sees
  Constant,   ///< a tensor without gradient
  Location,   ///< a float tensor without gradient that nothing writes to
  Count,      ///< a small whole number
  Training,   ///< the one flag of all modules
  Nothing,    ///< reading it raises
};

/// One way to spell part of a program in Python. Its texts are templates; program/python/fill.h
/// lists their `$words`.
struct Dress {
  std::string_view name;
  Slot slot = Slot::Block;
  Reach reach = Reach::Trace;
  /// Relative to others of its slot; 0 when a generator asks for it by name.
  double weight = 1;
  /// The reducer puts it in place of others of its slot, and titles leave it out.
  bool is_plain = false;
  /// The dress of which it is a variant, and which the reducer tries in its place.
  std::string_view variant_of;
  Meaning meaning = Meaning::None;
  Binding binding = Binding::Free;
  Holds holds = Holds::Any;
  /// State that lives in no module.
  bool is_global = false;
  /// State that the owner hands to its submodules, which register it too.
  bool is_tied = false;
  /// It runs its region twice or hides versions from autograd, so the program must not write.
  bool needs_purity = false;
  bool needs_one_argument = false;
  /// A higher-order operator. Its region must compute one new float tensor from others.
  bool is_transform = false;
  /// Export keeps it, though other tracers do not.
  bool is_exported = false;
  /// It computes more than its region does, such as a derivative, which only the target can.
  bool is_for_target = false;
  bool needs_no_autograd = false;
  /// Its tensors have rules for each operator, and surely only for the most common.
  bool needs_common_operators = false;
  /// Its region only writes to the tensors that it is passed.
  bool writes_arguments = false;
  /// A `__getattr__` that recurses on a missing name. Nothing else in its class may look one up.
  bool is_fragile = false;
  bool looks_up_missing_names = false;
  /// State that is set in the module's `__dict__`. A wrapper that passes for it has its own.
  bool bypasses_wrappers = false;

  /// One of the standard library, or a submodule of torch.
  std::string_view module;
  /// Definitions before the model.
  std::string_view top;
  /// Lines in the class's `__init__`. Equal lines appear once.
  std::string_view init;
  /// Methods, set apart by blank lines. Of those with the same first line, the first stays.
  std::string_view members;
  /// A region's statements; a wrapper's call; the expression that reads state.
  std::string_view code;

  /// A module's base class; a wrapper's constructor; what is assigned to state in `init`.
  std::string_view build;
  /// A wrapper's way to the module: for reading, and for assigning and observing.
  std::string_view through;
  std::string_view inner;
  /// For state: where to assign, if one can; what to observe, unless that is `place` or `code`.
  std::string_view place;
  std::string_view observed;
  /// Adds one, unless `+= 1` on `place` does.
  std::string_view bump;
  /// What is done to the marked node of a traced graph.
  std::string_view edit;

  [[nodiscard]] bool is_callable() const { return slot == Slot::Function || slot == Slot::Module; }
  /// Whether its region is an `nn.Module`, and can keep state.
  [[nodiscard]] bool is_holder() const { return slot == Slot::Module || slot == Slot::Layer; }
};

const std::vector<Dress>& dresses();
/// Null when unknown.
const Dress* find_dress(std::string_view name);
/// Throws when unknown.
const Dress& dress_named(std::string_view name);

std::vector<Dress> access_dresses();
std::vector<Dress> block_dresses();
std::vector<Dress> container_dresses();
std::vector<Dress> extension_dresses();
std::vector<Dress> function_dresses();
std::vector<Dress> module_dresses();
std::vector<Dress> protocol_dresses();
std::vector<Dress> statement_dresses();
std::vector<Dress> transform_dresses();

}  // namespace torchrift
