// The program and its libraries, as the dynamic loader has them.
#pragma once

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "agent/native/elf_symbols.h"
#include "agent/signal/native/library_table.h"

namespace spanprof::agent {

// Differs once a file has been replaced or written to. All zero stands for no file.
using FileStamp = std::array<int64_t, 5>;

inline FileStamp StampOf(const struct stat& file) {
  return {static_cast<int64_t>(file.st_dev), static_cast<int64_t>(file.st_ino), file.st_size,
          file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

struct LoadedImage {
  // Whether the two have the same code at the same addresses.
  [[nodiscard]] bool SameAs(const LoadedImage& other) const {
    return MappedLike(other) && stamp == other.stamp;
  }
  [[nodiscard]] bool MappedLike(const LoadedImage& other) const {
    return bias == other.bias && code.mark == other.code.mark && build_id == other.build_id &&
           loader_name == other.loader_name;
  }
  // Whether this file is still the one that it was loaded from.
  [[nodiscard]] bool IsFrom(const ElfBytes& file, const FileStamp& file_stamp) const {
    return build_id.empty() ? file_stamp == stamp : ReadBuildId(file) == build_id;
  }

  LibraryCode code;    // without a serial number
  uintptr_t bias = 0;  // an address in memory, less the same in the file
  std::string loader_name;
  std::string build_id;
  std::string file_name;
  std::string path;   // empty if there is no file
  FileStamp stamp{};  // of the mapped file, only where there is no build id
};

// Grows with every library that is loaded or unloaded.
uint64_t CountLoaderChanges();

// In order of address.
std::vector<LoadedImage> ListLoadedImages();

// The exported symbols of an image, from memory. Empty if it has been unloaded.
struct ExportedSymbols {
  std::string bytes;
  SymbolSections sections;
};
ExportedSymbols CopyExportedSymbols(const LoadedImage& image);

}  // namespace spanprof::agent
