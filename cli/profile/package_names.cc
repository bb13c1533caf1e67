#include "cli/profile/package_names.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace spanprof {
namespace {

// clang-format off
constexpr auto kJdkPackages = std::to_array<std::string_view>({
    "java", "javax", "jdk", "one.profiler", "org.ietf.jgss", "org.jcp.xml", "org.w3c.dom",
    "org.xml.sax", "sun"});
constexpr auto kUmbrellas = std::to_array<std::string_view>({
    "com.amazonaws", "com.azure", "com.datastax", "com.google", "com.sun", "oracle", "org.apache",
    "org.codehaus", "org.eclipse", "org.glassfish", "org.jboss", "org.springframework",
    "software.amazon"});
constexpr auto kLibraries = std::to_array<std::string_view>({
    "akka", "ch.qos", "clojure", "com.codahale", "com.fasterxml", "com.github.benmanes",
    "com.google.cloud", "com.google.common", "com.google.gson", "com.google.protobuf",
    "com.hazelcast", "com.lmax", "com.microsoft.sqlserver", "com.mongodb", "com.mysql",
    "com.rabbitmq", "com.zaxxer", "feign", "groovy", "io.dropwizard", "io.github.resilience4j",
    "io.grpc", "io.helidon", "io.ktor", "io.lettuce", "io.micrometer", "io.micronaut", "io.netty",
    "io.opentelemetry", "io.perfmark", "io.quarkus", "io.r2dbc", "io.reactivex", "io.smallrye",
    "io.undertow", "io.vertx", "jakarta", "kotlin", "kotlinx", "net.bytebuddy", "okhttp3", "okio",
    "org.apache.commons", "org.apache.hc", "org.apache.http", "org.apache.log4j",
    "org.apache.logging", "org.aspectj", "org.bouncycastle", "org.bson", "org.h2", "org.hibernate",
    "org.jdbi", "org.jooq", "org.mariadb", "org.mybatis", "org.postgresql", "org.redisson",
    "org.slf4j", "org.sqlite", "org.thymeleaf", "org.xerial", "org.xnio", "org.yaml", "reactor",
    "redis", "retrofit2", "scala", "tools.jackson"});
constexpr auto kLaunchers = std::to_array<std::string_view>({
    "clojure", "com.install4j", "com.intellij.rt", "com.sun.tools.javac.launcher", "groovy",
    "io.helidon.microprofile", "io.ktor.server", "io.quarkus.bootstrap", "io.quarkus.runner",
    "io.vertx.core", "io.vertx.launcher", "org.apache.camel.main", "org.apache.felix",
    "org.apache.flink", "org.apache.hadoop.mapred", "org.apache.hadoop.util",
    "org.apache.kafka.connect.cli", "org.apache.karaf", "org.apache.maven.surefire",
    "org.apache.spark", "org.apache.storm", "org.codehaus.groovy", "org.codehaus.plexus",
    "org.eclipse.equinox", "org.eclipse.jetty.start", "org.gradle", "org.jboss.modules",
    "org.jruby", "org.junit", "org.openjdk.jmh", "org.springframework.boot.loader",
    "org.tanukisoftware", "org.testng", "play.core", "scala", "worker.org.gradle"});
// Unrelated projects lie directly below these.
constexpr auto kHostingDomains = std::to_array<std::string_view>({
    "com.github", "com.gitlab", "com.googlecode", "io.github", "io.gitlab", "net.sf",
    "net.sourceforge"});
constexpr auto kTopDomains = std::to_array<std::string_view>({
    "biz", "com", "dev", "edu", "gov", "info", "net", "org"});
constexpr auto kSecondDomains = std::to_array<std::string_view>({
    "ac", "co", "com", "edu", "gov", "net", "org"});
// Libraries keep the applications that show their use under such names.
constexpr auto kSampleWords = std::to_array<std::string_view>({
    "demo", "demos", "example", "examples", "quickstart", "sample", "samples", "tutorial"});
constexpr auto kRelocationWords = std::to_array<std::string_view>({
    "relocated", "repackaged", "shaded", "thirdparty"});
// clang-format on

using Words = std::span<const std::string_view>;

bool IsOneOf(std::string_view word, Words words) { return std::ranges::count(words, word) != 0; }

std::string_view FindPrefix(std::string_view package, Words prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (package.starts_with(prefix) &&
        (package.size() == prefix.size() || package[prefix.size()] == '.'))
      return prefix;
  }
  return {};
}

// Up to the end of the first segment that is one of the words; empty if there is none.
std::string_view CutAfterWord(std::string_view package, Words words) {
  for (const std::string_view segment : absl::StrSplit(package, '.')) {
    if (IsOneOf(segment, words))
      return package.substr(0, segment.data() - package.data() + segment.size());
  }
  return {};
}

// A prefix of the package, with the segment that follows it.
std::string_view WithNextSegment(std::string_view package, std::string_view prefix) {
  return package.substr(0, package.find('.', prefix.size() + 1));
}

LibraryFamily ListedFamilyOf(std::string_view package) {
  if (const std::string_view prefix = FindPrefix(package, kLibraries); !prefix.empty())
    return {.prefix = prefix};
  const std::string_view umbrella = FindPrefix(package, kUmbrellas);
  return {.prefix = umbrella, .is_umbrella = !umbrella.empty()};
}

}  // namespace

std::string_view PackageOfClass(std::string_view class_name) {
  size_t dot = class_name.rfind('.');
  // A hidden class's name ends in a number: a.B$$Lambda$1.0x000123.
  if (dot != std::string_view::npos && dot > 0 && dot + 1 < class_name.size() &&
      absl::ascii_isdigit(class_name[dot + 1])) {
    dot = class_name.rfind('.', dot - 1);
  }
  return dot == std::string_view::npos ? "" : class_name.substr(0, dot);
}

bool IsJdkPackage(std::string_view package) { return !FindPrefix(package, kJdkPackages).empty(); }

LibraryFamily FamilyOf(std::string_view package) {
  return CutAfterWord(package, kSampleWords).empty() ? ListedFamilyOf(package) : LibraryFamily();
}

bool IsLauncherPackage(std::string_view package) {
  return !FindPrefix(package, kLaunchers).empty() && CutAfterWord(package, kSampleWords).empty();
}

bool IsRelocated(std::string_view package) {
  if (!CutAfterWord(package, kRelocationWords).empty()) return true;
  for (size_t dot = package.find('.', ProjectOf(package).size()); dot != std::string_view::npos;
       dot = package.find('.', dot + 1)) {
    const std::string_view rest = package.substr(dot + 1);
    if (StartsWithDomain(rest) && HasLibraryName(rest)) return true;
  }
  return false;
}

bool StartsWithDomain(std::string_view package) {
  const size_t dot = package.find('.');
  return dot == 2 ||
         (dot != std::string_view::npos && IsOneOf(package.substr(0, dot), kTopDomains));
}

std::string_view ProjectOf(std::string_view package) {
  if (const std::string_view family = ListedFamilyOf(package).prefix; !family.empty()) {
    const std::string_view sample = CutAfterWord(package, kSampleWords);
    return sample.empty() ? WithNextSegment(package, family) : sample;
  }
  const std::string_view first = package.substr(0, package.find('.'));
  if (!StartsWithDomain(package)) return first;
  const std::string_view domain = WithNextSegment(package, first);
  const bool is_shared = IsOneOf(domain, kHostingDomains) ||
                         (first.size() == 2 && IsOneOf(domain.substr(3), kSecondDomains));
  return is_shared ? WithNextSegment(package, domain) : domain;
}

}  // namespace spanprof
