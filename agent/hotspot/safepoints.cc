#include "agent/hotspot/safepoints.h"

#include <dlfcn.h>
#include <fcntl.h>

#include "agent/native/elf_symbols.h"
#include "agent/native/loaded_image.h"
#include "common/file.h"

namespace spanprof {

Safepoints::Safepoints(const VmStructs& structs) {
  Dl_info library{};
  if (dladdr(structs.Symbol("gHotSpotVMStructs"), &library) == 0) return;
  for (const LoadedImage& image : ListLoadedImages()) {
    if (image.bias != reinterpret_cast<uintptr_t>(library.dli_fbase)) continue;
    const FileDescriptor file(open(image.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status;
    if (!file.valid() || fstat(file.get(), &status) != 0) return;
    // An update of the JDK may have replaced the file.
    const ElfBytes elf(file.get());
    if (image.build_id.empty() ? StampOf(status) != image.stamp
                               : ReadBuildId(elf) != image.build_id)
      return;
    if (const auto address = FindVariable(elf, "_ZN20SafepointSynchronize6_stateE", 4))
      state_ = reinterpret_cast<const std::atomic<int32_t>*>(image.bias + *address);
  }
}

}  // namespace spanprof
