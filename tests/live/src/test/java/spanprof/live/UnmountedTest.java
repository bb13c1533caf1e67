package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Profile.Span;
import spanprof.live.readers.Wall;
import spanprof.workloads.Unmounted;

/** Unmounted virtual threads are polled with true stacks, however many there are. */
class UnmountedTest extends LiveTest {
  private static final String OWN = Unmounted.class.getName();
  private static final String METHODS = OWN + "::";

  static Stream<Arguments> jdksAndCompilers() {
    return Stream.of(21, 25).flatMap(jdk
        -> Stream
            .of("-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation",
                "-XX:CompileCommand=exclude," + METHODS + "wideStep",
                "-XX:CompileCommand=exclude," + METHODS + "descend")
            .map(option -> Arguments.of(new Jdk(jdk), option)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jdksAndCompilers")
  void aPolledStackIsTheOneThatTheJvmGives(Jdk jdk, String compiler) throws Exception {
    Jvm jvm = profile(jdk, "wall=5ms", "-XX:CompileCommand=quiet", compiler, "-Xbatch",
        "-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames");
    jvm.call("Unmounted.warmUp");
    Map<String, String> stacks = new TreeMap<>();
    // Before JDK 24, a thread that waits for a monitor keeps its carrier.
    for (String how : jdk.version() < 24 ? List.of("park") : List.of("park", "monitor", "wait")) {
      stacks.put(how, jvm.call("Unmounted.waitDeeply", how, 150));
    }

    Profile profile = jvm.finish();
    stacks.forEach((how, stack) -> {
      Span span = profile.spans(how).get(0);
      Wall longest = Wall.in(profile)
                         .stream()
                         .filter(wall -> span.holds(wall.sample()))
                         .filter(wall -> wall.sample().frames().size() > 2 * Unmounted.DEPTH)
                         .max(Comparator.comparing(Wall::count))
                         .orElseThrow();
      assertEquals(how.equals("monitor") ? "STATE_BLOCKED" : "STATE_SLEEPING", longest.state());
      assertFalse(longest.sample().stack().isTruncated(), how);
      assertEquals(comparable(List.of(stack.split(" "))), comparable(longest.sample().frames()));
    });
  }

  @ParameterizedTest(name = "JDK {0}, {1}")
  @CsvSource({"21,G1GC", "21,ZGC", "25,ParallelGC", "25,ZGC", "25,ShenandoahGC"})
  void stacksStayTrueWhileThreadsRunAndTheHeapMoves(int jdk, String collector) throws Exception {
    Jvm jvm = profile(new Jdk(jdk), "wall=500us", "-XX:+Use" + collector, "-Xmx64m");
    jvm.call("Unmounted.alternate", 1200);

    Profile profile = jvm.finish();
    Map<Long, TreeMap<Long, Span>> spans =
        profile.spans().stream().collect(Collectors.groupingBy(span
            -> span.thread().getId(),
            Collectors.toMap(Span::start, span -> span, (a, b) -> a, TreeMap::new)));
    List<Wall> polled = Wall.in(profile).stream().filter(UnmountedTest::isPolled).toList();
    report("JDK %d, %s: %d polled stacks", jdk, collector, polled.size());
    assertTrue(polled.size() > 200, "only " + polled.size() + " polled stacks");
    for (Wall wall : polled) {
      Sample sample = wall.sample();
      Span span = spans.get(sample.thread().getId()).floorEntry(sample.time()).getValue();
      assertTrue(wall.lastTime() <= span.end(), "a batch outlasts its span");
      assertFalse(sample.stack().isTruncated(), sample.frames()::toString);
      assertEquals(Unmounted.DEPTH,
          sample.frames().stream().filter(at -> at.startsWith(OWN + "." + span.tag())).count(),
          sample.frames()::toString);
    }
  }

  /** The smaller crowd is thinned for its cost, and the larger also fills the first tables. */
  @ParameterizedTest(name = "JDK {0}, {1} threads, {2}")
  @CsvSource({"21,800,own", "21,30000,own", "25,800,own", "25,30000,own", "25,10000,asgct"})
  void aCrowdsWaitsAddUp(int jdk, int size, String walker) throws Exception {
    Jvm jvm = profile(
        new Jdk(jdk), "wall=10ms,lock=10ms" + (walker.equals("own") ? "" : ",walker=" + walker));
    jvm.call("Unmounted.crowd", size, 2000);

    Profile profile = jvm.finish();
    assertEquals(Map.of(), profile.losses());
    assertFalse(profile.events("spanprof.Thinning").isEmpty());
    Map<Long, List<Wall>> walls =
        Wall.in(profile).stream().collect(Collectors.groupingBy(w -> w.sample().thread().getId()));
    for (String tag : List.of("early", "crowd")) {
      long elapsed = 0;
      long sampled = 0;
      for (Span span : profile.spans(tag)) {
        List<Wall> own = walls.getOrDefault(span.thread().getId(), List.of());
        assertTrue(
            own.stream().allMatch(w -> span.holds(w.sample()) && w.lastTime() <= span.end()));
        elapsed += span.duration().toMillis();
        sampled += 10L * own.stream().mapToInt(Wall::count).sum();
      }
      report("JDK %d, %d threads, %s: %d ms sampled of %d", jdk, size, tag, sampled, elapsed);
      assertEquals(elapsed, sampled, 0.1 * elapsed, tag);
    }
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {21, 25})
  void pollingKeepsNoThreadAlive(int jdk) throws Exception {
    Jvm jvm = profile(new Jdk(jdk), "wall=10ms", "-Xcheck:jni");
    for (String ending : List.of("closed", "open")) {
      assertEquals("true", jvm.call("Unmounted.isLetGo", ending, 1), ending);
      assertEquals("true", jvm.call("Unmounted.isLetGo", ending, 3000), ending);
    }
    jvm.call("Unmounted.sleepIn", "after", 300);

    Profile profile = jvm.finish();
    assertEquals(List.of(), jvm.strayOutput());
    Span span = profile.spans("after").get(0);
    List<Wall> walls = Wall.in(profile)
                           .stream()
                           .filter(wall -> span.holds(wall.sample()) && isPolled(wall))
                           .toList();
    assertEquals(span.duration().toMillis(), 10 * walls.stream().mapToInt(Wall::count).sum(), 100);
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {21, 25})
  void waitingForACarrierIsNoSleep(int jdk) throws Exception {
    Jvm jvm = profile(new Jdk(jdk), "wall=10ms", "-Djdk.virtualThreadScheduler.parallelism=1");
    jvm.call("Unmounted.napBehindAHog", 400);

    Profile profile = jvm.finish();
    Span span = profile.spans("nap").get(0);
    int queued = Wall.in(profile)
                     .stream()
                     .filter(wall -> span.holds(wall.sample()))
                     .filter(wall -> wall.state().equals("STATE_WAITING_FOR_CPU"))
                     .mapToInt(Wall::count)
                     .sum();
    assertTrue(10 * queued > span.duration().toMillis() / 2, queued + " of " + span.duration());
  }

  @Test
  void shortWaitsThatAPauseStretchesAreSampled() throws Exception {
    Jvm jvm = profile(new Jdk(25), "wall=10ms,lock=10ms", "-XX:+UseSerialGC");
    jvm.call("Unmounted.napAmidPauses", 20);

    Profile profile = jvm.finish();
    long elapsed = profile.spans().stream().mapToLong(span -> span.duration().toNanos()).sum();
    int sampled = 10 * Wall.in(profile).stream().mapToInt(Wall::count).sum();
    report("naps amid pauses: %d ms sampled of %.0f", sampled, elapsed / 1e6);
    assertEquals(elapsed / 1e6, sampled, 0.25 * elapsed / 1e6);
  }

  @Test
  void manyShortLockWaitsAreNotTakenForALongOne() throws Exception {
    Jvm jvm = profile(new Jdk(25), "wall=50ms,lock=50ms");
    long longest = jvm.callLong("Unmounted.contendBriefly", 600);

    Profile profile = jvm.finish();
    assertFalse(profile.events("spanprof.LockHolder").isEmpty());
    profile.events("jdk.ThreadPark")
        .forEach(
            wait -> assertTrue(wait.getDuration().toNanos() <= longest * 1.01, wait::toString));
  }

  /**
   * The JVM's own walk, which a thread uses to report, leaves out the frames of the yield. A thread
   * that has them on its carrier may be cut at its frozen frames.
   */
  private static boolean isPolled(Wall wall) {
    return !wall.state().equals("STATE_RUNNABLE")
        && wall.sample().frames().get(0).startsWith("jdk.internal.vm.Continuation.yield0:")
        && !wall.sample().hasFrame(".[frozen_frames]");
  }

  /** From the first frame that both have. Generated classes and native methods have no lines. */
  private static List<String> comparable(List<String> frames) {
    return frames.stream()
        .dropWhile(frame -> frame.matches(".*\\.yield(0|Continuation)?:.*"))
        .filter(frame -> !frame.contains(".Continuation.enter"))
        .map(frame -> frame.replaceFirst("[+./]0x\\p{XDigit}+", "").replaceFirst(":-\\d$", ""))
        .toList();
  }
}
