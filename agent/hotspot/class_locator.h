#pragma once

#include <jvmti.h>

#include <string>

#include "agent/hotspot/vm_structs.h"

namespace spanprof::agent {

// Tells where a class was loaded from. It only reads fields, so it runs no Java code and loads no
// class, and it keeps no reference. Belongs to the thread that owns `env`.
class ClassLocator {
 public:
  ClassLocator(jvmtiEnv* jvmti, JNIEnv* env, const VmStructs& structs);

  // A PublicLocation(), "bootstrap" for the classes of that loader, or empty if the class's loader
  // gave no URL.
  std::string Locate(jclass type);

  // A local reference to what the `java` command started, or null. `launcher` is the class
  // sun.launcher.LauncherHelper.
  jclass MainClassOf(jclass launcher);

 private:
  // Of one of the JDK's direct subclasses of Object. The id is found on first use.
  struct Field {
    const char* name;
    const char* signature;
    jfieldID id = nullptr;
    bool sought = false;
  };

  jobject Read(jobject object, Field& field);
  std::string ReadText(jobject object, Field& field);

  jvmtiEnv* jvmti_;
  JNIEnv* env_;
  // Until JDK 24 the JVM hides a class's protection domain, and has this to read it.
  jobject (*get_domain_)(JNIEnv*, jclass);
  Field domain_{.name = "protectionDomain", .signature = "Ljava/security/ProtectionDomain;"};
  Field source_{.name = "codesource", .signature = "Ljava/security/CodeSource;"};
  Field url_{.name = "location", .signature = "Ljava/net/URL;"};
  Field protocol_{.name = "protocol", .signature = "Ljava/lang/String;"};
  Field host_{.name = "host", .signature = "Ljava/lang/String;"};
  Field path_{.name = "path", .signature = "Ljava/lang/String;"};
};

}  // namespace spanprof::agent
