#pragma once

namespace torchrift {

/// The argument that makes the binary a job.
inline constexpr const char* kJobArgument = "--internal-job";
/// In its folder, once the built-in executor has killed it.
inline constexpr const char* kLastProgramFile = "/last-program";

/// A libFuzzer loop with a worker, under the orders of the supervisor that started this process.
[[noreturn]] void run_job();

}  // namespace torchrift
