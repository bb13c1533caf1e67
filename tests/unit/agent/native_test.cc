#include <dlfcn.h>
#include <execinfo.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <zlib.h>

#include <algorithm>
#include <string>
#include <vector>

#include "agent/arch/context.h"
#include "agent/arch/guarded_load.h"
#include "agent/native/function_name.h"
#include "agent/native/native_libraries.h"
#include "tests/unit/catch.h"

namespace spanprof::agent::native_test {

// Sanitizers do not see these loads.
struct OwnMemory {
  template <typename T>
  [[nodiscard]] T Read(uintptr_t address) const {
    return arch::GuardedLoad<T>(address);
  }
};

struct OwnStack {
  [[gnu::noinline]] void Capture() {
    ucontext_t context;
    getcontext(&context);
    const arch::Registers registers = arch::RegistersOf(context);
    FramePosition frame{registers.pc, registers.sp, registers.fp, true};
    functions.clear();
    return_pcs.clear();
    while (true) {
      const NativeStep step = libraries.unwinder().Step(OwnMemory(), frame);
      functions.push_back(step.function);
      end = step.result;
      if (end != NativeStep::Result::kCaller) break;
      return_pcs.push_back(reinterpret_cast<void*>(frame.pc));
    }
    by_libc.resize(256);
    by_libc.resize(backtrace(by_libc.data(), static_cast<int>(by_libc.size())));
  }

  std::string Name(size_t index) { return libraries.Describe(functions.at(index)).name; }

  NativeLibraries libraries;
  std::vector<uintptr_t> functions;
  std::vector<void*> return_pcs;
  std::vector<void*> by_libc;
  NativeStep::Result end{};
};

template <typename T>
[[gnu::noinline]] T Realigned(OwnStack& stack, T size) {
  alignas(128) volatile char aligned[128] = {};
  static_cast<volatile char*>(__builtin_alloca(size))[0] = 1;
  stack.Capture();
  return aligned[0];
}

[[gnu::noinline]] int Outermost(OwnStack& stack) { return Realigned(stack, 100) + 1; }

TEST_CASE("native frames are unwound to the root as libc does it, and named") {
  OwnStack stack;
  stack.libraries.Refresh();
  // The second time, the rules come from the cache.
  for (int pass = 0; pass < 2; ++pass) {
    Outermost(stack);
    CHECK(stack.end == NativeStep::Result::kRoot);
    CHECK(stack.Name(0) == "spanprof::agent::native_test::OwnStack::Capture");
    CHECK(stack.Name(1) == "spanprof::agent::native_test::Realigned<int>");
    CHECK(stack.Name(2) == "spanprof::agent::native_test::Outermost");
    CHECK(stack.Name(stack.functions.size() - 1) == "_start");
    REQUIRE(stack.by_libc.size() > stack.return_pcs.size());
    CHECK(std::equal(stack.return_pcs.rbegin(), stack.return_pcs.rend(), stack.by_libc.rbegin()));
  }
}

TEST_CASE("a library that is loaded later is unwound, and named even once it is unloaded") {
  OwnStack stack;
  stack.libraries.Refresh();
  REQUIRE(dlopen("libz.so.1", RTLD_NOW | RTLD_NOLOAD) == nullptr);
  void* library = dlopen("libz.so.1", RTLD_NOW);
  REQUIRE(library != nullptr);
  const auto capture_inside = [&] {
    z_stream stream{};
    stream.opaque = &stack;
    stream.zalloc = [](void* opaque, uInt, uInt) -> void* {
      static_cast<OwnStack*>(opaque)->Capture();
      return nullptr;
    };
    const auto init = reinterpret_cast<decltype(&inflateInit2_)>(dlsym(library, "inflateInit2_"));
    REQUIRE(init(&stream, 15, ZLIB_VERSION, sizeof(stream)) == Z_MEM_ERROR);
  };
  capture_inside();
  CHECK(stack.end == NativeStep::Result::kUnknown);
  const size_t index = stack.functions.size() - 1;
  CHECK(stack.Name(index) == "unknown");

  stack.libraries.Refresh();
  capture_inside();
  CHECK(stack.end == NativeStep::Result::kRoot);
  dlclose(library);
  stack.libraries.Refresh();
  CHECK_FALSE(stack.libraries.unwinder().Knows(LibraryCode::AddressOf(stack.functions.at(index))));
  CHECK(stack.Name(index) == "inflateInit2_");
  CHECK(stack.libraries.Describe(stack.functions.at(index)).class_name == "libz.so.1");
}

TEST_CASE("the vDSO is unwound and named, though it has no file") {
  if (getauxval(AT_SYSINFO_EHDR) == 0) {
    WARN("this kernel maps no vDSO");
    return;
  }
  void* vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
  REQUIRE(vdso != nullptr);
  NativeLibraries libraries;
  libraries.Refresh();
  const uintptr_t return_pc = 0x1234;
  FramePosition frame{reinterpret_cast<uintptr_t>(dlsym(vdso, "__vdso_clock_gettime")),
                      reinterpret_cast<uintptr_t>(&return_pc), 0, false};
  const NativeStep step = libraries.unwinder().Step(OwnMemory(), frame);
  CHECK(step.result == NativeStep::Result::kCaller);
  CHECK(frame.pc == return_pc);
  CHECK(libraries.Describe(step.function).name == "clock_gettime");
  dlclose(vdso);
}

TEST_CASE("function names are demangled, without signature or clone suffix") {
  CHECK(FunctionName("f") == "f");
  CHECK(FunctionName("_Znot mangled") == "_Znot mangled");
  CHECK(FunctionName("runtime.main") == "runtime.main");
  CHECK(FunctionName("inflate.part.0.cold") == "inflate");
  CHECK(FunctionName("_ZNK4Heap4sizeEv.isra.0") == "Heap::size");
  CHECK(FunctionName("_Z3maxIiET_S0_S0_") == "max<int>");
  CHECK(FunctionName("_ZN12_GLOBAL__N_13runIiEEvPFvT_E") == "(anonymous namespace)::run<int>");
  CHECK(FunctionName("_ZN4TaskclEi") == "Task::operator()");
  CHECK(FunctionName("_ZN4IterptEv") == "Iter::operator->");
  CHECK(FunctionName("_ZlsIiEvR3OutT_") == "operator<< <int>");
  CHECK(FunctionName("_Z4nameB5cxx11v") == "name");
  CHECK(FunctionName("bad\xff") == "bad\xef\xbf\xbd");
}

}  // namespace spanprof::agent::native_test
