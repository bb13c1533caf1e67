#include "agent/hotspot/java_methods.h"

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {

void CreateMethodIds(jvmtiEnv* jvmti, jclass type) {
  JvmtiBuffer<jmethodID> methods(jvmti);
  jint count = 0;
  jvmti->GetClassMethods(type, &count, methods.out());
}

std::string ClassName(jvmtiEnv* jvmti, jclass type) {
  JvmtiBuffer<char> signature(jvmti);
  jvmti->GetClassSignature(type, signature.out(), nullptr);
  const std::string text = signature.text();
  // An array keeps its signature.
  return text.starts_with('L') ? text.substr(1, text.size() - 2) : text;
}

MethodInfo DescribeJavaMethod(jvmtiEnv* jvmti, JNIEnv* env, jmethodID method) {
  const LocalFrame frame(env);
  jclass type = nullptr;
  JvmtiBuffer<char> name(jvmti);
  JvmtiBuffer<char> descriptor(jvmti);
  // The class comes first: a reference to it keeps the method from being unloaded.
  if (method == nullptr || jvmti->GetMethodDeclaringClass(method, &type) != JVMTI_ERROR_NONE ||
      jvmti->GetMethodName(method, name.out(), descriptor.out(), nullptr) != JVMTI_ERROR_NONE) {
    return MethodInfo::Unknown();
  }
  MethodInfo info = MethodInfo::Named(name.text());
  info.class_name = ClassName(jvmti, type);
  info.descriptor = descriptor.text();
  jvmti->GetMethodModifiers(method, &info.modifiers);

  JvmtiBuffer<jvmtiLineNumberEntry> lines(jvmti);
  if (jint count = 0; jvmti->GetLineNumberTable(method, &count, lines.out()) == JVMTI_ERROR_NONE) {
    for (const jvmtiLineNumberEntry& entry : lines.first(count)) {
      info.lines.push_back(
          {.first_bci = static_cast<int32_t>(entry.start_location), .line = entry.line_number});
    }
  }
  return info;
}

}  // namespace spanprof::agent
