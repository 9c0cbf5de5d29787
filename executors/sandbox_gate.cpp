// torchrift-gate COMMAND...: the first process of the sandbox. Keeps the command from the host's
// Unix sockets, which neither a network namespace nor a read-only mount does.
//
// Python's multiprocessing needs sockets of its own, and a seccomp filter cannot read an address.
// So the filter hands each connect() to this process, which makes the call itself, on a copy of the
// address that the command cannot change.

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace torchrift {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
#error "the sandbox's filter does not know this architecture"
#endif

constexpr uint32_t kFirstX32Call = 0x40000000;
constexpr uint32_t kSocketTypeMask = 0xF;
constexpr uint32_t kRefuse = SECCOMP_RET_ERRNO | EACCES;

/// The gate links none of our libraries, whose own may be out of the sandbox's view.
class Descriptor {
 public:
  explicit Descriptor(long number) : number_(static_cast<int>(number)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

[[noreturn]] void fail(const char* what) {
  std::perror(what);
  _exit(127);
}

/// For this thread and its children.
int install_filter(uint32_t on_connect, unsigned flags) {
  std::vector<sock_filter> steps;
  const auto load = [&](uint32_t at) { steps.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, at)); };
  const auto end = [&](uint32_t action) { steps.push_back(BPF_STMT(BPF_RET | BPF_K, action)); };
  const auto skip_if = [&](uint32_t value, uint8_t count) {
    steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, count, 0));
  };
  const auto end_if = [&](uint32_t value, uint32_t action, uint16_t test = BPF_JEQ) {
    steps.push_back(BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1));
    end(action);
  };
  // Other calling conventions, and io_uring, would go round the filter.
  load(offsetof(seccomp_data, arch));
  skip_if(kArchitecture, 1);
  end(SECCOMP_RET_ERRNO | ENOSYS);
  load(offsetof(seccomp_data, nr));
  end_if(kFirstX32Call, SECCOMP_RET_ERRNO | ENOSYS, BPF_JGE);
  end_if(SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOSYS);
  end_if(SYS_connect, on_connect);
  skip_if(SYS_socket, 2);
  skip_if(SYS_socketpair, 1);
  end(SECCOMP_RET_ALLOW);
  // The network namespace contains these families.
  load(offsetof(seccomp_data, args[0]));
  for (const uint32_t family : {AF_INET, AF_INET6, AF_NETLINK}) end_if(family, SECCOMP_RET_ALLOW);
  skip_if(AF_UNIX, 1);
  end(kRefuse);
  // A datagram socket, even one of a pair, can send to any address without connecting.
  load(offsetof(seccomp_data, args[1]));
  steps.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, kSocketTypeMask));
  for (const uint32_t type : {SOCK_STREAM, SOCK_SEQPACKET}) end_if(type, SECCOMP_RET_ALLOW);
  end(kRefuse);
  const sock_fprog program{static_cast<uint16_t>(steps.size()), steps.data()};
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

Descriptor socket_of(const seccomp_notif& call) {
  std::ifstream status("/proc/" + std::to_string(call.pid) + "/status");
  std::string line;
  while (std::getline(status, line) && !line.starts_with("Tgid:")) {
  }
  if (!status) return Descriptor(-1);
  const Descriptor process(syscall(SYS_pidfd_open, std::stoi(line.substr(5)), 0));
  return Descriptor(syscall(SYS_pidfd_getfd, process.number(), call.data.args[0], 0));
}

/// The call's errno, or 0. A socket file on a read-only mount is the host's.
int connect_for(const seccomp_notif& call) {
  sockaddr_un address{};
  auto size = static_cast<socklen_t>(call.data.args[2]);
  if (size > sizeof(address)) return EINVAL;
  const iovec here{&address, size};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process
  const iovec there{reinterpret_cast<void*>(call.data.args[1]), size};
  const Descriptor socket = socket_of(call);
  if (socket.number() < 0 ||
      process_vm_readv(static_cast<pid_t>(call.pid), &here, 1, &there, 1, 0) != size)
    return EACCES;

  std::optional<Descriptor> file;
  if (address.sun_family == AF_UNIX && address.sun_path[0] != '\0') {
    std::string path(address.sun_path, strnlen(address.sun_path, sizeof(address.sun_path)));
    if (path[0] != '/') path = "/proc/" + std::to_string(call.pid) + "/cwd/" + path;
    file.emplace(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct statvfs mount{};
    if (file->number() < 0 || fstatvfs(file->number(), &mount) != 0) return errno;
    if ((mount.f_flag & ST_RDONLY) != 0) return EACCES;
    // By the descriptor, since the name could be pointed elsewhere meanwhile.
    std::snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file->number());
    size = sizeof(address);
  }
  return connect(socket.number(), reinterpret_cast<sockaddr*>(&address), size) == 0 ? 0 : errno;
}

void answer(int listener, const seccomp_notif& call) {
  seccomp_notif_resp response{.id = call.id, .error = -connect_for(call)};
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

[[noreturn]] void serve(int listener) {
  while (true) {
    seccomp_notif call{};
    if (listener < 0) {
      pause();
    } else if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0) {
      std::thread(answer, listener, call).detach();  // connecting can block
    }
  }
}

/// Ends the whole process as the command ends.
[[noreturn]] void run_filtered(char** command, std::promise<int>& promise) {
  const int listener = install_filter(SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
  // Where the kernel cannot hand calls over, nothing connects.
  if (listener < 0 && install_filter(kRefuse, 0) != 0) fail("seccomp");
  promise.set_value(listener);
  const pid_t child = fork();
  if (child < 0) fail("fork");
  if (child == 0) {
    execvp(command[0], command);
    fail(command[0]);
  }
  int status = 0;
  while (wait(&status) != child) {  // orphans come here too
  }
  _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

}  // namespace
}  // namespace torchrift

int main(int count, char** arguments) {
  if (count < 2) return 2;
  prctl(PR_SET_DUMPABLE, 0);  // or the command could trace the threads that have no filter
  std::promise<int> listener;
  std::future<int> installed = listener.get_future();
  std::thread(torchrift::run_filtered, arguments + 1, std::ref(listener)).detach();
  torchrift::serve(installed.get());
}
