#include "agent/os/import_hook.h"

#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/arch/cpu.h"

namespace spanprof::agent {
namespace {

class LoadedLibrary {
 public:
  static std::optional<LoadedLibrary> Holding(const void* address) {
    struct Search {
      uintptr_t address;
      std::optional<LoadedLibrary> found;
    } search{.address = reinterpret_cast<uintptr_t>(address), .found = std::nullopt};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) {
          auto& search = *static_cast<Search*>(data);
          const LoadedLibrary library(*info);
          if (library.InSegment(PT_LOAD, search.address)) search.found = library;
          return search.found ? 1 : 0;
        },
        &search);
    return search.found;
  }

  [[nodiscard]] bool InSegment(uint32_t type, uintptr_t address) const {
    return std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
      return segment.p_type == type && address - (base_ + segment.p_vaddr) < segment.p_memsz;
    });
  }

  [[nodiscard]] std::span<const Elf64_Rela> Relocations(int64_t table_tag, int64_t size_tag) const {
    return {DynamicPointer<Elf64_Rela>(table_tag), DynamicValue(size_tag) / sizeof(Elf64_Rela)};
  }

  [[nodiscard]] std::string_view SymbolName(const Elf64_Rela& relocation) const {
    const Elf64_Sym& symbol = DynamicPointer<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
    return DynamicPointer<char>(DT_STRTAB) + symbol.st_name;
  }

  [[nodiscard]] uintptr_t base() const { return base_; }

 private:
  explicit LoadedLibrary(const dl_phdr_info& info)
      : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  [[nodiscard]] uintptr_t DynamicValue(int64_t tag) const {
    const auto segment = std::ranges::find(segments_, PT_DYNAMIC, &Elf64_Phdr::p_type);
    if (segment == segments_.end()) return 0;
    for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(base_ + segment->p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
  }

  // glibc relocates these pointers in place; musl leaves them relative.
  template <typename T>
  [[nodiscard]] const T* DynamicPointer(int64_t tag) const {
    const uintptr_t value = DynamicValue(tag);
    return reinterpret_cast<const T*>(value < base_ ? base_ + value : value);
  }

  uintptr_t base_;
  std::span<const Elf64_Phdr> segments_;
};

// Has the kernel add zero to the word, atomically.
bool IsReadOnly(uintptr_t word) {
  return syscall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0 &&
         errno == EFAULT;
}

bool PatchSlot(uintptr_t slot, void* replacement, std::atomic<void*>& previous) {
  // Another profiler may have made the page writable, and count on it staying so.
  const bool was_read_only = IsReadOnly(slot);
  const auto page_size = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t page = slot & ~(page_size - 1);
  if (mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) return false;
  const std::atomic_ref<void*> target(*reinterpret_cast<void**>(slot));
  previous.store(target.load());
  target.store(replacement);
  if (was_read_only) mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ);
  return true;
}

}  // namespace

bool HookImport(const void* address_in_library, std::string_view function, void* replacement,
                std::atomic<void*>& previous) {
  const std::optional<LoadedLibrary> library = LoadedLibrary::Holding(address_in_library);
  if (!library) return false;
  for (const auto table :
       {library->Relocations(DT_JMPREL, DT_PLTRELSZ), library->Relocations(DT_RELA, DT_RELASZ)}) {
    for (const Elf64_Rela& relocation : table) {
      if (arch::IsImportRelocation(ELF64_R_TYPE(relocation.r_info)) &&
          library->SymbolName(relocation) == function) {
        return PatchSlot(library->base() + relocation.r_offset, replacement, previous);
      }
    }
  }
  return false;
}

}  // namespace spanprof::agent
