#include "cli/profile/ownership.h"

#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/profile/class_owners.h"
#include "cli/profile/loader.h"
#include "tests/unit/catch.h"
#include "tests/unit/cli/test_recording.h"

namespace spanprof {
namespace {

struct TestSource {
  std::string location;
  std::string packages;
  std::string main_class = {};
};

// Those of the sources' packages that are the application's, in the order given.
std::string OwnPackages(const std::vector<TestSource>& sources,
                        const CodeOrigins::Names& java_agents = {}) {
  CodeOrigins origins;
  origins.java_agents = java_agents;
  for (const TestSource& source : sources)
    origins.AddSource(source.location, source.packages, source.main_class);
  const Ownership ownership(origins);
  std::vector<std::string_view> own;
  for (const TestSource& source : sources) {
    for (const std::string_view package : absl::StrSplit(source.packages, ' ')) {
      if (ownership.OwnerOfPackage(package == "." ? "" : package) == Owner::kApplication)
        own.push_back(package);
    }
  }
  return absl::StrJoin(own, " ");
}

// The same for a recording without sources, which has these stacks.
std::string OwnPackagesIn(const std::string& command, const std::vector<std::string>& stacks) {
  std::mt19937 random(1);
  TestChunk chunk(1, {.pid = 1, .command = command}, random);
  for (const std::string& stack : stacks) chunk.AddCpuSample(1, 1, stack);
  ReadProgress progress;
  const SampleProfile profile =
      LoadSamples({SourceOf(chunk.Finish())}, "cpu", {}, progress).value();
  return absl::StrJoin(ApplicationPackages(profile.stacks), " ");
}

TEST_CASE("code beside the main class is the application's, whatever its name") {
  const std::string location = GENERATE("file:/app/classes/", "file:/app/clinic.jar");
  CHECK(OwnPackages({{location, ". org.springframework.clinic org.apache.visits", "Main"},
                     {"file:/app/spring-core-6.2.1.jar", "org.springframework.core"}}) ==
        ". org.springframework.clinic org.apache.visits");
}

TEST_CASE("a Spring Boot jar's own code is in BOOT-INF/classes and in its own modules") {
  const auto [jar, end] =
      GENERATE(std::pair<std::string, std::string>("jar:file:/spring-vets-3.5.0.jar!/", "!/"),
               std::pair<std::string, std::string>("jar:nested:/spring-vets-3.5.0.jar/!", "/!/"),
               std::pair<std::string, std::string>("file:/exploded/", "/"));
  CHECK(OwnPackages({{end == "/" ? jar : "file:/spring-vets-3.5.0.jar",
                      "org.springframework.boot.loader.launch",
                      "org.springframework.boot.loader.launch.JarLauncher"},
                     {jar + "BOOT-INF/classes" + end, "org.springframework.vets.web"},
                     {jar + "BOOT-INF/lib/model-1.0.jar!/", "org.springframework.vets.model"},
                     {jar + "BOOT-INF/lib/spring-boot-3.5.0.jar!/", "org.springframework.boot"},
                     {jar + "BOOT-INF/lib/attoparser-2.0.7.jar!/", "org.attoparser"}}) ==
        "org.springframework.vets.web org.springframework.vets.model");
}

TEST_CASE("a server is the application only while it hosts no other") {
  std::vector<TestSource> tomcat = {
      {"file:/tomcat/bin/bootstrap.jar", "org.apache.catalina.startup",
       "org.apache.catalina.startup.Bootstrap"},
      {"file:/tomcat/lib/catalina.jar", "org.apache.catalina.core org.apache.naming"},
      {"file:/tomcat/lib/servlet-api.jar", "jakarta.servlet"}};
  CHECK(OwnPackages(tomcat) ==
        "org.apache.catalina.startup org.apache.catalina.core org.apache.naming");
  tomcat.push_back({"file:/tomcat/webapps/wiki/WEB-INF/classes/", "org.apache.wiki"});
  tomcat.push_back(
      {"file:/tomcat/webapps/wiki/WEB-INF/lib/lucene-core-9.1.jar", "org.apache.lucene.index"});
  CHECK(OwnPackages(tomcat) == "org.apache.wiki");

  std::vector<TestSource> derby = {{"file:/derby/lib/derbynet-10.16.jar", "org.apache.derby.drda",
                                    "org.apache.derby.drda.NetworkServerControl"},
                                   {"file:/derby/lib/derby-10.16.jar", "org.apache.derby.impl.sql"},
                                   {"file:/opt/metrics.jar", "io.prometheus.jmx"}};
  CHECK(OwnPackages(derby, {"metrics.jar"}) == "org.apache.derby.drda org.apache.derby.impl.sql");
  derby.push_back({"file:/srv/procedures-1.0.jar", "com.acme.sql"});
  CHECK(OwnPackages(derby, {"metrics.jar"}) == "com.acme.sql");
}

TEST_CASE("the same jar is a library to another application") {
  CHECK(OwnPackages({{"file:/shop/lib/shop-1.0.jar", "com.acme.shop", "com.acme.shop.Main"},
                     {"file:/shop/lib/derby-10.16.jar", "org.apache.derby.impl.sql"}}) ==
        "com.acme.shop");
}

TEST_CASE("an application's modules are told from the libraries beside them") {
  CHECK(OwnPackages({{"file:/lib/shop-server-2.1.jar", "com.acme.shop", "com.acme.shop.Main"},
                     {"file:/lib/common-7.0.jar", "com.acme.common"},
                     {"file:/lib/shop-legacy-0.9.jar", "net.bought.stock"},
                     {"file:/lib/billing-2.1.jar", "billing"},
                     {"file:/lib/tax-3.0-SNAPSHOT.jar", "org.tax"},
                     {"file:/lib/plain.jar", "org.plain"},
                     {"file:/lib/fastutil-8.5.jar", "it.unimi.dsi.fastutil"},
                     {"file:/home/.m2/repository/info/picocli/picocli.jar", "picocli"},
                     {"bootstrap", "datadog.trace.bootstrap org.xml.sax"}}) ==
        "com.acme.shop com.acme.common net.bought.stock billing org.tax org.plain");
  CHECK(OwnPackages({{"file:/libs/kafka_2.13-3.9.0.jar", "kafka kafka.server", "kafka.Kafka"},
                     {"file:/libs/kafka-clients-3.9.0.jar", "org.apache.kafka.common"},
                     {"file:/libs/zookeeper-3.9.0.jar", "org.apache.zookeeper"}}) ==
        "kafka kafka.server org.apache.kafka.common");
}

TEST_CASE("libraries in a shaded jar stay libraries") {
  const std::string others = GENERATE("com.google.common.base", "io.netty.buffer it.unimi.dsi",
                                      "org.apache.derby.a org.apache.derby.b org.apache.derby.c",
                                      "it.unimi.dsi net.jpountz.lz4", "com.acme.shaded.guava",
                                      "com.acme.deps.com.google.common");
  CHECK(OwnPackages({{"file:/shop-all.jar", "com.acme.shop com.acme.stock " + others,
                      "com.acme.shop.Main"}}) == "com.acme.shop com.acme.stock");
  CHECK(OwnPackages({{"file:/zk-all.jar", "org.apache.zookeeper org.apache.commons.io org.slf4j",
                      "org.apache.zookeeper.Main"}}) == "org.apache.zookeeper");
}

TEST_CASE("a launcher hides no application") {
  const std::string launcher =
      GENERATE("io.vertx.core", "org.apache.flink.runtime", "org.junit.runner");
  CHECK(OwnPackages({{"file:/lib/launcher-4.5.jar", launcher, launcher + ".Main"},
                     {"file:/lib/shop-1.0.jar", "com.acme.shop"}}) == "com.acme.shop");
}

TEST_CASE("a patch to a library does not make the library the application's") {
  CHECK(OwnPackages({{"file:/app/classes/", "com.acme org.apache.kafka.clients", "com.acme.Main"},
                     {"file:/app/lib/kafka-clients-3.9.0.jar",
                      "org.apache.kafka.clients org.apache.kafka.common"}}) == "com.acme");
}

TEST_CASE("without sources, the command and the stacks tell the application") {
  const std::string keeper = "org.apache.zookeeper.Server.run org.apache.commons.io.Files.read";
  CHECK(OwnPackagesIn("org.apache.zookeeper.Server zoo.cfg", {keeper}) == "org.apache.zookeeper");
  CHECK(OwnPackagesIn("zoo/org.apache.zookeeper.Server", {keeper}) == "org.apache.zookeeper");
  CHECK(OwnPackagesIn("com.acme.Main",
                      {keeper, "com.acme.Main.main org.apache.zookeeper.Server.main"}) ==
        "com.acme");
  CHECK(OwnPackagesIn("org.apache.catalina.startup.Bootstrap start",
                      {"org.apache.catalina.Valve.invoke com.acme.Servlet.get"}) == "com.acme");
  CHECK(OwnPackagesIn("app.jar",
                      {"org.springframework.boot.loader.JarLauncher.main "
                       "org.apache.fineract.Server.main org.springframework.boot.App.run"}) ==
        "org.apache.fineract");
  CHECK(OwnPackagesIn("app.jar", {"org.springframework.web.Servlet.get "
                                  "org.springframework.samples.petclinic.Vets.list"}) ==
        "org.springframework.samples.petclinic");
}

}  // namespace
}  // namespace spanprof
