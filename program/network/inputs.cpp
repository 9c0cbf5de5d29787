#include "program/network/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace torchrift::network {
namespace {

/// Enough to saturate a softmax or a sigmoid, and still within float16.
constexpr double kExtremeScale = 200;

std::string tuple_of(const std::vector<int64_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string repeated_example(const Input& input, const std::vector<int64_t>& shape) {
  std::string text = input.example + ".detach()";
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] != input.shape[dim])
      text += fmt::format(".index_select({}, torch.arange({}) % {})", dim, shape[dim],
                          input.shape[dim]);
  }
  return shape == input.shape ? text + ".clone()" : text;
}

std::string drawn(const Input& input, const std::vector<int64_t>& shape, bool is_extreme) {
  const std::string size = tuple_of(shape);
  const char* usual = input.fill == "indices" ? "int64" : "float32";
  const std::string dtype = input.dtype == usual ? "" : ", dtype=torch." + input.dtype;
  if (input.fill == "mask")
    return fmt::format("torch.{}({}{})", input.low == 0 ? "zeros" : "ones", size, dtype);
  if (input.fill == "indices")
    return fmt::format("torch.randint({:.0f}, {:.0f}, {}{})", input.low, input.high + 1, size,
                       dtype);
  const double scale = input.high * (is_extreme ? kExtremeScale : 1);
  return fmt::format("torch.randn({}{}){}", size, dtype,
                     scale == 1 ? "" : fmt::format(" * {:.3g}", scale));
}

}  // namespace

std::vector<int64_t> shape_of(const Input& input, const Call& call) {
  std::vector<int64_t> shape = input.shape;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    if (input.axes[dim] >= 0) shape[dim] = call.sizes.at(input.axes[dim]);
  }
  return shape;
}

std::string dtype_of(const Network& network) {
  for (const char* dtype : {"bfloat16", "float16", "float64"}) {
    if (network.manners.contains(dtype)) return dtype;
  }
  return "";
}

python::Lines input_lines(const Network& network, const Call& call) {
  const auto has = [&](const char* manner) { return call.manners.contains(manner); };
  python::Lines lines;
  for (const Input& input : network.interface.inputs) {
    const std::vector<int64_t> shape = shape_of(input, call);
    const bool is_padded = input.fill == "mask" && (has("padded") || has("left_padded"));
    const bool is_extreme = input.fill == "normal" && has("extreme");
    const bool is_example = input.fill == "example" || (!input.example.empty() && !is_padded &&
                                                        !is_extreme && shape == input.shape);
    std::string value =
        is_example ? repeated_example(input, shape) : drawn(input, shape, is_extreme);
    std::string methods;
    if (input.dtype.find("float") != std::string::npos && !dtype_of(network).empty())
      methods += fmt::format(".to(torch.{})", dtype_of(network));
    if (has("strided") && !shape.empty()) methods += ".repeat_interleave(2, -1)[..., ::2]";
    if (has("channels_last") && shape.size() == 4)
      methods += ".contiguous(memory_format=torch.channels_last)";
    if (!methods.empty() && value.find(" * ") != std::string::npos)
      value = fmt::format("({})", value);
    lines.push_back(fmt::format("{} = {}{}", input.name, value, methods));
    // A row keeps one position, since attention over none is not defined.
    if (is_padded && shape[0] > 0 && shape[1] > 1) {
      lines.push_back(fmt::format(
          "{}[-1, {}] = {:.0f}", input.name,
          has("padded") ? fmt::format("{}:", (shape[1] + 1) / 2) : fmt::format(":{}", shape[1] / 2),
          1 - input.low));
    }
  }
  return lines;
}

}  // namespace torchrift::network
