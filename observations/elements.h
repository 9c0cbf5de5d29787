#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace torchrift {

/// Numbers in row-major order. Copies share them, and they may lie in a mapped file.
class Elements {
 public:
  enum class Encoding : uint8_t { Float32, Float64, Int8, Int64 };

  Elements() = default;
  explicit Elements(std::vector<double> reals);
  explicit Elements(std::vector<int64_t> integers);
  Elements(Encoding encoding, std::shared_ptr<const void> data, size_t size)
      : encoding_(encoding), data_(std::move(data)), size_(size) {}

  static size_t width_of(Encoding encoding);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool are_real() const { return encoding_ <= Encoding::Float64; }

  double operator[](size_t index) const {
    if (encoding_ == Encoding::Float32) return as<float>()[index];
    return encoding_ == Encoding::Float64 ? as<double>()[index]
                                          : static_cast<double>(integer(index));
  }
  /// Only for those that are not real.
  [[nodiscard]] int64_t integer(size_t index) const {
    return encoding_ == Encoding::Int8 ? as<int8_t>()[index] : as<int64_t>()[index];
  }

  [[nodiscard]] std::vector<double> reals() const;
  [[nodiscard]] std::vector<int64_t> integers() const;
  /// A copy, which keeps no file open.
  [[nodiscard]] Elements part(size_t first, size_t count) const;

  [[nodiscard]] bool has_nan() const;
  [[nodiscard]] bool are_finite() const;
  [[nodiscard]] bool has_same_bits(const Elements& other) const;

 private:
  template <class T>
  [[nodiscard]] const T* as() const {
    return static_cast<const T*>(data_.get());
  }

  Encoding encoding_ = Encoding::Int64;
  std::shared_ptr<const void> data_;
  size_t size_ = 0;
};

/// Infinite when only one is NaN. At least 1 for unequal integers, however large they are.
inline double distance(const Elements& a, const Elements& b, size_t index) {
  const double x = a[index];
  const double y = b[index];
  if (!a.are_real() && !b.are_real() && a.integer(index) != b.integer(index))
    return std::max(1.0, std::abs(x - y));
  if (x == y || (std::isnan(x) && std::isnan(y))) return 0;
  return std::isnan(x - y) ? std::numeric_limits<double>::infinity() : std::abs(x - y);
}

}  // namespace torchrift
