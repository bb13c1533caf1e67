#pragma once

#include <jvmti.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanprof::agent {

// The members that a class declares, read without initializing it as a JNI look-up would.
class ClassShape {
 public:
  struct Method {
    std::string name;
    std::string signature;
    bool native;
  };

  ClassShape(jvmtiEnv* jvmti, jclass type);

  [[nodiscard]] bool HasField(std::string_view name) const;
  [[nodiscard]] bool HasMethod(std::string_view name) const;
  [[nodiscard]] bool HasNative(std::string_view name) const;
  [[nodiscard]] std::span<const Method> methods() const { return methods_; }

 private:
  std::vector<std::string> fields_;
  std::vector<Method> methods_;
};

// Binds the class's natives, in the order of `known`; an older class lacks some of those. If it has
// any other, none is bound, since a call of that one would throw.
bool BindDeclared(JNIEnv* env, jclass type, const ClassShape& shape,
                  std::span<const JNINativeMethod> known);

}  // namespace spanprof::agent
