#include "agent/jni/class_shape.h"

#include <algorithm>
#include <iterator>

#include "agent/hotspot/jvmti_util.h"
#include "agent/jni/binding.h"

namespace spanprof::agent {

ClassShape::ClassShape(jvmtiEnv* jvmti, jclass type) {
  JvmtiBuffer<jfieldID> fields(jvmti);
  jint field_count = 0;
  jvmti->GetClassFields(type, &field_count, fields.out());
  for (jfieldID field : fields.first(field_count)) {
    JvmtiBuffer<char> name(jvmti);
    jvmti->GetFieldName(type, field, name.out(), nullptr, nullptr);
    fields_.push_back(name.text());
  }
  JvmtiBuffer<jmethodID> methods(jvmti);
  jint method_count = 0;
  jvmti->GetClassMethods(type, &method_count, methods.out());
  for (jmethodID method : methods.first(method_count)) {
    JvmtiBuffer<char> name(jvmti);
    JvmtiBuffer<char> signature(jvmti);
    jboolean native = JNI_FALSE;
    jvmti->GetMethodName(method, name.out(), signature.out(), nullptr);
    jvmti->IsMethodNative(method, &native);
    methods_.push_back({.name = name.text(), .signature = signature.text(), .native = native != 0});
  }
}

bool ClassShape::HasField(std::string_view name) const {
  return std::ranges::count(fields_, name) != 0;
}

bool ClassShape::HasMethod(std::string_view name) const {
  return std::ranges::count(methods_, name, &Method::name) != 0;
}

bool ClassShape::HasNative(std::string_view name) const {
  return std::ranges::any_of(
      methods_, [&](const Method& method) { return method.native && method.name == name; });
}

bool BindDeclared(JNIEnv* env, jclass type, const ClassShape& shape,
                  std::span<const JNINativeMethod> known) {
  std::vector<JNINativeMethod> declared;
  std::ranges::copy_if(known, std::back_inserter(declared), [&](const JNINativeMethod& wanted) {
    return std::ranges::any_of(shape.methods(), [&](const ClassShape::Method& method) {
      return method.native && method.name == wanted.name && method.signature == wanted.signature;
    });
  });
  const auto natives = std::ranges::count(shape.methods(), true, &ClassShape::Method::native);
  return natives == std::ssize(declared) && Bind(env, type, declared);
}

}  // namespace spanprof::agent
