#include "agent/signal/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "agent/os/mapped_array.h"
#include "agent/sampling/fault_guard.h"
#include "common/file.h"
#include "common/newer_linux.h"
#include "tests/unit/agent/signal_action.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

// A page of 0x11, a forbidden one, and one beyond the end of a file.
struct FaultyPages {
  static constexpr size_t kPage = 4096;

  FaultyPages() {
    std::memset(bytes.data(), 0x11, kPage);
    REQUIRE(mprotect(&bytes[kPage], kPage, PROT_NONE) == 0);
    const FileDescriptor empty(CreateMemoryFile("empty"));
    REQUIRE(mmap(&bytes[2 * kPage], kPage, PROT_READ, MAP_SHARED | MAP_FIXED, empty.get(), 0) !=
            MAP_FAILED);
  }

  template <typename Memory>
  void CheckReads(const Memory& memory) const {
    const auto start = reinterpret_cast<uintptr_t>(bytes.data());
    CHECK(memory.template Read<uint64_t>(start + 1) == 0x1111'1111'1111'1111);
    CHECK(memory.template Read<uint8_t>(start + kPage - 1) == 0x11);
    CHECK(memory.template Read<uint16_t>(start + kPage - 1) == 0);
    for (const uintptr_t address : {start + kPage, start + (2 * kPage), uintptr_t{0}, kPage,
                                    uintptr_t{1} << 62, UINTPTR_MAX - 2}) {
      CAPTURE(address);
      CHECK(memory.template Read<uint8_t>(address) == 0);
      CHECK(memory.template Read<uint32_t>(address) == 0);
      CHECK(memory.template Read<uint64_t>(address) == 0);
    }
  }

  MappedArray<char> bytes{3 * kPage};
};

TEST_CASE("probed memory reads 0 where a load would fault") {
  FaultyPages().CheckReads(ProbedMemory());
}

std::atomic<int> foreign_faults;
std::atomic<int> foreign_fault_code;
std::atomic<void*> foreign_fault_address;

// As a JVM does, it mends the cause and lets the instruction run again.
void HandleForeignFault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  ++foreign_faults;
  foreign_fault_code = info->si_code;
  if (info->si_code <= 0) return;
  foreign_fault_address = info->si_addr;
  if (mprotect(info->si_addr, 1, PROT_READ) != 0) _exit(1);
}

// One test, since the guard is installed once in a process.
TEST_CASE("the fault guard contains guarded loads, and passes on every other fault") {
  const FaultyPages pages;
  const ScopedSignalAction segv(SIGSEGV, HandleForeignFault);
  const ScopedSignalAction bus(SIGBUS, HandleForeignFault);
  CHECK_FALSE(IsFaultGuardInFront());
  InstallFaultGuard();
  REQUIRE(IsFaultGuardInFront());

  pages.CheckReads(GuardedMemory());
  CHECK(foreign_faults == 0);

  char* forbidden = &pages.bytes[FaultyPages::kPage];
  const char value = *static_cast<volatile char*>(forbidden);
  CHECK(value == 0);
  CHECK(foreign_faults == 1);
  CHECK(foreign_fault_code == SEGV_ACCERR);
  CHECK(foreign_fault_address == static_cast<void*>(forbidden));

  raise(SIGBUS);
  CHECK(foreign_faults == 2);
  CHECK(foreign_fault_code == SI_TKILL);

  const ScopedSignalAction later_library(SIGSEGV, HandleForeignFault);
  CHECK_FALSE(IsFaultGuardInFront());
}

}  // namespace
}  // namespace spanprof::agent
