// Lends an object to threads that may never wait. With() is signal-safe.
#pragma once

#include <atomic>

namespace spanprof::agent {

template <typename T>
class Published {
 public:
  // After null, the old object is still needed for as long as InUse().
  void Set(const T* object) { object_.store(object); }
  [[nodiscard]] bool InUse() const { return users_.load() != 0; }

  // Calls `use(const T&)`, which must not throw, if there is an object.
  template <typename Use>
  void With(const Use& use) {
    ++users_;
    if (const T* object = object_.load()) use(*object);
    --users_;
  }

 private:
  std::atomic<const T*> object_{nullptr};
  std::atomic<int> users_{0};
};

}  // namespace spanprof::agent
