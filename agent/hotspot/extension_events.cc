#include "agent/hotspot/extension_events.h"

#include <optional>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {

bool SetExtensionEvent(jvmtiEnv* jvmti, std::string_view name, jvmtiEventMode mode,
                       void* callback) {
  JvmtiBuffer<jvmtiExtensionEventInfo> events(jvmti);
  jint count = 0;
  if (jvmti->GetExtensionEvents(&count, events.out()) != JVMTI_ERROR_NONE) return false;
  std::optional<jint> index;
  for (const jvmtiExtensionEventInfo& event : events.first(count)) {
    // Each part is an allocation of its own.
    const JvmtiBuffer<char> id(jvmti, event.id);
    const JvmtiBuffer<char> description(jvmti, event.short_description);
    const JvmtiBuffer<jvmtiParamInfo> parameters(jvmti, event.params);
    for (const jvmtiParamInfo& parameter : parameters.first(event.param_count)) {
      const JvmtiBuffer<char> parameter_name(jvmti, parameter.name);
    }
    if (id.get() == name) index = event.extension_event_index;
  }
  return index &&
         jvmti->SetExtensionEventCallback(
             *index, reinterpret_cast<jvmtiExtensionEvent>(callback)) == JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(mode, static_cast<jvmtiEvent>(*index), nullptr) ==
             JVMTI_ERROR_NONE;
}

}  // namespace spanprof::agent
