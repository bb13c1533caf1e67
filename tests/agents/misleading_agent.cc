// Makes a JVM one that the walker does not know, by spoiling its description of one field.
// "Type::field" shifts the field's offset, and "-Type::field" hides the field.
#include <dlfcn.h>
#include <jvmti.h>

#include <cstdint>
#include <string>
#include <string_view>

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* /*vm*/, char* options, void* /*reserved*/) {
  const auto word = [](const std::string& name) {
    return *static_cast<uintptr_t*>(dlsym(RTLD_DEFAULT, ("gHotSpotVMStruct" + name).c_str()));
  };
  std::string_view wanted = options;
  const bool hides = wanted.starts_with('-');
  wanted.remove_prefix(hides ? 1 : 0);
  for (uintptr_t entry = word("s");; entry += word("EntryArrayStride")) {
    const char* type = *reinterpret_cast<const char**>(entry + word("EntryTypeNameOffset"));
    const char*& field = *reinterpret_cast<const char**>(entry + word("EntryFieldNameOffset"));
    if (type == nullptr) return JNI_ERR;
    if (std::string(type) + "::" + field != wanted) continue;
    if (hides) {
      field = "_hidden";
    } else {
      *reinterpret_cast<uint64_t*>(entry + word("EntryOffsetOffset")) += 4;
    }
    return JNI_OK;
  }
}
