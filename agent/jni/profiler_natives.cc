#include "agent/jni/profiler_natives.h"

#include <array>
#include <atomic>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "agent/base/exceptions.h"
#include "agent/jni/binding.h"
#include "agent/options/options.h"
#include "common/file.h"
#include "common/newer_linux.h"
#include "common/status_macros.h"
#include "common/unicode.h"

namespace spanprof::agent::profiler {
namespace {

std::atomic<CommandTarget*> target;

// Null if an exception is pending, from this call or from before.
template <typename... Arguments>
jobject Construct(JNIEnv* env, const char* class_name, const char* signature,
                  Arguments... arguments) {
  jclass type = env->ExceptionCheck() == JNI_TRUE ? nullptr : env->FindClass(class_name);
  jmethodID constructor = type == nullptr ? nullptr : env->GetMethodID(type, "<init>", signature);
  return constructor == nullptr ? nullptr : env->NewObject(type, constructor, arguments...);
}

// JNI's own conversion takes only its modified UTF-8.
jstring NewString(JNIEnv* env, std::string_view utf8) {
  jbyteArray bytes = env->NewByteArray(static_cast<jsize>(utf8.size()));
  if (bytes == nullptr) return nullptr;
  env->SetByteArrayRegion(bytes, 0, static_cast<jsize>(utf8.size()),
                          reinterpret_cast<const jbyte*>(utf8.data()));
  return static_cast<jstring>(Construct(env, "java/lang/String", "([BLjava/lang/String;)V", bytes,
                                        env->NewStringUTF("UTF-8")));
}

void Throw(JNIEnv* env, const absl::Status& status) {
  const char* type = absl::IsInvalidArgument(status) ? "java/lang/IllegalArgumentException"
                     : absl::IsUnimplemented(status) ? "java/lang/UnsupportedOperationException"
                                                     : "java/lang/IllegalStateException";
  jobject exception =
      Construct(env, type, "(Ljava/lang/String;)V", NewString(env, status.message()));
  if (exception != nullptr) env->Throw(static_cast<jthrowable>(exception));
}

// The command's messages, without the agent's name before each.
absl::StatusOr<std::string> Run(JNIEnv* env, std::string_view command) {
  RETURN_IF_ERROR(ParseOptions(command).status);
  const FileDescriptor reply(CreateMemoryFile("spanprof-reply"));
  if (!reply.valid()) return ErrnoError("create", "a file for the reply");
  const std::string path = absl::StrCat("/proc/self/fd/", reply.get());
  const bool succeeded = target.load()->Execute(absl::StrCat(command, ",reply=", path), env);
  std::string messages;
  for (std::string_view line : absl::StrSplit(ReadKernelFile(path), '\n', absl::SkipEmpty())) {
    absl::ConsumePrefix(&line, "spanprof: ");
    if (absl::ConsumePrefix(&line, "error: ")) return absl::FailedPreconditionError(line);
    absl::ConsumePrefix(&line, "version ");
    absl::StrAppend(&messages, messages.empty() ? "" : "\n", line);
  }
  if (!succeeded) return absl::FailedPreconditionError(absl::StrCat("'", command, "' failed"));
  return messages;
}

template <typename MakeCommand>
jstring RunOrThrow(JNIEnv* env, const MakeCommand& make_command) {
  jstring answer = nullptr;
  SwallowExceptions([&] {
    const absl::StatusOr<std::string> messages = Run(env, make_command());
    if (messages.ok()) {
      answer = NewString(env, *messages);
    } else {
      Throw(env, messages.status());
    }
  });
  return answer;
}

jstring Execute(JNIEnv* env, jobject /*self*/, jstring command) {
  return RunOrThrow(env, [&] { return TextOf(env, command); });
}

void Start(JNIEnv* env, jobject /*self*/, jstring event, jlong interval, jboolean /*reset*/) {
  RunOrThrow(env, [&] {
    return absl::StrCat("start,event=", TextOf(env, event),
                        interval == 0 ? "" : absl::StrCat(",interval=", interval));
  });
}

void Stop(JNIEnv* env, jobject /*self*/) {
  RunOrThrow(env, [] { return "stop"; });
}

jlong Samples(JNIEnv* /*env*/, jobject /*self*/) {
  return static_cast<jlong>(target.load()->SampleCount());
}

jobject Lacking(JNIEnv* env, jobject /*self*/) {
  SwallowExceptions(
      [&] { Throw(env, absl::UnimplementedError("spanprof lacks this async-profiler method")); });
  return nullptr;
}

}  // namespace
}  // namespace spanprof::agent::profiler

namespace spanprof::agent {

void BindProfilerNatives(JNIEnv* env, jclass type, CommandTarget& target) {
  profiler::target = &target;
  // Our own class lacks the last two.
  Bind(env, type,
       std::array{
           NativeMethodOf("start0", "(Ljava/lang/String;JZ)V", profiler::Start),
           NativeMethodOf("stop0", "()V", profiler::Stop),
           NativeMethodOf("getSamples", "()J", profiler::Samples),
           NativeMethodOf("execute0", "(Ljava/lang/String;)Ljava/lang/String;", profiler::Execute),
           NativeMethodOf("execute1", "(Ljava/lang/String;)[B", profiler::Lacking),
           NativeMethodOf("filterThread0", "(Ljava/lang/Thread;Z)V", profiler::Lacking)});
}

}  // namespace spanprof::agent
