package spanprof.live.why;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;

/** Another test's load would be a true cause of slowness, and not the planted one. */
@Isolated
class WhyTest extends LiveTest {
  /** As in `spanprof run` and `spanprof record`. */
  private static final String CAPTURE = "wall=10ms,lock=10ms";
  private static final String SERVICE = "spanprof.workloads.Planted.";
  private static final int HITS = 16;
  /** Other runs of the same tests: -Dspanprof.seed=N. Even seeds use a monitor. */
  private static final int SEED = Integer.getInteger("spanprof.seed", 0);

  @ParameterizedTest(name = "JDK {0}, {1} threads, seed {2}")
  @CsvSource({"17,platform,1", "17,platform,2", "21,virtual,3", "25,virtual,4", "23,platform,5",
      "24,virtual,6", "26,platform,7", "27,virtual,8"})
  void
  ranksEachPlantedCauseFirst(int jdk, String threads, int seed) throws Exception {
    Jvm jvm = profile(new Jdk(jdk), CAPTURE);
    String truths = jvm.call("Planted.serve", SEED + seed, threads, HITS);
    jvm.exit();
    JsonNode why = Spanprof.run("why", "--json", jvm.recording()).json();
    assertFinds(why, truths, "cpu lock io wait gc", "JDK " + jdk + ", " + threads + " threads");
    if (threads.equals("platform")) {
      JsonNode lock = firstCause(why, "lock");
      assertEquals("janitor", lock.path("holder_thread").asText(), lock::toString);
      assertTrue(lock.get("holder").toString().contains(SERVICE + "rewriteLedger"), lock::toString);
    }
    assertShowsOneSleep(jvm.recording());
  }

  @Test
  void findsTheWaitsInAJvmThatItCannotWalk() throws Exception {
    Jvm jvm = profile(
        Jdk.newest(), CAPTURE, "-agentpath:" + Build.MISLEADING_AGENT + "=-nmethod::_entry_bci");
    String truths = jvm.call("Planted.serve", SEED + 9, "platform", HITS);
    jvm.exit();
    jvm.messages().assertOne("warning", "nmethod::_entry_bci", "AsyncGetCallTrace");
    Spanprof.Result why = Spanprof.run("why", "--json", jvm.recording());
    assertFinds(why.json(), truths, "cpu lock io wait gc", "an unknown JVM");
    assertEquals("janitor", firstCause(why.json(), "lock").path("holder_thread").asText());
    why.messages().assertOne("warning", "taken by the JVM");
  }

  /** Its files tell neither GC pauses nor waits for a CPU. */
  @Test
  void findsTheWaitsInAsyncProfilersFile() throws Exception {
    Path jar = Build.PROJECT.resolve("target/peer/async-profiler.jar");
    Path peer = folder.resolve("peer.so");
    try (FileSystem zip = FileSystems.newFileSystem(jar)) {
      Files.copy(zip.getPath("linux-x64/libasyncProfiler.so"), peer);
    }
    Jvm jvm = start(Jdk.newest(), "-Xbootclasspath/a:" + jar,
        "-agentpath:" + peer + "=" + startWith("event=ctimer," + CAPTURE));
    String truths = jvm.call("Planted.serve", SEED + 5, "platform", HITS);
    jvm.exit();
    JsonNode why = Spanprof.run("why", "--json", jvm.recording()).json();
    assertFinds(why, truths, "lock io wait", "async-profiler");
    assertTrue(why.get("notes").toString().contains("GC pauses"), why::toString);
  }

  @Test
  void inventsNoCauseInASteadyService() throws Exception {
    Jvm jvm = profile(CAPTURE);
    jvm.call("Planted.serveSteadily", SEED, "platform", 2000);
    jvm.exit();
    JsonNode why = Spanprof.run("why", "--json", jvm.recording()).json();
    assertEquals(4, why.get("tags").size());
    // A machine that has other work to do really does keep requests waiting. No code is to blame.
    Set<String> machine = Set.of("runnable", "unexplained");
    why.get("causes").forEach(
        cause -> assertTrue(machine.contains(cause.get("kind").asText()), why::toString));
  }

  private static void assertFinds(JsonNode why, String truths, String kinds, String run) {
    // A host that takes the CPU away adds true delays of the same kinds, which nobody planted.
    double stalled = Double.parseDouble(truths.split(";stalled ")[1].split(";")[0]);
    report("%s: stalled for %.1f%% of the time", run, 100 * stalled);
    assertAll(Arrays.stream(kinds.split(" ")).map(kind -> () -> {
      String[] truth = (";" + truths).split(";" + kind + " ")[1].split("[ ;]");
      double planted = Double.parseDouble(truth[1]);
      JsonNode cause = firstCause(why, kind);
      // The machine may slow down a few more requests than the service does.
      double excess = cause.get("total_excess_ms").asDouble() / HITS;
      report("%s: %s %.1f ms for %.1f ms planted (%+.1f%%); excess_ms %.1f", run, kind, excess,
          planted, 100 * (excess / planted - 1), cause.get("excess_ms").asDouble());
      String found = cause + " in " + why.get("tags");
      String frame = kind.equals("gc") ? "[gc_pause]" : SERVICE + truth[0];
      assertEquals(kind, cause.get("kind").asText(), found);
      assertEquals(frame, cause.get("frame").asText(), found);
      assertEquals(planted, excess, planted * (0.2 + stalled), found);
    }));
  }

  private static void assertShowsOneSleep(Path recording) throws Exception {
    JsonNode listed =
        Spanprof.run("spans", "--json", "--tag", "wait", "--slowest", 8, recording).json();
    JsonNode shown = Spanprof.run("show", "--json", "--tag", "wait", "--rank", 8, recording).json();
    assertEquals(listed.get("spans").get(7).get("start"), shown.get("start"));
    double duration = shown.get("duration_ms").asDouble();
    double sum = 0;
    for (JsonNode millis : shown.get("kinds")) {
      sum += millis.asDouble();
    }
    assertEquals(duration, sum, 1e-5);
    assertTrue(shown.get("kinds").get("wait").asDouble() > duration / 2, shown::toString);
  }

  /** On a busy machine, a CPU burst truly waits for a CPU for longer than it runs. */
  private static JsonNode firstCause(JsonNode why, String tag) {
    for (JsonNode cause : why.get("causes")) {
      boolean crowdedOut = tag.equals("cpu") && cause.get("kind").asText().equals("runnable");
      if (cause.get("tag").asText().equals(tag) && !crowdedOut) {
        return cause;
      }
    }
    return fail("no cause for " + tag + " in " + why);
  }
}
