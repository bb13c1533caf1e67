#include "agent/hotspot/code_location.h"

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

TEST_CASE("the location of a local class is its path") {
  CHECK(PublicLocation("file", "", "/app/classes/") == "file:/app/classes/");
  CHECK(PublicLocation("jar", "", "file:///a.jar!/BOOT-INF/classes!/") ==
        "jar:file:///a.jar!/BOOT-INF/classes!/");
  CHECK(PublicLocation("jar", "", "nested:/a.jar/!BOOT-INF/lib/b.jar!/") ==
        "jar:nested:/a.jar/!BOOT-INF/lib/b.jar!/");
}

TEST_CASE("a location holds nothing of a URL that could be a secret") {
  CHECK(PublicLocation("https", "server", "/secret/a-1.0.jar") == "remote:/a-1.0.jar");
  CHECK(PublicLocation("https", "server", "/a.jar;session=secret") == "remote:/a.jar");
  CHECK(PublicLocation("https", "server", "/secret") == "remote:");
  CHECK(PublicLocation("jar", "", "https://me:secret@server/a.jar?key=secret!/") ==
        "remote:/a.jar");
  CHECK(PublicLocation("jar", "", "https://me:secret@server.jar") == "remote:");
  CHECK(PublicLocation("jar", "", "s3a://key:se/cret@bucket/") == "remote:");
  CHECK(PublicLocation("store", "", "key:secret@bucket/a.jar") == "remote:");
  CHECK(PublicLocation("file", "", "/a.jar?key=secret") == "file:/a.jar");
}

}  // namespace
}  // namespace spanprof::agent
