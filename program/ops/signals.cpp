// Fourier transforms, and the views and parts of complex tensors.

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

void add_transforms(Table& op) {
  const Parameter norm = maybe("norm", one_of({"ortho", "forward"}));
  const auto transform = [&](const char* name) {
    return op(name).in_submodule().floats().rank(1).weight(0.06);
  };
  op.section(Category::Matmul, Rounding::Approximate);
  for (const char* name : {"fft_fft", "fft_ifft", "fft_rfft", "fft_irfft", "fft_hfft", "fft_ihfft"})
    transform(name).weight(0.15).args(maybe("n", integer(1, 8)), maybe("dim", dim()), norm);
  for (const char* name :
       {"fft_fft2", "fft_ifft2", "fft_rfft2", "fft_irfft2", "fft_hfft2", "fft_ihfft2"})
    transform(name).rank(2).args(maybe("s", integers(2, 2, 5)),
                                 maybe("dim", list_of({dim(), other_dim()})), norm);
  for (const char* name :
       {"fft_fftn", "fft_ifftn", "fft_rfftn", "fft_irfftn", "fft_hfftn", "fft_ihfftn"})
    transform(name).args(maybe("s", integers(1, 2, 5)), maybe("dim", dims()), norm);
  op("stft").function().floats().rank(1, 2).weight(0.1).args(
      fixed(4), integer(1, 3), named("center", truth()), flag("normalized"),
      maybe("win_length", fixed(3)),
      maybe("window", operand([](Draft&, const Shape&) { return Shape{4}; })),
      maybe("onesided", fixed(false)), named("return_complex", fixed(true)));

  op.section(Category::Shape, Rounding::Never);
  for (const char* name : {"fft_fftshift", "fft_ifftshift"})
    op(name).in_submodule().rank(1).weight(0.2).args(maybe("dim", dims()));
}

void add_complex(Table& op) {
  op.section(Category::Pointwise, Rounding::Never);
  op("complex").function().floats().weight(0.5).args(same_dtype_partner());
  op("conj_physical").floats().in_place().weight(0.2);
  op.section(Category::Pointwise, Rounding::Approximate);
  op("polar").function().floats().weight(0.2).args(same_dtype_partner());

  op.section(Category::View, Rounding::Never);
  const auto view = [&](const char* name) { return op(name).floats().weight(0.3); };
  view("conj");
  view("adjoint").rank(2);
  view("resolve_conj").weight(0.1);
  view("resolve_neg").weight(0.1);
  view("real").function();
  view("imag").function().weight(0.6);
  view("view_as_real").function().weight(0.6);
  view("view_as_complex").function().rank(1).hazard(Hazard::Layout);
}

}  // namespace

void add_signals(Table& op) {
  add_transforms(op);
  add_complex(op);
}

}  // namespace torchrift::ops
