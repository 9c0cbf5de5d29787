#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace torchrift::source {

/// A notebook with pictures can be this large; its code cannot.
inline constexpr size_t kLargestFile = size_t{32} << 20;
inline constexpr size_t kLargestScript = size_t{1} << 20;

/// The bytes of a file, or of standard input for "-". Throws UserError.
std::string read_bytes(const std::string& path);

/// UTF-8, from UTF-8, UTF-16, UTF-32 or the encoding that the file declares, as the standard
/// library of the interpreter at `python` decodes it. Throws UserError, with `label` for the file,
/// for what is not text.
std::string decode(std::string_view bytes, const std::string& label, const std::string& python);

}  // namespace torchrift::source
