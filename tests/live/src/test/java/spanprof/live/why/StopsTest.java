package spanprof.live.why;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;

class StopsTest extends LiveTest {
  /** The causes that other tests' load can truly be. */
  private static final Set<String> MILD_LOAD = Set.of("[waiting_for_cpu]", "[unexplained]");
  private static final Set<String> ANY_LOAD =
      Set.of("[waiting_for_cpu]", "[unexplained]", "[process_frozen]");

  @ParameterizedTest
  @MethodSource("spanprof.live.harness.Jdk#all")
  void blamesNoCodeForASafepoint(Jdk jdk) throws Exception {
    assertEquals("gc in [safepoint]", firstCause(jdk, "Stops.amidThreadDumps", ANY_LOAD));
  }

  @Test
  void takesNoForeignCallForASafepoint() throws Exception {
    assertEquals("wait in spanprof.workloads.Stops.sleepInLibc",
        firstCause(new Jdk(25), "Stops.inForeignCalls", ANY_LOAD));
  }

  /** The ticks that the sampler missed belong to no wait that began after the freeze. */
  @Test
  void givesAFreezeToNoLaterWait() throws Exception {
    Jvm jvm = profile("wall=5ms");
    jvm.call("Stops.napAmidFreezes");
    jvm.exit();
    List<RecordedEvent> events = RecordingFile.readAllEvents(jvm.recording());
    assertTrue(ofType(events, "spanprof.SamplerDelay").count() >= 4);
    assertEquals(List.of(),
        ofType(events, "profiler.WallClockSample")
            .filter(batch -> !batch.getString("state").equals("STATE_RUNNABLE"))
            .filter(batch -> batch.getInt("samples") > 10 && batch.getDuration("timeSpan").isZero())
            .toList());
  }

  private static Stream<RecordedEvent> ofType(List<RecordedEvent> events, String type) {
    return events.stream().filter(event -> event.getEventType().getName().equals(type));
  }

  @Test
  void namesAFrozenProcess() throws Exception {
    assertEquals(
        "runnable in [process_frozen]", firstCause(Jdk.newest(), "Stops.amidFreezes", MILD_LOAD));
  }

  private String firstCause(Jdk jdk, String workload, Set<String> ignored) throws Exception {
    Jvm jvm = profile(jdk, "wall=5ms", "-Xbatch", "-Xmn256m");
    jvm.call(workload);
    jvm.exit();
    JsonNode why = Spanprof.run("why", "--json", jvm.recording()).json();
    for (JsonNode cause : why.get("causes")) {
      String frame = cause.get("frame").asText();
      if (!ignored.contains(frame)) {
        return cause.get("kind").asText() + " in " + frame;
      }
    }
    return fail("no cause in " + why);
  }
}
