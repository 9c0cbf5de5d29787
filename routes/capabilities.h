#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "observations/target.h"
#include "routes/routes.h"

/// What routes use that an older PyTorch lacks, as runtime/torchrift_runtime/target.py probes it.
namespace torchrift {

/// The capability behind an entry of Inductor's options, such as `"freezing": True`.
std::string inductor_capability(std::string_view setting);

inline constexpr const char* kPrecisionCasts = "torch._inductor.config.emulate_precision_casts";

/// Not tried, when the target lacks what the route needs on these terms.
std::optional<Verdict> unmet_need(const Target& target, const Route& route, const Terms& terms);

/// Not tried in place of a failure that only `kPrecisionCasts` could tell from a skipped rounding.
Verdict unless_rounding_is_open(const Target& target, const Route& route, Verdict failure);

/// What the option `checked_kernels` needs.
inline constexpr std::array kCheckingNeeds{"numpy", "torch._C._dynamo.guards._empty_strided_cpu",
                                           "torch._inductor.cpp_builder.run_compile_cmd"};

}  // namespace torchrift
