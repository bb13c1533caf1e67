package spanprof.live.why;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Isolated;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;

/** The demo's service, for a JDK under emulation. Elsewhere, scripts/demo itself is run. */
@Isolated
@EnabledIfSystemProperty(named = "spanprof.emulated", matches = "true")
class DemoTest extends LiveTest {
  private static final String SHOP = "spanprof.example.";

  @Test
  void whyNamesItsCauses() throws Exception {
    List<String> javac = new ArrayList<>(List.of("-d", folder.toString()));
    try (Stream<Path> files = Files.walk(Build.PROJECT.resolve("../../java/example/src"))) {
      files.filter(Files::isRegularFile).forEach(file -> javac.add(file.toString()));
    }
    assertEquals(0,
        ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[] ::new)));
    Path recording = folder.resolve("shop.jfr");
    Spanprof
        .run("run", "-o", recording, "--", Jdk.newest().tool("java"), "-cp", folder, SHOP + "Main",
            40)
        .assertSuccess();

    // An emulated JVM takes long to compile the service.
    JsonNode why = Spanprof.run("why", "--json", "--from", "25s", "--limit", 50, recording).json();
    List<String> found = new ArrayList<>();
    for (JsonNode cause : why.get("causes")) {
      found.add(String.join(" ", cause.get("tag").asText(), cause.get("kind").asText(),
          cause.get("frame").asText(), cause.path("culprits").path(0).path("frame").asText()));
    }
    report("the demo's causes: %s", found);
    for (String planted : List.of("GET /checkout wait " + SHOP + "Payments.backOff",
             "GET /search cpu " + SHOP + "Catalog.",
             "GET /product io " + SHOP + "Reviews.fetchRating",
             "GET /cart lock " + SHOP + "Inventory.isInStock " + SHOP + "Inventory.restock")) {
      assertTrue(found.stream().anyMatch(cause -> cause.startsWith(planted)), planted + found);
    }
  }
}
