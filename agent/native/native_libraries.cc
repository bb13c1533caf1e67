#include "agent/native/native_libraries.h"

#include <fcntl.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "agent/native/elf_symbols.h"
#include "agent/native/function_name.h"
#include "agent/native/loaded_image.h"
#include "common/file.h"
#include "common/unicode.h"

namespace spanprof::agent {
namespace {

// Samples wait in buffers for a moment, so unloaded libraries are remembered.
constexpr size_t kMaxUnloaded = 64;
// Serial numbers are never reused: once they run out, new libraries stay unknown.
constexpr uint64_t kMaxSerial = UINT64_MAX >> arch::kCodeAddressBits;

std::string DebugFilePath(std::string_view build_id) {
  const std::string hex = absl::BytesToHexString(build_id);
  return absl::StrCat("/usr/lib/debug/.build-id/", hex.substr(0, 2), "/", hex.substr(2), ".debug");
}

MethodInfo NativeMethod(std::string library, std::string name) {
  return {
      .class_name = std::move(library), .name = std::move(name), .descriptor = "()L;", .lines = {}};
}

}  // namespace

// The symbols of a file, as long as it is the one that an image was loaded from. The file is opened
// for each name, which takes none of the application's descriptors and notices any replacement.
class SymbolFile {
 public:
  // Nothing if the file is missing or another; an empty name if no symbol covers the address.
  std::optional<std::string> Find(const std::string& path, const LoadedImage& image,
                                  uint64_t address) {
    // O_NONBLOCK: what is there by now may be a pipe.
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status;
    if (!file.valid() || fstat(file.get(), &status) != 0) return std::nullopt;
    const ElfBytes elf(file.get());
    if (const FileStamp stamp = StampOf(status); stamp != stamp_) {
      index_.reset();
      if (image.IsFrom(elf, stamp)) {
        index_.emplace(elf, FindSymbolSections(elf));
      }
      stamp_ = stamp;
    }
    if (!index_) return std::nullopt;
    return index_->Find(elf, address);
  }

 private:
  FileStamp stamp_{};
  std::optional<SymbolIndex> index_;
};

struct NativeLibraries::Library {
  explicit Library(LoadedImage loaded) : image(std::move(loaded)) {}

  std::string FindSymbol(uint64_t address) {
    std::optional<std::string> symbol = file.Find(image.path, image, address);
    // The vDSO has no file, and JNI libraries unpacked from a jar are often deleted once loaded.
    if (!symbol) symbol = FindExported(address);
    if (symbol->empty() && !image.build_id.empty()) {
      symbol = debug_file.Find(DebugFilePath(image.build_id), image, address);
    }
    return symbol.value_or("");
  }

  std::string FindExported(uint64_t address) {
    if (exported.bytes.empty()) {
      ExportedSymbols copy = CopyExportedSymbols(image);
      exported_index.emplace(ElfBytes(copy.bytes), copy.sections);
      exported = std::move(copy);
    }
    return exported_index->Find(ElfBytes(exported.bytes), address);
  }

  LoadedImage image;
  SymbolFile file;
  SymbolFile debug_file;
  ExportedSymbols exported;
  std::optional<SymbolIndex> exported_index;
};

NativeLibraries::NativeLibraries() = default;
NativeLibraries::~NativeLibraries() = default;

void NativeLibraries::Refresh() {
  const std::lock_guard lock(mutex_);
  // Counted first, so that a change during the listing is seen next time.
  const uint64_t changes = CountLoaderChanges();
  if (changes == loader_changes_) return;

  std::vector<LibraryCode> loaded;
  for (LoadedImage& image : ListLoadedImages()) {
    const auto unplaced = [&] { return libraries_.begin() + std::ssize(loaded); };
    auto library = std::find_if(unplaced(), libraries_.end(),
                                [&](const auto& known) { return known->image.SameAs(image); });
    if (library == libraries_.end()) {
      if (last_serial_ == kMaxSerial) continue;
      image.code.serial = ++last_serial_;
      library = libraries_.insert(library, std::make_unique<Library>(std::move(image)));
    }
    std::rotate(unplaced(), library, library + 1);
    loaded.push_back((*unplaced())->image.code);
  }
  libraries_.resize(std::min(libraries_.size(), loaded.size() + kMaxUnloaded));
  unwinder_.SetLibraries(loaded);
  loader_changes_ = changes;
}

MethodInfo NativeLibraries::Describe(uintptr_t function) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(libraries_, LibraryCode::SerialOf(function),
                                       [](const auto& known) { return known->image.code.serial; });
  if (found == libraries_.end()) return NativeMethod("", "unknown");
  Library& library = **found;
  const uint64_t address = LibraryCode::AddressOf(function) - library.image.bias;
  const std::string file_name = ToValidUtf8(library.image.file_name);
  const std::string name = FunctionName(library.FindSymbol(address));
  return NativeMethod(file_name,
                      name.empty() ? absl::StrCat(file_name, "+0x", absl::Hex(address)) : name);
}

}  // namespace spanprof::agent
