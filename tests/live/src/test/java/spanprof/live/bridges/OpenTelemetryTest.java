package spanprof.live.bridges;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;
import spanprof.workloads.FanOut;
import spanprof.workloads.PlainServer;
import spanprof.workloads.Sampled;
import spanprof.workloads.Traced;

/** The bridge under the real OpenTelemetry SDK, and under the real OpenTelemetry Java agent. */
class OpenTelemetryTest extends BridgeTest {
  private static final String SDK = "spanprof|spanprof-opentelemetry|opentelemetry-.*";
  private static final String TRACED = Traced.class.getName();
  private static final String ACTIVATION = "spanprof.Activation";
  private static final String OPERATION = "spanprof.Operation";

  @Test
  void workInAPoolLandsOnItsRequestUnderItsFinalName() throws Exception {
    assertEquals("", run(OLDEST, SDK, agent(start("interval=1ms")), TRACED, "fanOut"));
    assertRequestsAreApart("SDK", readWhole());
  }

  @Test
  void theExtensionNeedsNoChangeOfCode() throws Exception {
    String output = run(Jdk.newest(), "", agent(start("interval=1ms")),
        "-javaagent:" + Build.PROJECT.resolve("target/peer/opentelemetry-javaagent.jar"),
        "-Dotel.javaagent.extensions=" + System.getProperty("live.extension"),
        // Its other instrumentations would only slow the start.
        "-Dotel.instrumentation.common.default-enabled=false",
        "-Dotel.instrumentation.java-http-server.enabled=true",
        "-Dotel.instrumentation.executors.enabled=true",
        // Nothing may leave the JVM, not even a question about the machine.
        "-Dotel.traces.exporter=none", "-Dotel.metrics.exporter=none", "-Dotel.logs.exporter=none",
        "-Dotel.java.enabled.resource.providers=none", PlainServer.class.getName());
    assertTrue(!output.contains("spanprof") && !output.contains("Exception"), output);
    assertRequestsAreApart("Java agent", readWhole());
  }

  @Test
  void spansOfEveryKindAreRecordedOnce() throws Exception {
    assertEquals(
        "", run(Jdk.newest(), SDK, agent(""), "-Dstart=" + start("wall"), TRACED, "corners"));
    Profile profile = readWhole();
    assertEquals(Map.of("early", 1L, "parent", 2L, "child", 1L, "outlived", 1L, "[not sampled]", 1L,
                     "never ended", 1L),
        profile.spansByTag());
    assertEquals(profile.spansByTag(), byTag(profile, ACTIVATION));
    assertEquals(
        Map.of("parent", 1L, "child", 1L, "outlived", 1L, "dated", 1L), byTag(profile, OPERATION));

    RecordedEvent parent = first(profile, OPERATION, "parent");
    RecordedEvent child = first(profile, OPERATION, "child");
    assertEquals(0, parent.getLong("parentId"));
    assertEquals(parent.getLong("operationId"), child.getLong("parentId"));
    assertEquals(parent.getString("traceId"), child.getString("traceId"));
    assertEquals(
        FanOut.traceId(7), first(profile, ACTIVATION, "[not sampled]").getString("traceId"));
    assertEquals(20e6, first(profile, OPERATION, "dated").getDuration().toNanos(), 1e3);
  }

  @Test
  void droppedSpansAreRecordedAndTheApplicationSeesNoDifference() throws Exception {
    String without = run(OLDEST, SDK, Sampled.class.getName());
    assertTrue(without.contains("is ending final RECORD_ONLY"), without);
    assertEquals(
        without, run(OLDEST, SDK, agent(start("event=cpu")), Sampled.class.getName(), "bridge"));
    Profile profile = readWhole();
    assertEquals(Map.of("final DROP", 1L, "final RECORD_ONLY", 1L, "final RECORD_AND_SAMPLE", 1L),
        byTag(profile, OPERATION));
    assertEquals(byTag(profile, OPERATION), profile.spansByTag());
  }

  @Test
  void timeThatTheBridgeCannotSeeIsNotInactive() throws Exception {
    assertEquals("", run(Jdk.newest(), SDK, agent(start("wall=10ms")), TRACED, "unseen"));
    Map<String, String> kinds =
        Map.of("never current", "unexplained", "handed on", "unexplained", "queued", "inactive");
    for (String tag : kinds.keySet()) {
      JsonNode shown =
          Spanprof.run("show", "--json", "--tag", tag, folder.resolve("bridge.jfr")).json();
      assertTrue(shown.get("kinds").get(kinds.get(tag)).asDouble() >= 49, shown::toString);
    }
  }

  @Test
  void spansThatNeverEndTakeBoundedMemory() throws Exception {
    assertEquals("", run(Jdk.newest(), SDK, "-Xmx48m", agent(start("event=cpu")), TRACED, "leak"));
    Profile profile = read();
    // So sudden a burst can fill the agent's buffers; then it says by how much.
    long lost = profile.losses().getOrDefault("spans_buffer_full", 0L);
    assertEquals(
        Traced.REPEATS + 2, profile.spans().size() + profile.events(OPERATION).size() + lost);
  }

  @Test
  void installingTooLateWarnsOnce() throws Exception {
    String output = run(Jdk.newest(), SDK, agent(start("event=cpu")), TRACED, "late");
    assertEquals(1, output.lines().filter(line -> line.contains("first thing in main")).count());
    assertEquals(Map.of("first", 1L, "second", 1L), byTag(readWhole(), OPERATION));
  }

  @Test
  void withoutTheProfilerTheApplicationRunsAsBefore() throws Exception {
    assertEquals("", run(Jdk.newest(), SDK, TRACED, "late"));
  }

  private static void assertRequestsAreApart(String subject, Profile profile) {
    List<RecordedEvent> activations = profile.events(ACTIVATION);
    assertEquals(Set.of("GET /orders"), profile.spansByTag().keySet());
    assertEquals(Map.of("GET /orders", (long) FanOut.REQUESTS), byTag(profile, OPERATION));
    assertEquals(IntStream.rangeClosed(1, FanOut.REQUESTS).mapToObj(FanOut::traceId).toList(),
        profile.events(OPERATION)
            .stream()
            .map(each -> each.getString("traceId"))
            .sorted()
            .toList());

    int all = 0;
    int right = 0;
    for (Profile.Sample sample : profile.samples()) {
      List<String> frames = sample.frames();
      if (frames.stream().anyMatch(frame -> frame.contains("Cpu.burn:"))) {
        int request = (int) frames.stream().filter(frame -> frame.contains(".descend:")).count();
        List<String> traces = activations.stream()
                                  .filter(activation -> holds(activation, sample))
                                  .map(activation -> activation.getString("traceId"))
                                  .toList();
        all++;
        right += traces.equals(List.of(FanOut.traceId(request))) ? 1 : 0;
      }
    }
    report("%s: %d of %d samples are on the right trace and no other", subject, right, all);
    assertTrue(all > FanOut.REQUESTS * FanOut.PARTS * FanOut.PART_MILLIS / 2, all + " samples");
    assertTrue(right >= 0.99 * all, right + " of " + all);
  }

  private static boolean holds(RecordedEvent activation, Profile.Sample sample) {
    long offset = sample.time() - activation.getLong("startTime");
    return offset >= 0 && offset <= activation.getLong("duration")
        && activation.getThread().getJavaThreadId() == sample.thread().getJavaThreadId();
  }

  private static Map<String, Long> byTag(Profile profile, String type) {
    return profile.events(type).stream().collect(
        groupingBy(event -> event.getString("tag"), counting()));
  }

  private static RecordedEvent first(Profile profile, String type, String tag) {
    return profile.events(type)
        .stream()
        .filter(event -> tag.equals(event.getString("tag")))
        .findFirst()
        .orElseThrow();
  }
}
