#include "agent/recording/connection.h"

#include <utility>

#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/thread_hook.h"
#include "agent/hotspot/vm_flags.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

// Events come on before the scans for what exists, so that nothing falls between the two.
void FollowThreadsAndClasses(Connection& connection, JNIEnv* env) {
  jvmtiEventCallbacks callbacks{};
  callbacks.ThreadStart = [](jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
    WithOwner<Connection>(jvmti,
                          [&](Connection& self) { self.java_threads.OnThreadStart(env, thread); });
  };
  callbacks.ThreadEnd = [](jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
    WithOwner<Connection>(jvmti, [&](Connection& self) {
      if (const ThreadRecord* record = self.channels.threads.Current())
        self.channels.open_spans.Forget(*record);
      self.java_threads.OnThreadEnd(env, thread);
    });
  };
  callbacks.ClassPrepare = [](jvmtiEnv* jvmti, JNIEnv* env, jthread, jclass type) {
    WithOwner<Connection>(jvmti,
                          [&](Connection& self) { self.api_classes.OnClassPrepare(env, type); });
  };
  HookThreadStart(connection.jvm.vm, connection.channels.threads);
  Subscribe(connection.jvm.jvmti, &connection, callbacks,
            {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_CLASS_PREPARE});
  connection.java_threads.AddExisting(env);
  connection.api_classes.ConnectExisting(env);
}

}  // namespace

absl::StatusOr<Connection*> Connection::Open(JavaVM* vm, JNIEnv* env, const Clock& clock,
                                             CommandTarget& commands) {
  ASSIGN_OR_RETURN(JvmFacts facts, JvmFacts::Read(vm, env));
  auto* connection = new Connection(std::move(facts), clock, commands);
  const JvmFacts& jvm = connection->jvm;
  connection->channels.polled_threads.Create(jvm.jvmti, env);
  connection->channels.clock.Calibrate();
  EnableDebugNonSafepoints(jvm.structs);
  jvmtiCapabilities capabilities{};
  capabilities.can_get_line_numbers = 1;
  jvm.jvmti->AddCapabilities(&capabilities);
  FollowThreadsAndClasses(*connection, env);
  return connection;
}

Connection::Connection(JvmFacts facts, const Clock& clock, CommandTarget& commands)
    : jvm(std::move(facts)),
      channels(clock, kernel),
      api_classes(jvm.jvmti, jvm.threads.id_field, channels, commands) {}

}  // namespace spanprof::agent
