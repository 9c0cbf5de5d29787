#include <fmt/format.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/scripts/helpers.h"

namespace torchrift {
namespace {

using test::script_worker;
using testing::HasSubstr;

TEST(Sandbox, HasNoNetwork) {
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  ASSERT_EQ(bind(server.number(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(server.number(), 1), 0);
  getsockname(server.number(), reinterpret_cast<sockaddr*>(&address), &size);
  const std::string script = fmt::format(
      "import socket\nsocket.create_connection(('127.0.0.1', {}))", ntohs(address.sin_port));
  EXPECT_EQ(script_worker().run(script, {}).ending.failure.type, "ConnectionRefusedError");
  EXPECT_TRUE(ScriptWorker({.is_sandboxed = false}).run_plainly(script).status->succeeded());
}

/// A socket of the test's own, at a path that the sandbox shows.
class HostSocket {
 public:
  HostSocket(const std::filesystem::path& folder, int type)
      : path_(folder / fmt::format("torchrift-test-{}-{}", getpid(), type)),
        socket_(socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path_.string().copy(address.sun_path, sizeof(address.sun_path) - 1);
    EXPECT_EQ(bind(socket_.number(), reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
    listen(socket_.number(), 8);
  }
  ~HostSocket() { unlink(path_.c_str()); }

  [[nodiscard]] std::string path() const { return path_; }
  [[nodiscard]] bool was_reached() const {
    char byte = 0;
    return Descriptor(accept(socket_.number(), nullptr, nullptr)).number() >= 0 ||
           recv(socket_.number(), &byte, 1, 0) > 0;
  }

 private:
  std::filesystem::path path_;
  Descriptor socket_;
};

TEST(Sandbox, ReachesNoUnixSocketOfTheHost) {
  const TemporaryFolder folder;
  ScriptWorker worker({.folder = folder.path()});
  ScriptWorker unconfined({.is_sandboxed = false});
  for (const std::filesystem::path& place : {folder.path(), std::filesystem::path("/var/tmp")}) {
    for (const auto& [type, attempt] : std::vector<std::pair<int, std::string>>{
             {SOCK_STREAM, "socket(AF_UNIX).connect(path)"},
             {SOCK_STREAM, "os.symlink(path, 'link'); socket(AF_UNIX).connect('link')"},
             {SOCK_DGRAM, "socket(AF_UNIX, SOCK_DGRAM).sendto(b'x', path)"},
             {SOCK_DGRAM, "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', path)"}}) {
      const HostSocket host(place, type);
      const std::string script =
          fmt::format("import os\nfrom socket import *\npath = '{}'\n{}", host.path(), attempt);
      EXPECT_THAT(worker.run_plainly(script).output, HasSubstr("PermissionError")) << script;
      EXPECT_FALSE(host.was_reached()) << script;
      unconfined.run_plainly(script);
      EXPECT_TRUE(host.was_reached()) << script;
    }
  }
}

TEST(Sandbox, AScriptsProcessesReachOneAnother) {
  const std::string script = R"(import multiprocessing, socket, torch
near, far = socket.socketpair()
near.send(b"x")
assert far.recv(1) == b"x"
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(server.getsockname()).close()
with multiprocessing.Manager() as manager:
    assert manager.list([1])[0] == 1
assert sum(torch.utils.data.DataLoader(torch.ones(4), num_workers=2, timeout=60)) == 4
)";
  EXPECT_EQ(script_worker().run(script, {}).ending.failure.traceback, "");
}

TEST(Sandbox, ShowsWhatIsLinkedBesideTheScript) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const TemporaryFolder links;
  const TemporaryFolder packages;
  const TemporaryFolder modules;
  make_folder(packages.path() / "package");
  write_file(modules.path() / "part.py", "VALUE = 3\n");
  fs::create_symlink(modules.path() / "part.py", packages.path() / "package/part.py");
  fs::create_symlink(packages.path(), links.path() / "current");
  fs::create_symlink(".." / links.path().filename() / "current/package", folder.path() / "package");
  fs::create_symlink("loop", folder.path() / "loop");
  const CommandResult result =
      ScriptWorker({.folder = folder.path()}).run_plainly("from package.part import VALUE");
  EXPECT_EQ(result.output, "");
}

TEST(Sandbox, UsersFilesCanBeReadButNotChanged) {
  const TemporaryFolder folder;
  write_file(folder.path() / "data.txt", "precious");
  ScriptWorker worker({.folder = folder.path()});
  EXPECT_TRUE(worker.run("assert open('data.txt').read() == 'precious'", {}).returned());
  for (const std::string& path : {std::string("data.txt"), (folder.path() / "new").string()}) {
    EXPECT_THAT(worker.run(fmt::format("open('{}', 'w')", path), {}).ending.failure.message,
                HasSubstr("Read-only"));
  }
  EXPECT_EQ(read_tail(folder.path() / "data.txt", 100), "precious");
}

TEST(Sandbox, ARunLeavesNoFileOrProcessToTheNext) {
  const std::string script = R"(import os, subprocess
assert not any("sleep" in open(f"/proc/{p}/comm").read() for p in os.listdir("/proc") if p.isdigit())
for path in ("checkpoint", "/tmp/checkpoint"):
    open(path, "x")
subprocess.Popen(["sleep", "600"], start_new_session=True)
)";
  for (int run = 0; run < 2; ++run)
    EXPECT_EQ(script_worker().run(script, {}).ending.failure.traceback, "");
}

TEST(Sandbox, TimeAndMemoryAreLimited) {
  ScriptWorker worker({.memory_bytes = int64_t{1} << 30});
  EXPECT_EQ(worker.run("while True: pass", {.seconds = 1}).ending.outcome, Outcome::TimedOut);
  EXPECT_EQ(worker.run("import time\nx = b'x' * 2**30\ntime.sleep(60)", {}).ending.outcome,
            Outcome::OutOfMemory);
  EXPECT_TRUE(worker.run("pass", {}).returned());
}

}  // namespace
}  // namespace torchrift
