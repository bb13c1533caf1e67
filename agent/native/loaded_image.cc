#include "agent/native/loaded_image.h"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <span>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/file.h"

namespace spanprof::agent {
namespace {

// Visits images until `visit` returns true. The loader's lock keeps them mapped meanwhile.
template <typename Visit>
void VisitImages(Visit visit) {
  struct Call {
    Visit& visit;
    std::exception_ptr error;
  } call{visit, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        auto& call = *static_cast<Call*>(data);
        try {
          return call.visit(*info) ? 1 : 0;
        } catch (...) {  // unwinding through the loader could leave it locked
          call.error = std::current_exception();
          return 1;
        }
      },
      &call);
  if (call.error) std::rethrow_exception(call.error);
}

std::span<const Elf64_Phdr> Segments(const dl_phdr_info& info) {
  return {info.dlpi_phdr, info.dlpi_phnum};
}

// The readable bytes from `address` to the end of its segment.
std::string_view MemoryFrom(const dl_phdr_info& info, uintptr_t address) {
  for (const Elf64_Phdr& segment : Segments(info)) {
    const uintptr_t offset = address - info.dlpi_addr - segment.p_vaddr;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_R) != 0 && offset < segment.p_filesz) {
      return {reinterpret_cast<const char*>(address), segment.p_filesz - offset};
    }
  }
  return {};
}

LoadedImage Inspect(const dl_phdr_info& info) {
  LoadedImage image;
  image.bias = info.dlpi_addr;
  image.loader_name = info.dlpi_name == nullptr ? "" : info.dlpi_name;
  LibraryCode& code = image.code;
  // The mark is the best there is of: the build id, the end of the unwind index, any constant.
  std::string_view build_id;
  std::string_view index;
  std::string_view constants;
  for (const Elf64_Phdr& segment : Segments(info)) {
    const uintptr_t start = info.dlpi_addr + segment.p_vaddr;
    const std::string_view bytes = MemoryFrom(info, start).substr(0, segment.p_filesz);
    if (segment.p_type == PT_NOTE && build_id.empty()) build_id = BuildIdInNotes(bytes);
    if (segment.p_type == PT_GNU_EH_FRAME) index = bytes;
    if (segment.p_type != PT_LOAD) continue;
    if ((segment.p_flags & PF_W) == 0 && constants.empty()) constants = bytes;
    if ((segment.p_flags & PF_X) == 0) continue;
    if (code.end == 0) code.begin = start;
    code.end = start + segment.p_memsz;
  }
  image.build_id = build_id;
  code.eh_frame_hdr = reinterpret_cast<uintptr_t>(index.data());
  for (const std::string_view bytes : {constants, index, build_id}) {
    if (bytes.size() < sizeof(code.mark)) continue;
    const char* last_word = &bytes[bytes.size() - sizeof(code.mark)];
    code.mark_address = reinterpret_cast<uintptr_t>(last_word);
    std::memcpy(&code.mark, last_word, sizeof(code.mark));
  }
  return image;
}

// The file that /proc/self/maps shows at `address`.
std::string_view MappedPath(std::string_view maps, uintptr_t address) {
  for (const std::string_view line : absl::StrSplit(maps, '\n')) {
    const std::pair<std::string_view, std::string_view> range =
        absl::StrSplit(line.substr(0, line.find(' ')), '-');
    uintptr_t begin = 0;
    uintptr_t end = 0;
    if (absl::SimpleHexAtoi(range.first, &begin) && absl::SimpleHexAtoi(range.second, &end) &&
        begin <= address && address < end) {
      return line.substr(std::min(line.find('/'), line.size()));
    }
  }
  return {};
}

// Fills in the file. The loader's name for it will do if it is absolute and can be checked later.
void LocateFile(LoadedImage& image, std::string& maps) {
  constexpr std::string_view kDeleted = " (deleted)";
  image.path = image.loader_name;
  if (!image.path.starts_with('/') || image.build_id.empty()) {
    if (maps.empty()) maps = ReadKernelFile("/proc/self/maps");
    image.path = MappedPath(maps, image.code.begin);
  }
  if (image.path.ends_with(kDeleted)) {
    image.path.resize(image.path.size() - kDeleted.size());
  } else if (struct stat file; image.build_id.empty() && stat(image.path.c_str(), &file) == 0) {
    image.stamp = StampOf(file);
  }
  const std::string& name = image.loader_name.empty() ? image.path : image.loader_name;
  image.file_name = name.substr(name.rfind('/') + 1);
}

uint32_t WordAt(std::string_view table, uint64_t index, uint32_t beyond_end = 0) {
  uint32_t word = beyond_end;
  if (index < table.size() / 4) std::memcpy(&word, &table[index * 4], 4);
  return word;
}

// The loader is not told how many symbols there are, but the last hash chain ends at the last.
uint64_t CountByGnuHash(std::string_view table) {
  const uint64_t first_hashed = WordAt(table, 1);
  const uint64_t buckets = 4 + (uint64_t{WordAt(table, 2)} * 2);
  const uint64_t chains = std::min(buckets + WordAt(table, 0), table.size() / 4);
  uint64_t last = 0;
  for (uint64_t i = buckets; i < chains; ++i) last = std::max<uint64_t>(last, WordAt(table, i));
  if (last == 0 || last < first_hashed) return 0;
  while (WordAt(table, chains + last - first_hashed, 1) % 2 == 0) ++last;
  return last + 1;
}

ExportedSymbols CopyExports(const dl_phdr_info& info) {
  const auto dynamic = std::ranges::find(Segments(info), PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == Segments(info).end()) return {};
  std::string_view symbols;
  std::string_view names;
  uint64_t count = 0;
  uint64_t names_size = 0;
  for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(info.dlpi_addr + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    // glibc relocates these pointers in place, except in the vDSO; musl never does.
    const uintptr_t value = entry->d_un.d_val;
    std::string_view table = MemoryFrom(info, value);
    if (table.empty()) table = MemoryFrom(info, info.dlpi_addr + value);
    if (entry->d_tag == DT_SYMTAB) symbols = table;
    if (entry->d_tag == DT_STRTAB) names = table;
    if (entry->d_tag == DT_STRSZ) names_size = value;
    if (entry->d_tag == DT_HASH) count = WordAt(table, 1);
    if (entry->d_tag == DT_GNU_HASH) count = CountByGnuHash(table);
  }
  symbols = symbols.substr(0, count * sizeof(Elf64_Sym));
  names = names.substr(0, names_size);
  return {.bytes = std::string(symbols).append(names),
          .sections = {0, symbols.size(), symbols.size(), names.size()}};
}

}  // namespace

uint64_t CountLoaderChanges() {
  uint64_t changes = 0;
  VisitImages([&](const dl_phdr_info& info) {
    changes = info.dlpi_adds + info.dlpi_subs;
    return true;
  });
  return changes;
}

std::vector<LoadedImage> ListLoadedImages() {
  std::vector<LoadedImage> images;
  VisitImages([&](const dl_phdr_info& info) {
    LoadedImage image = Inspect(info);
    if (image.code.end != 0 && image.code.mark_address != 0) images.push_back(std::move(image));
    return false;
  });
  std::string maps;
  for (LoadedImage& image : images) LocateFile(image, maps);
  std::ranges::sort(images, {}, [](const LoadedImage& image) { return image.code.begin; });
  return images;
}

ExportedSymbols CopyExportedSymbols(const LoadedImage& image) {
  ExportedSymbols exported;
  VisitImages([&](const dl_phdr_info& info) {
    if (info.dlpi_addr != image.bias || !Inspect(info).MappedLike(image)) return false;
    exported = CopyExports(info);
    return true;
  });
  return exported;
}

}  // namespace spanprof::agent
