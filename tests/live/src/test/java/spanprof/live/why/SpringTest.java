package spanprof.live.why;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;

/** Spring Boot, Tomcat and logback. One test, since the service takes long to start. */
@Isolated
@Tag("slow")
class SpringTest extends LiveTest {
  private static final String[] ROUTES = {"orders", "stock"};
  private static final String LOGBACK = "ch.qos.logback.classic.Logger.";
  private static final String SHIPPER = "spanprof.shop.LogShipper.append";

  @Test
  void blamesSlowLoggingAndNoBystander() throws Exception {
    try (SpringShop shop = new SpringShop(folder)) {
      shop.load(2, 1500, "orders", "stock", "orders", "stock", "quotes");
      Path quiet = shop.record("quiet", 1, 1500, ROUTES);
      Path saturated = shop.record("saturated", 150, 3000, "orders", "stock", "quotes");
      shop.get("/logging/on");
      shop.load(1, 100, ROUTES);
      Path console = shop.record("console", 1, 400, ROUTES);
      Path contended = shop.record("contended", 6, 400, ROUTES);
      shop.get("/logging/ship");
      Path shipped = shop.record("shipped", 1, 400, ROUTES);

      assertDiffNames(quiet, console, "io", LOGBACK);
      assertDiffNames(quiet, contended, "lock", LOGBACK);
      assertDiffNames(quiet, shipped, "wait", SHIPPER);
      assertWhyNamesTheConsole(console);
      assertHolderWrites(quiet, contended);
      assertExplains(saturated);
    }
  }

  /** In each tag, one cause has most of the added waiting, and no other code has any. */
  private static void assertDiffNames(Path before, Path after, String kind, String frame)
      throws Exception {
    JsonNode tags = Spanprof.run("diff", "--json", before, after).json().get("tags");
    assertEquals(ROUTES.length, tags.size());
    for (JsonNode tag : tags) {
      List<JsonNode> waits = ofKinds(tag.get("causes"), "io", "lock", "wait");
      assertFalse(waits.isEmpty(), tag::toString);
      waits.forEach(
          wait -> assertTrue(wait.get("frame").asText().startsWith(frame), tag::toString));
      JsonNode cause = waits.get(0);
      assertEquals(kind, cause.get("kind").asText(), tag::toString);
      // Neither formatting nor what a busy machine adds is a wait for the log.
      double added = tag.get("change_ms").asDouble()
          - sum(ofKinds(tag.get("causes"), "runnable", "queue", "cpu", "gc", "unexplained"),
              "change_ms");
      report("%s, %s: %.1f of %.1f ms in %s", after.getFileName(), tag.get("tag").asText(),
          sum(waits, "change_ms"), added, cause.get("frame").asText());
      assertEquals(added, sum(waits, "change_ms"), added / 3, tag::toString);
      String callers = cause.get("callers").toString();
      assertTrue(callers.contains("org.springframework.web."), callers);
      assertTrue(
          tag.get("tag").asText().contains("stock") || callers.contains("shop.Orders."), callers);
    }
  }

  /** A request is slow if it finds the pipe full, at whichever line it logs. */
  private static void assertWhyNamesTheConsole(Path recording) throws Exception {
    JsonNode why = Spanprof.run("why", "--json", "--tag", "GET /orders/*", recording).json();
    List<JsonNode> waits = ofKinds(why.get("causes"), "io", "lock", "wait");
    assertEquals(1, waits.size(), why::toString);
    assertTrue(waits.get(0).get("frame").asText().startsWith(LOGBACK), why::toString);
  }

  private static void assertHolderWrites(Path before, Path after) throws Exception {
    JsonNode diff = Spanprof.run("diff", "--json", before, after).json();
    JsonNode lock = ofKinds(diff.at("/tags/0/causes"), "lock").get(0);
    assertTrue(lock.get("holder").toString().contains("FileOutputStream.write"), lock::toString);
  }

  private static void assertExplains(Path saturated) throws Exception {
    JsonNode why = Spanprof.run("why", "--json", saturated).json();
    assertFalse(ofKinds(why.get("causes"), "queue", "runnable", "gc").isEmpty(), why::toString);
    for (JsonNode unexplained : ofKinds(why.get("causes"), "unexplained")) {
      report("saturated: %s", unexplained);
      assertTrue(unexplained.get("share").asDouble() < 0.2, why::toString);
    }
  }

  private static List<JsonNode> ofKinds(JsonNode causes, String... kinds) {
    Stream<JsonNode> all = StreamSupport.stream(causes.spliterator(), false);
    return all.filter(cause -> Set.of(kinds).contains(cause.get("kind").asText())).toList();
  }

  private static double sum(List<JsonNode> causes, String key) {
    return causes.stream().mapToDouble(cause -> cause.get(key).asDouble()).sum();
  }
}
