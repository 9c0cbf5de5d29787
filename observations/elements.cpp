#include "observations/elements.h"

#include <array>
#include <bit>
#include <cstring>
#include <ranges>

namespace torchrift {
namespace {

template <class T>
std::shared_ptr<const void> shared(std::vector<T> values) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return {owner, owner->data()};
}

}  // namespace

Elements::Elements(std::vector<double> reals) : encoding_(Encoding::Float64), size_(reals.size()) {
  data_ = shared(std::move(reals));
}

Elements::Elements(std::vector<int64_t> integers) : size_(integers.size()) {
  data_ = shared(std::move(integers));
}

size_t Elements::width_of(Encoding encoding) {
  constexpr std::array<size_t, 4> kWidths{4, 8, 1, 8};
  return kWidths.at(static_cast<size_t>(encoding));
}

std::vector<double> Elements::reals() const {
  std::vector<double> values(size_);
  for (size_t i = 0; i < size_; ++i) values[i] = (*this)[i];
  return values;
}

std::vector<int64_t> Elements::integers() const {
  std::vector<int64_t> values(are_real() ? 0 : size_);
  for (size_t i = 0; i < values.size(); ++i) values[i] = integer(i);
  return values;
}

Elements Elements::part(size_t first, size_t count) const {
  const Elements view(encoding_, {data_, as<std::byte>() + first * width_of(encoding_)}, count);
  return are_real() ? Elements(view.reals()) : Elements(view.integers());
}

bool Elements::has_nan() const {
  return std::ranges::any_of(std::views::iota(size_t{0}, size_),
                             [&](size_t i) { return std::isnan((*this)[i]); });
}

bool Elements::are_finite() const {
  return std::ranges::all_of(std::views::iota(size_t{0}, size_),
                             [&](size_t i) { return std::isfinite((*this)[i]); });
}

bool Elements::has_same_bits(const Elements& other) const {
  if (size_ != other.size_) return false;
  if (size_ == 0) return true;
  if (encoding_ == other.encoding_)
    return std::memcmp(data_.get(), other.data_.get(), size_ * width_of(encoding_)) == 0;
  if (are_real() != other.are_real()) return false;
  return std::ranges::all_of(std::views::iota(size_t{0}, size_), [&](size_t i) {
    return are_real() ? std::bit_cast<uint64_t>((*this)[i]) == std::bit_cast<uint64_t>(other[i])
                      : integer(i) == other.integer(i);
  });
}

}  // namespace torchrift
