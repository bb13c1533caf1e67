#include "agent/native/elf_symbols.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <tuple>
#include <utility>

namespace spanprof::agent {
namespace {

constexpr uint32_t kNoSymbol = UINT32_MAX;
constexpr uint64_t kBlockSize = 1024;
constexpr uint64_t kMaxSymbols = 4 << 20;
constexpr uint64_t kMaxFunctionSize = 16 << 20;
constexpr uint64_t kMaxNameSize = 4096;
constexpr uint64_t kMaxNotesSize = 4096;

// All zero unless the item is whole.
template <typename T>
T ItemAt(std::string_view bytes, size_t index) {
  T item{};
  if (index < bytes.size() / sizeof(T)) std::memcpy(&item, &bytes[index * sizeof(T)], sizeof(T));
  return item;
}

Elf64_Ehdr ReadHeader(const ElfBytes& elf) {
  const auto header = ItemAt<Elf64_Ehdr>(elf.Read(0, sizeof(Elf64_Ehdr)), 0);
  const bool valid =
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64;
  return valid ? header : Elf64_Ehdr{};
}

// Of aliases such as __libc_free, cfree and free, the one that people know.
bool IsPlainer(std::string_view name, std::string_view other) {
  const auto rank = [](std::string_view text) {
    return std::tuple(text.find_first_not_of('_'), text.size(), text);
  };
  return rank(name) < rank(other);
}

uint64_t SymbolBytes(const SymbolSections& sections) {
  return std::min(sections.symbols_size, kMaxSymbols * sizeof(Elf64_Sym));
}

// Until `visit(const Elf64_Sym&)` returns false.
template <typename Visit>
void ForEachSymbol(const ElfBytes& elf, const SymbolSections& sections, const Visit& visit) {
  constexpr uint64_t kBatch = 2048 * sizeof(Elf64_Sym);
  const uint64_t size = SymbolBytes(sections);
  for (uint64_t done = 0; done < size; done += kBatch) {
    const std::string batch =
        elf.Read(sections.symbols_offset + done, std::min(kBatch, size - done));
    for (size_t i = 0; i < batch.size() / sizeof(Elf64_Sym); ++i) {
      if (!visit(ItemAt<Elf64_Sym>(batch, i))) return;
    }
    if (batch.size() < kBatch) return;
  }
}

}  // namespace

std::string ElfBytes::Read(uint64_t offset, size_t size) const {
  if (fd_ < 0) return std::string(memory_.substr(std::min(offset, memory_.size()), size));
  std::string bytes(size, '\0');
  ssize_t got = 0;
  do {
    got = pread(fd_, bytes.data(), size, offset);
  } while (got < 0 && errno == EINTR);
  bytes.resize(std::max<ssize_t>(got, 0));
  return bytes;
}

std::string_view BuildIdInNotes(std::string_view notes) {
  const auto take = [&](size_t size) {
    const std::string_view part = notes.substr(0, size);
    notes.remove_prefix(std::min((size + 3) / 4 * 4, notes.size()));
    return part;
  };
  while (!notes.empty()) {
    const auto note = ItemAt<Elf64_Nhdr>(take(sizeof(Elf64_Nhdr)), 0);
    const std::string_view owner = take(note.n_namesz);
    const std::string_view value = take(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && owner == std::string_view("GNU\0", 4)) return value;
  }
  return {};
}

std::string ReadBuildId(const ElfBytes& elf) {
  const Elf64_Ehdr header = ReadHeader(elf);
  const std::string segments = elf.Read(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  for (size_t i = 0; i < segments.size() / sizeof(Elf64_Phdr); ++i) {
    const auto segment = ItemAt<Elf64_Phdr>(segments, i);
    if (segment.p_type != PT_NOTE) continue;
    const std::string notes = elf.Read(segment.p_offset, std::min(segment.p_filesz, kMaxNotesSize));
    if (const std::string_view id = BuildIdInNotes(notes); !id.empty()) return std::string(id);
  }
  return {};
}

SymbolSections FindSymbolSections(const ElfBytes& elf) {
  const Elf64_Ehdr header = ReadHeader(elf);
  const std::string sections = elf.Read(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  for (const uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
    for (size_t i = 0; i < sections.size() / sizeof(Elf64_Shdr); ++i) {
      const auto symbols = ItemAt<Elf64_Shdr>(sections, i);
      const auto names = ItemAt<Elf64_Shdr>(sections, symbols.sh_link);
      if (symbols.sh_type == type && names.sh_type == SHT_STRTAB) {
        return {symbols.sh_offset, symbols.sh_size, names.sh_offset, names.sh_size};
      }
    }
  }
  return {};
}

std::optional<uint64_t> FindVariable(const ElfBytes& elf, std::string_view name, uint64_t size) {
  const SymbolSections sections = FindSymbolSections(elf);
  const std::string wanted = std::string(name) + '\0';
  std::optional<uint64_t> address;
  ForEachSymbol(elf, sections, [&](const Elf64_Sym& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size == size &&
        elf.Read(sections.names_offset + symbol.st_name, wanted.size()) == wanted) {
      address = symbol.st_value;
    }
    return !address;
  });
  return address;
}

void ForEachVariable(const ElfBytes& elf, VariableVisitor visit) {
  constexpr uint64_t kMaxNamesSize = 16 << 20;
  const SymbolSections sections = FindSymbolSections(elf);
  const std::string names =
      elf.Read(sections.names_offset, std::min(sections.names_size, kMaxNamesSize));
  ForEachSymbol(elf, sections, [&](const Elf64_Sym& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
        symbol.st_name < names.size()) {
      const std::string_view name = std::string_view(names).substr(symbol.st_name, kMaxNameSize);
      visit(name.substr(0, name.find('\0')), symbol.st_value, symbol.st_size);
    }
    return true;
  });
}

SymbolIndex::SymbolIndex(const ElfBytes& elf, const SymbolSections& sections)
    : sections_(sections) {
  symbols_.reserve(SymbolBytes(sections) / sizeof(Elf64_Sym));
  ForEachSymbol(elf, sections, [&](const Elf64_Sym& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_value > UINT32_MAX || symbol.st_size > kMaxFunctionSize) {
      return true;
    }
    // Assembly code often gives no size. Such a symbol names its own address only.
    const auto covered = std::max<uint32_t>(symbol.st_size, 1);
    largest_size_ = std::max(largest_size_, covered);
    symbols_.push_back({static_cast<uint32_t>(symbol.st_value), covered, symbol.st_name, 0});
    return true;
  });
  buckets_.assign(std::bit_ceil(symbols_.size() / 4), kNoSymbol);
  for (uint32_t i = 0; i < symbols_.size(); ++i) {
    uint32_t& first = buckets_[(symbols_[i].start / kBlockSize) & (buckets_.size() - 1)];
    symbols_[i].next = std::exchange(first, i);
  }
}

std::string SymbolIndex::Find(const ElfBytes& elf, uint64_t address) const {
  const uint64_t lowest = (address - std::min<uint64_t>(address, largest_size_)) / kBlockSize;
  std::string best;
  uint32_t best_start = 0;
  for (uint64_t block = (address / kBlockSize) + 1; block-- > lowest && best.empty();) {
    for (uint32_t i = buckets_[block & (buckets_.size() - 1)]; i != kNoSymbol;
         i = symbols_[i].next) {
      const Symbol& symbol = symbols_[i];
      if (symbol.start / kBlockSize != block || address - symbol.start >= symbol.size ||
          symbol.start < best_start) {
        continue;
      }
      std::string name = NameOf(elf, symbol);
      if (!name.empty() && (symbol.start > best_start || IsPlainer(name, best))) {
        best = std::move(name);
        best_start = symbol.start;
      }
    }
  }
  return best;
}

std::string SymbolIndex::NameOf(const ElfBytes& elf, const Symbol& symbol) const {
  if (symbol.name >= sections_.names_size) return {};
  const std::string bytes = elf.Read(sections_.names_offset + symbol.name,
                                     std::min(kMaxNameSize, sections_.names_size - symbol.name));
  // After an @ comes the symbol's version.
  return bytes.substr(0, bytes.find_first_of(std::string_view("@\0", 2)));
}

}  // namespace spanprof::agent
