#include "agent/hotspot/private_variables.h"

#include <dlfcn.h>
#include <fcntl.h>

#include "agent/native/elf_symbols.h"
#include "agent/native/loaded_image.h"
#include "common/file.h"

namespace spanprof::agent {

const std::atomic<int32_t>* FindPrivateInt(const VmStructs& structs, std::string_view name) {
  Dl_info library{};
  if (dladdr(structs.Symbol("gHotSpotVMStructs"), &library) == 0) return nullptr;
  for (const LoadedImage& image : ListLoadedImages()) {
    if (image.bias != reinterpret_cast<uintptr_t>(library.dli_fbase)) continue;
    const FileDescriptor file(open(image.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status;
    if (!file.valid() || fstat(file.get(), &status) != 0) return nullptr;
    // An update of the JDK may have replaced the file.
    const ElfBytes elf(file.get());
    if (!image.IsFrom(elf, StampOf(status))) return nullptr;
    if (const auto address = FindVariable(elf, name, sizeof(int32_t)))
      return reinterpret_cast<const std::atomic<int32_t>*>(image.bias + *address);
  }
  return nullptr;
}

}  // namespace spanprof::agent
