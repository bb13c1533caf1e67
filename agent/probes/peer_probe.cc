#include "agent/probes/peer_probe.h"

#include <poll.h>

#include <cstddef>
#include <utility>

#include "agent/hotspot/jdk_classes.h"
#include "agent/os/socket_peer.h"

namespace spanprof::agent {

std::string PeerProbe::PeerOf(const SampledThread& waiter) {
  if (waiter.record != nullptr) return OfMounted(waiter);
  std::string peer;
  const auto ask = [&](const Registration& one) { peer = PeerOfSocket(one.descriptor); };
  return WithSocketOf(waiter.running.java_id, ask) ? peer : "";
}

bool PeerProbe::IsSocketReady(int64_t java_id) {
  bool is_ready = false;
  const auto ask = [&](const Registration& one) {
    pollfd socket{.fd = one.descriptor,
                  .events = static_cast<int16_t>(one.writes ? POLLOUT : POLLIN),
                  .revents = 0};
    is_ready = poll(&socket, 1, 0) == 1;
  };
  return WithSocketOf(java_id, ask) && is_ready;
}

std::string PeerProbe::OfMounted(const SampledThread& waiter) {
  // Beside its socket, a call may poll a pipe that ends the wait.
  constexpr uint32_t kMostPolled = 4;
  const ForeignMemory& memory = access_.memory();
  const uintptr_t java_thread = waiter.running.java_thread;
  if (java_thread == 0 || !jvm_.monitors.WaitOf(memory, java_thread).in_native) return "";
  const std::optional<AwaitedDescriptors> awaited = FindAwaitedDescriptors(waiter.record->tid);
  if (!awaited || awaited->polled_count > kMostPolled) return "";
  if (awaited->descriptor >= 0) return PeerOfSocket(awaited->descriptor);
  std::string found;
  for (uint32_t index = 0; index < awaited->polled_count; ++index) {
    std::string peer = PeerOfSocket(
        memory.Read<int32_t>(awaited->polled + (index * sizeof(pollfd)) + offsetof(pollfd, fd)));
    if (peer.empty()) continue;
    if (!found.empty() && found != peer) return "";
    found = std::move(peer);
  }
  return found;
}

bool PeerProbe::WithSocketOf(int64_t java_id, absl::FunctionRef<void(const Registration&)> ask) {
  JNIEnv* env = access_.JniWithVirtualThreads();
  if (env == nullptr) return false;
  const LocalFrame frame(env);
  if (FindFields(env) == nullptr || access_.maps() == nullptr) return false;
  const auto as_listed = [&]() -> const Registration* {
    const auto known = registrations_.find(java_id);
    return known != registrations_.end() && IsRegistered(env, java_id, known->second)
               ? &known->second
               : nullptr;
  };
  const Registration* registration = as_listed();
  if (registration == nullptr && !std::exchange(has_listed_, true) && listings_.IsDue()) {
    listings_.Run([&] { ListRegistrations(env); });
    registration = as_listed();
  }
  if (registration == nullptr) return false;
  ask(*registration);
  return IsRegistered(env, java_id, *registration);
}

const PeerProbe::Fields* PeerProbe::FindFields(JNIEnv* env) {
  constexpr const char* kPollers = "[Lsun/nio/ch/Poller;";
  if (!fields_) {
    jclass poller = access_.Initialized("sun.nio.ch.Poller");
    if (poller == nullptr) return nullptr;
    jfieldID owner = StaticFieldOf(env, poller, "POLLERS", "Lsun/nio/ch/Poller$Pollers;");
    if (owner == nullptr)
      owner = StaticFieldOf(env, poller, "POLLER_GROUP", "Lsun/nio/ch/Poller$PollerGroup;");
    jobject group = owner == nullptr ? nullptr : env->GetStaticObjectField(poller, owner);
    jclass owners = group == nullptr ? nullptr : env->GetObjectClass(group);
    const auto array = [&](const char* name, const char* static_name) {
      return owner != nullptr ? FieldOf(env, owners, name, kPollers)
                              : StaticFieldOf(env, poller, static_name, kPollers);
    };
    fields_ = {.poller = poller,
               .map = FieldOf(env, poller, "map", "Ljava/util/Map;"),
               .integer = FieldOf(env, access_.Initialized("java.lang.Integer"), "value", "I"),
               .owner = owner,
               .readers = array("readPollers", "READ_POLLERS"),
               .writers = array("writePollers", "WRITE_POLLERS")};
  }
  const bool whole = fields_->map != nullptr && fields_->integer != nullptr &&
                     fields_->readers != nullptr && fields_->writers != nullptr;
  return whole ? &*fields_ : nullptr;
}

jobjectArray PeerProbe::Pollers(JNIEnv* env, bool writers) const {
  if (!fields_) return nullptr;
  jfieldID array = writers ? fields_->writers : fields_->readers;
  return static_cast<jobjectArray>(
      fields_->owner == nullptr
          ? env->GetStaticObjectField(fields_->poller, array)
          : env->GetObjectField(env->GetStaticObjectField(fields_->poller, fields_->owner), array));
}

ConcurrentMaps::Table PeerProbe::TableOf(JNIEnv* env, jobjectArray pollers, jsize index) {
  return access_.maps()->TableOf(
      env, env->GetObjectField(env->GetObjectArrayElement(pollers, index), fields_->map));
}

void PeerProbe::ListRegistrations(JNIEnv* env) {
  // More would make the sampler miss its tick.
  constexpr jsize kMostBins = 1 << 15;
  const ConcurrentMaps& maps = *access_.maps();
  registrations_.clear();
  jsize left = kMostBins;
  for (const bool writes : {false, true}) {
    jobjectArray pollers = Pollers(env, writes);
    for (jsize index = 0, count = env->GetArrayLength(pollers); index < count; ++index) {
      const LocalFrame frame(env);
      const ConcurrentMaps::Table table = TableOf(env, pollers, index);
      for (jsize bin = 0; bin < table.size && left > 0; ++bin, --left) {
        maps.ForEachIn(env, table, bin, [&](jobject entry) {
          registrations_[jvm_.IdOf(env, maps.ValueOf(env, entry))] = {
              writes, index, env->GetIntField(maps.KeyOf(env, entry), fields_->integer)};
        });
      }
    }
  }
}

bool PeerProbe::IsRegistered(JNIEnv* env, int64_t java_id, const Registration& registration) {
  const ConcurrentMaps& maps = *access_.maps();
  const LocalFrame frame(env);
  const ConcurrentMaps::Table table =
      TableOf(env, Pollers(env, registration.writes), registration.poller);
  if (table.size == 0) return false;
  // As the map spreads an Integer's hash.
  const int descriptor = registration.descriptor;
  const jsize bin = (descriptor ^ (descriptor >> 16)) & (table.size - 1);
  bool found = false;
  maps.ForEachIn(env, table, bin, [&](jobject entry) {
    found |= env->GetIntField(maps.KeyOf(env, entry), fields_->integer) == descriptor &&
             jvm_.IdOf(env, maps.ValueOf(env, entry)) == java_id;
  });
  return found;
}

}  // namespace spanprof::agent
