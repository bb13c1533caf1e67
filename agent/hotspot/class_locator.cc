#include "agent/hotspot/class_locator.h"

#include <utility>

#include "agent/hotspot/code_location.h"
#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {
namespace {

// A subclass, which is the application's, may have a field of the same name.
jclass EldestBelowObject(JNIEnv* env, jclass type) {
  jclass parent = env->GetSuperclass(type);
  while (jclass grandparent = parent == nullptr ? nullptr : env->GetSuperclass(parent))
    type = std::exchange(parent, grandparent);
  return type;
}

// JNI would throw for a field that is not there, and making the exception runs Java code.
jfieldID FindDeclaredField(jvmtiEnv* jvmti, jclass type, std::string_view name,
                           std::string_view signature, bool is_static) {
  constexpr jint kStatic = 8;
  JvmtiBuffer<jfieldID> fields(jvmti);
  jint count = 0;
  if (jvmti->GetClassFields(type, &count, fields.out()) != JVMTI_ERROR_NONE) return nullptr;
  for (jfieldID field : fields.first(count)) {
    JvmtiBuffer<char> own_name(jvmti);
    JvmtiBuffer<char> own_signature(jvmti);
    jint modifiers = 0;
    jvmti->GetFieldName(type, field, own_name.out(), own_signature.out(), nullptr);
    jvmti->GetFieldModifiers(type, field, &modifiers);
    if (own_name.text() == name && own_signature.text() == signature &&
        ((modifiers & kStatic) != 0) == is_static) {
      return field;
    }
  }
  return nullptr;
}

}  // namespace

ClassLocator::ClassLocator(jvmtiEnv* jvmti, JNIEnv* env, const VmStructs& structs)
    : jvmti_(jvmti),
      env_(env),
      get_domain_(
          reinterpret_cast<decltype(get_domain_)>(structs.Symbol("JVM_GetProtectionDomain"))) {}

std::string ClassLocator::Locate(jclass type) {
  const LocalFrame frame(env_);
  jobject loader = nullptr;
  if (jvmti_->GetClassLoader(type, &loader) != JVMTI_ERROR_NONE) return "";
  if (loader == nullptr) return "bootstrap";
  jobject domain = get_domain_ != nullptr ? get_domain_(env_, type) : Read(type, domain_);
  if (ClearException(env_)) return "";
  jobject url = Read(Read(domain, source_), url_);
  if (url == nullptr) return "";
  return PublicLocation(ReadText(url, protocol_), ReadText(url, host_), ReadText(url, path_));
}

jclass ClassLocator::MainClassOf(jclass launcher) {
  jfieldID field = FindDeclaredField(jvmti_, launcher, "appClass", "Ljava/lang/Class;", true);
  return field == nullptr ? nullptr
                          : static_cast<jclass>(env_->GetStaticObjectField(launcher, field));
}

jobject ClassLocator::Read(jobject object, Field& field) {
  if (object == nullptr) return nullptr;
  if (!std::exchange(field.sought, true)) {
    const LocalFrame frame(env_);
    field.id = FindDeclaredField(jvmti_, EldestBelowObject(env_, env_->GetObjectClass(object)),
                                 field.name, field.signature, false);
  }
  return field.id == nullptr ? nullptr : env_->GetObjectField(object, field.id);
}

std::string ClassLocator::ReadText(jobject object, Field& field) {
  // Longer than any path. A URL can also hold a whole script.
  constexpr jsize kLongest = 4096;
  auto* text = static_cast<jstring>(Read(object, field));
  if (text == nullptr) return "";
  const jsize length = env_->GetStringLength(text);
  if (length > kLongest) return "...";
  std::u16string units(length, u'\0');
  env_->GetStringRegion(text, 0, length, reinterpret_cast<jchar*>(units.data()));
  return Utf16ToUtf8(units);
}

}  // namespace spanprof::agent
