package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedThread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Profile.Span;
import spanprof.live.readers.Wall;
import spanprof.workloads.Kinds;

/** Each wait is recorded as the kind that it is, and a lock with whoever holds it. */
class KindsTest extends LiveTest {
  private static final String DEFAULTS = "wall=10ms,lock=10ms";
  private static final String KINDS = Kinds.class.getName() + ".";

  static Stream<Arguments> jdksAndOptions() {
    return Stream.concat(Jdk.all().map(jdk -> Arguments.of(jdk, "-Xcheck:jni")),
        Stream.of("-XX:+UseZGC", "-XX:+UseCompactObjectHeaders")
            .map(option -> Arguments.of(new Jdk(25), option)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jdksAndOptions")
  void everyLockWaitHasItsHolder(Jdk jdk, String option) throws Exception {
    Jvm jvm = profile(jdk, DEFAULTS, option);
    List<String> kinds = jdk.version() < 21 ? List.of("platform") : List.of("platform", "virtual");
    List<String> pairs = new ArrayList<>();
    for (String waiter : kinds) {
      for (String holder : kinds) {
        pairs.add(": " + waiter + " waits for " + holder);
        jvm.call("Kinds.awaitHolder", waiter, holder, pairs.get(pairs.size() - 1));
      }
    }

    Profile profile = jvm.finish();
    assertEquals(List.of(), jvm.strayOutput());
    for (String pair : pairs) {
      for (String way : List.of("monitor", "lock", "notified")) {
        Span span = profile.spans(way + pair).get(0);
        assertEquals(way.equals("lock") ? "STATE_SLEEPING" : "STATE_BLOCKED",
            mainState(profile, span), span.tag());
        List<RecordedThread> holders = holders(profile, span);
        assertFalse(holders.isEmpty(), span.tag());
        RecordedThread holder = holders.get(holders.size() / 2);
        assertTrue(holder.getJavaName().startsWith(pair.substring(pair.lastIndexOf(' ') + 1)),
            span.tag() + ": " + holder.getJavaName());
        assertTrue(Wall.in(profile)
                       .stream()
                       .map(Wall::sample)
                       .anyMatch(sample
                           -> sample.thread().getId() == holder.getId()
                               && sample.hasFrame(KINDS + "keep")),
            span.tag());
      }
    }
  }

  @Test
  void theHolderIsWhoeverHasTheLockAtThatMoment() throws Exception {
    Jvm jvm = profile(DEFAULTS);
    jvm.call("Kinds.awaitTwoHolders");

    Profile profile = jvm.finish();
    assertEquals(List.of("first", "second"),
        holders(profile, profile.spans("queued").get(0))
            .stream()
            .map(RecordedThread::getJavaName)
            .distinct()
            .toList());
  }

  @Test
  void threadsThatWaitOftenOrWereIdleAreNotStuckOnALock() throws Exception {
    Jvm jvm = profile(DEFAULTS);
    jvm.call("Kinds.waitBriefly");

    Profile profile = jvm.finish();
    assertFalse(profile.events("jdk.JavaMonitorEnter").isEmpty());
    assertEquals(List.of(),
        profile.events("spanprof.StuckThread")
            .stream()
            .filter(stuck -> stuck.getString("state").equals("STATE_BLOCKED"))
            .toList());
  }

  @OnEveryJdk
  void waitingForAnInitializerIsNoSafepoint(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, DEFAULTS, "-Xbatch", "-XX:TieredStopAtLevel=1");
    jvm.call("Kinds.awaitInitializer");

    Profile profile = jvm.finish();
    assertEquals("STATE_SLEEPING", mainState(profile, profile.spans("initializer").get(0)));
  }

  @OnEveryJdk
  void aSafepointStopsTheInterpreterAndNativeCallsToo(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "wall=2ms", "-Xint", "-Xmn256m");
    jvm.call("Stops.interpretAmidThreadDumps");

    Profile profile = jvm.finish();
    for (String tag : List.of("compute", "native")) {
      Map<String, Integer> states = states(profile, profile.spans(tag).get(0));
      assertTrue(states.getOrDefault("STATE_STOPPED", 0)
              > 10 + 5 * states.getOrDefault("STATE_SLEEPING", 0),
          tag + ": " + states);
    }
  }

  @Test
  void aPageFaultIsNoSleep() throws Exception {
    Jvm jvm = profile("wall=500us");
    // The temporary folder may be in memory.
    String file = Build.AGENT.resolveSibling("mapped-" + System.nanoTime()).toString();
    assumeTrue(jvm.callLong("Kinds.readMapped", file) > 5, "this file system keeps files cached");

    Profile profile = jvm.finish();
    Span span = profile.spans("mapped").get(0);
    Map<String, Integer> states = states(profile, span);
    report("reading a mapped file: %s", states);
    assertTrue(
        states.getOrDefault("STATE_PAGE_FAULT", 0) > 4 * states.getOrDefault("STATE_SLEEPING", 0),
        states::toString);
    assertTrue(Wall.in(profile).stream().anyMatch(wall
        -> wall.state().equals("STATE_PAGE_FAULT") && wall.sample().hasFrame(KINDS + "touch")));
  }

  private static Map<String, Integer> states(Profile profile, Span span) {
    return Wall.in(profile)
        .stream()
        .filter(wall -> span.holds(wall.sample()))
        .collect(Collectors.groupingBy(Wall::state, Collectors.summingInt(Wall::count)));
  }

  private static String mainState(Profile profile, Span span) {
    return states(profile, span)
        .entrySet()
        .stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse("none");
  }

  private static List<RecordedThread> holders(Profile profile, Span span) {
    return profile.events("spanprof.LockHolder")
        .stream()
        .filter(note -> span.holds(new Sample(note.getThread(), note.getLong("startTime"), null)))
        .map(note -> note.getThread("holder"))
        .toList();
  }
}
