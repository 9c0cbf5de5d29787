#include "support/dtype.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace torchrift {
namespace {

struct Facts {
  std::string_view name;
  double epsilon;
  Limits limits;
};

constexpr std::array<Facts, kCommonDTypes.size() + kRareDTypes.size()> kFacts{{
    {"bool", 0, {0, 1}},
    {"uint8", 0, {0, 255}},
    {"int8", 0, {-128, 127}},
    {"int16", 0, {-32768, 32767}},
    {"int32", 0, {-0x1p31, 0x1p31 - 1}},
    {"int64", 0, {-0x1p63, 0x1p63 - 1024}},
    {"uint16", 0, {0, 65535}},
    {"uint32", 0, {0, 0x1p32 - 1}},
    {"uint64", 0, {0, 0x1p63 - 1024}},  // as far as an int64 holds it
    {"float8_e4m3fn", 0x1p-3, {-448, 448}},
    {"float8_e5m2", 0x1p-2, {-57344, 57344}},
    {"float16", 0x1p-10, {-65504, 65504}},
    {"bfloat16", 0x1p-7, {-0x1.fep127, 0x1.fep127}},
    {"float32", 0x1p-23, {-0x1.fffffep127, 0x1.fffffep127}},
    {"float64", 0x1p-52, {-0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023}},
    {"complex64", 0x1p-23, {-0x1.fffffep127, 0x1.fffffep127}},
    {"complex128", 0x1p-52, {-0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023}},
}};

const Facts& facts(DType dtype) { return kFacts.at(static_cast<size_t>(dtype)); }

}  // namespace

std::string_view name_of(DType dtype) { return facts(dtype).name; }
double epsilon(DType dtype) { return facts(dtype).epsilon; }
Limits limits_of(DType dtype) { return facts(dtype).limits; }

std::optional<DType> parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(kFacts, name, &Facts::name);
  if (found == kFacts.end()) return std::nullopt;
  return static_cast<DType>(found - kFacts.begin());
}

int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

}  // namespace torchrift
