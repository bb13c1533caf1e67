#include "agent/os/socket_peer.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstring>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/file.h"
#include "common/unicode.h"

namespace spanprof::agent {
namespace {

// Each has the socket as its first argument.
constexpr auto kSocketCalls =
    std::to_array<int64_t>({SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg, SYS_write, SYS_writev,
                            SYS_sendto, SYS_sendmsg, SYS_sendfile, SYS_connect});

bool IsPoll(int64_t call) {
#ifdef SYS_poll  // AArch64 has only the newer call.
  if (call == SYS_poll) return true;
#endif
  return call == SYS_ppoll;
}

template <typename Address>
Address AddressAs(const sockaddr_storage& storage) {
  Address address;
  std::memcpy(&address, &storage, sizeof(address));
  return address;
}

std::string HostText(int family, const void* host) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family, host, text.data(), text.size());
  return text.data();
}

std::string UnixSocketName(const sockaddr_un& address, size_t size) {
  constexpr size_t kHeader = offsetof(sockaddr_un, sun_path);
  std::string path(address.sun_path, std::clamp(size, kHeader, sizeof(address)) - kHeader);
  if (path.empty()) return "";
  // A name that is no file begins with a null byte, for which tools show this.
  if (path[0] == '\0') path[0] = '@';
  path.resize(std::min(path.find('\0'), path.size()));
  return absl::StrCat("unix:", ToValidUtf8(path));
}

}  // namespace

// The call's number, its six arguments, and two registers; see proc_pid_syscall(5).
std::optional<AwaitedDescriptors> ParseSystemCall(std::string_view text) {
  const std::vector<std::string_view> fields = absl::StrSplit(text, ' ');
  int64_t call = 0;
  uint64_t first = 0;
  uint64_t second = 0;
  if (fields.size() != 9 || !absl::SimpleAtoi(fields[0], &call) ||
      !absl::SimpleHexAtoi(fields[1], &first) || !absl::SimpleHexAtoi(fields[2], &second)) {
    return std::nullopt;
  }
  if (IsPoll(call))
    return AwaitedDescriptors{.polled = first, .polled_count = static_cast<uint32_t>(second)};
  if (std::ranges::count(kSocketCalls, call) == 0 || first > INT_MAX) return std::nullopt;
  return AwaitedDescriptors{.descriptor = static_cast<int>(first)};
}

std::optional<AwaitedDescriptors> FindAwaitedDescriptors(pid_t tid) {
  return ParseSystemCall(ReadKernelFile(absl::StrCat("/proc/self/task/", tid, "/syscall")));
}

std::string FormatAddress(const sockaddr_storage& address, size_t size) {
  if (address.ss_family == AF_INET) {
    const auto four = AddressAs<sockaddr_in>(address);
    return absl::StrCat(HostText(AF_INET, &four.sin_addr), ":", ntohs(four.sin_port));
  }
  if (address.ss_family == AF_INET6) {
    const auto six = AddressAs<sockaddr_in6>(address);
    const std::string host = IN6_IS_ADDR_V4MAPPED(&six.sin6_addr)
                                 ? HostText(AF_INET, &six.sin6_addr.s6_addr[12])
                                 : absl::StrCat("[", HostText(AF_INET6, &six.sin6_addr), "]");
    return absl::StrCat(host, ":", ntohs(six.sin6_port));
  }
  return address.ss_family == AF_UNIX ? UnixSocketName(AddressAs<sockaddr_un>(address), size) : "";
}

std::string PeerOfSocket(int descriptor) {
  sockaddr_storage address{};
  socklen_t size = sizeof(address);
  if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0)
    return FormatAddress(address, size);
  if (errno != ENOTCONN) return "";
  // This answers also during the handshake, but refuses more room than the address takes.
  for (const size_t room : {sizeof(sockaddr_in6), sizeof(sockaddr_in)}) {
    size = room;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERNAME, &address, &size) == 0)
      return FormatAddress(address, size);
  }
  return "";
}

}  // namespace spanprof::agent
