#include "program/source/decoding.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

constexpr double kDecoderSeconds = 30;
constexpr int kNotText = 65;

// `json` knows Unicode's encodings, and `tokenize` Python's declaration. A heading such as
// "# Positional encoding: wrong" declares none.
constexpr const char* kDecoder = R"(
import contextlib, json, pathlib, sys, tokenize
data = pathlib.Path(sys.argv[1]).read_bytes()
encoding = json.detect_encoding(data)
if encoding == "utf-8":
    lines = data[:1000].decode("ascii", "ignore").encode().splitlines(True)
    with contextlib.suppress(SyntaxError):
        encoding, _ = tokenize.detect_encoding(iter(lines).__next__)
try:
    text = data.decode(encoding).encode()
except UnicodeDecodeError as error:
    line = error.object[: error.start].decode(encoding, "ignore").count("\n") + 1
    cause = f"line {line}: the byte 0x{error.object[error.start]:02X} is not {encoding.upper()}"
    print("it is a binary file" if b"\0\0" in data else cause + "; save the file as UTF-8")
    sys.exit(65)
except (LookupError, UnicodeError):
    print(f"it is not {encoding.upper()} text; save the file as UTF-8")
    sys.exit(65)
pathlib.Path(sys.argv[2]).write_bytes(text)
)";

}  // namespace

std::string read_bytes(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (bytes.size() <= kLargestFile) {
    const ssize_t count =
        file.number() < 0 ? -1 : read(file.number(), buffer.data(), buffer.size());
    if (count < 0) throw UserError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    if (count == 0) return bytes;
    bytes.append(buffer.data(), count);
  }
  throw UserError(fmt::format("{} is larger than the limit of {} MiB", path, kLargestFile >> 20));
}

std::string decode(std::string_view bytes, const std::string& label, const std::string& python) {
  const TemporaryFolder folder;
  const std::filesystem::path input = folder.path() / "bytes";
  const std::filesystem::path output = folder.path() / "text";
  write_file(input, bytes);
  const Command decoder{.arguments = {python, "-I", "-S", "-c", kDecoder, input, output},
                        .log = folder.path() / "log"};
  const std::optional<ExitStatus> status = Process(decoder).wait(kDecoderSeconds);
  if (!status) throw UserError(label + " takes too long to decode; save the file as UTF-8");
  const std::string said = printable(last_line(read_tail(decoder.log, 1000)));
  if (status->code == kNotText)
    throw UserError(fmt::format("{}{} {}", label, said.starts_with("line") ? "," : ":", said));
  if (!status->succeeded() || !std::filesystem::exists(output)) {
    throw UserError(fmt::format("'{}' is not a working Python: {}", python,
                                said.empty() ? "it ended with " + status->describe() : said));
  }
  return read_tail(output, std::filesystem::file_size(output));
}

}  // namespace torchrift::source
