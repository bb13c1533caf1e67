#include "agent/threads/thread_directory.h"

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

TEST_CASE("ended threads do not pile up while the writer is stuck") {
  ThreadDirectory directory;
  directory.SetRecording(true);
  const auto end_one = [&] {
    const ThreadKey key = directory.Add(1);
    directory.End(key);
    return key;
  };
  const auto is_known = [&](ThreadKey key) {
    return directory.Describe(key, [](int64_t) { return std::nullopt; }).os_id == 1;
  };
  const ThreadKey first = end_one();
  for (int i = 0; i < 40'000; ++i) end_one();
  CHECK(is_known(first));
  CHECK_FALSE(is_known(end_one()));
  directory.Expire();
  CHECK(is_known(end_one()));
}

}  // namespace
}  // namespace spanprof::agent
