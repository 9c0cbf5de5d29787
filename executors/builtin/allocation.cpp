#include "executors/builtin/allocation.h"

#include <c10/core/CPUAllocator.h>

#include <stdexcept>

namespace torchrift::builtin {
namespace {

constexpr size_t kMostBytes = size_t{128} << 20;

class Bounded : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    if (bytes > kMostBytes) throw std::length_error("a tensor is too large");
    return inner_->allocate(bytes);
  }
  [[nodiscard]] c10::DeleterFnPtr raw_deleter() const override { return inner_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    inner_->copy_data(to, from, bytes);
  }

 private:
  c10::Allocator* inner_ = c10::GetDefaultCPUAllocator();
};

}  // namespace

void bound_allocations() {
  static Bounded allocator;
  c10::SetCPUAllocator(&allocator, 1);
}

}  // namespace torchrift::builtin
