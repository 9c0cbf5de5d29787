#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace torchrift {

enum class DType : uint8_t {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt16,
  UInt32,
  UInt64,
  Float8E4M3,
  Float8E5M2,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128
};

inline constexpr std::array kCommonDTypes{
    DType::Bool,  DType::UInt8,   DType::Int8,     DType::Int16,   DType::Int32,
    DType::Int64, DType::Float16, DType::BFloat16, DType::Float32, DType::Float64};

/// Only some operators take these.
inline constexpr std::array kRareDTypes{DType::UInt16,     DType::UInt32,     DType::UInt64,
                                        DType::Float8E4M3, DType::Float8E5M2, DType::Complex64,
                                        DType::Complex128};

/// The name after `torch.`.
std::string_view name_of(DType dtype);
std::optional<DType> parse_dtype(std::string_view name);

inline bool is_float(DType dtype) { return dtype >= DType::Float8E4M3 && dtype <= DType::Float64; }
inline bool is_float8(DType dtype) { return is_float(dtype) && dtype < DType::Float16; }
inline bool is_complex(DType dtype) { return dtype >= DType::Complex64; }
inline bool is_half(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }
inline bool is_integer(DType dtype) { return dtype >= DType::UInt8 && dtype <= DType::UInt64; }

/// The distance from 1 to the next float; 0 for other dtypes.
double epsilon(DType dtype);

/// The least and greatest value of a dtype.
struct Limits {
  double lowest;
  double highest;
};
Limits limits_of(DType dtype);

using Shape = std::vector<int64_t>;
int64_t element_count(const Shape& shape);

}  // namespace torchrift
