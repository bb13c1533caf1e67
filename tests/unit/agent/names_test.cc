#include "agent/os/tasks.h"
#include "agent/threads/thread_directory.h"
#include "common/unicode.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::string_view_literals;

TEST_CASE("both of the JVM's encodings become UTF-8") {
  const std::string_view expected = "a\0é中😀"sv;
  CHECK(Utf16ToUtf8(u"a\0é中😀"sv) == expected);
  CHECK(ToValidUtf8("a\xC0\x80é中\xED\xA0\xBD\xED\xB8\x80") == expected);
  CHECK(Utf16ToUtf8(std::u16string{0xDE00, u'x', 0xD83D}) == "\uFFFDx\uFFFD");
  CHECK(ToValidUtf8(expected) == expected);
  CHECK(ToValidUtf8("\x80\xE4\xB8x\xC1\x81\xF7\xBF\xBF\xBF") == "\uFFFD\uFFFD\uFFFDx\uFFFD\uFFFD");
}

std::string Describe(ThreadDirectory& directory, ThreadKey key, const char* live_name) {
  return directory
      .Describe(
          key,
          [&](int64_t) { return live_name ? std::optional<std::string>(live_name) : std::nullopt; })
      .os_name;
}

TEST_CASE("a thread's description never changes once it is in the file") {
  ThreadDirectory directory;
  directory.SetRecording(true);
  const ThreadKey native = directory.Add(CurrentTid());
  CHECK(Describe(directory, native, nullptr) == TaskName(CurrentTid()));

  const ThreadKey attached = directory.SetJavaId(native, 42);
  CHECK(attached != native);
  CHECK(Describe(directory, attached, "first") == "first");
  directory.SetJavaName(attached, "second");
  CHECK(Describe(directory, attached, "third") == "first");
  CHECK(Describe(directory, native, nullptr) == TaskName(CurrentTid()));

  directory.SetRecording(false);
  directory.SetRecording(true);
  CHECK(Describe(directory, attached, "fourth") == "fourth");
}

TEST_CASE("an ended thread keeps its name for a flush, and until thousands more have ended") {
  ThreadDirectory directory;
  directory.SetRecording(true);
  const ThreadKey key = directory.SetJavaId(directory.Add(CurrentTid()), 42);
  directory.SetJavaName(key, "worker");
  directory.End(key);
  const auto end_others = [&](size_t count) {
    for (size_t i = 0; i < count; ++i) directory.End(directory.Add(0));
  };
  SECTION("few end") {
    end_others(ThreadDirectory::kEndedToKeep - 1);
    for (int flush = 0; flush < 100; ++flush) directory.Expire();
    end_others(1);
  }
  SECTION("many end at once") { end_others(2 * ThreadDirectory::kEndedToKeep); }
  directory.Expire();
  CHECK(Describe(directory, key, nullptr) == "worker");
  directory.Expire();
  CHECK(Describe(directory, key, nullptr) == "[unknown_thread]");
}

}  // namespace
}  // namespace spanprof::agent
