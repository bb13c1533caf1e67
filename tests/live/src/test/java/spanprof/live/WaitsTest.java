package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Profile.Span;
import spanprof.live.readers.Reader;
import spanprof.live.readers.Wall;
import spanprof.workloads.Waits;

/** Time off the CPU is recorded in the right span, with its stack, its kind and a lock's holder. */
class WaitsTest extends LiveTest {
  private static final int WALL_MILLIS = 2;
  private static final String FULL = "wall=" + WALL_MILLIS + "ms,lock=1ms";
  private static final String WAITS = "spanprof.workloads.Waits.";
  private static final int MILLIS = 150;

  /** With a lock threshold below the interval, virtual threads report their mounts throughout. */
  static Stream<Arguments> jdksAndThreads() {
    String polled = "wall=" + WALL_MILLIS + "ms,lock=" + WALL_MILLIS + "ms";
    return Stream.concat(Jdk.all().map(jdk -> Arguments.of(jdk, "platform", FULL)),
        Jdk.all()
            .filter(jdk -> jdk.version() >= 21)
            .flatMap(jdk
                -> Stream.of(
                    Arguments.of(jdk, "virtual", FULL), Arguments.of(jdk, "virtual", polled))));
  }

  @ParameterizedTest(name = "{0}, {1}, {2}")
  @MethodSource("jdksAndThreads")
  void eachWaitLandsInItsSpan(Jdk jdk, String kind, String options) throws Exception {
    Jvm jvm = start(jdk, "-Xcheck:jni");
    jvm.call("Waits.each", kind, 1);
    jvm.command(startWith(options));
    jvm.call("Waits.each", kind, MILLIS);
    jvm.call("Waits.twice", kind, MILLIS / 2);
    Profile quiet = Profile.read(stopped(jvm));
    jvm.command(startWith(options));
    jvm.call("Waits.emitted", kind, MILLIS);
    Profile emitted = jvm.finish();
    assertEquals(List.of(), jvm.strayOutput());

    assertFilled(quiet, "sleep", "STATE_SLEEPING", "java.lang.Thread.sleep");
    assertFilled(quiet, "sleep 1", "STATE_SLEEPING", "java.lang.Thread.sleep");
    assertFilled(quiet, "sleep 2", "STATE_SLEEPING", "java.lang.Thread.sleep");
    assertFilled(quiet, "socket", "STATE_SLEEPING", WAITS + "readUntilTimeout");
    assertFilled(quiet, "monitor", "STATE_BLOCKED", WAITS + "underMonitor");
    assertFilled(quiet, "lock", "STATE_SLEEPING", WAITS + "underLock");
    assertFilled(quiet, "kept", "STATE_SLEEPING", "java.lang.Thread.sleep");
    assertFilled(emitted, "emitted", "STATE_SLEEPING", "java.lang.Thread.sleep");
    assertTrue(quiet.spans("skipped").stream().allMatch(span -> holdsAnySample(quiet, span)));
    int outside = millis(quiet,
        wall
        -> !wall.sample().isOn(Waits.HOLDER)
            && quiet.spans().stream().noneMatch(span -> span.holds(wall.sample())));
    assertTrue(outside < MILLIS / 4, outside + " ms were sampled outside spans");

    assertLockEvent(quiet, "monitor", "jdk.JavaMonitorEnter", "monitorClass", "java.lang.Object");
    assertLockEvent(quiet, "lock", "jdk.ThreadPark", "parkedClass",
        "java.util.concurrent.locks.ReentrantLock$NonfairSync");
    assertHolder(quiet, "monitor");
    assertHolder(quiet, "lock");
  }

  @OnEveryJdk
  void timeoutsRunTheirCourseAndPausesAreRecorded(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "wall=200us,lock=0", "-XX:+UseSerialGC", "-Xmn200m");
    assertEquals(0, jvm.callLong("Waits.earlyReturns", 60));
    long before = jvm.callLong("Waits.collectorMillis");
    long start = jvm.callLong("Spans.timestamp");
    jvm.call("JvmWork.collectGarbage", 3);
    long reported = jvm.callLong("Waits.collectorMillis") - before;

    Profile profile = jvm.finish();
    assertFalse(Wall.in(profile).isEmpty());
    List<RecordedEvent> pauses = profile.events("spanprof.GcPause")
                                     .stream()
                                     .filter(pause -> pause.getLong("startTime") > start)
                                     .toList();
    assertEquals(3, pauses.size());
    double recorded = pauses.stream().mapToLong(pause -> pause.getDuration().toNanos()).sum() / 1e6;
    assertEquals(reported, recorded, 10 + reported * 0.2);
    Reader.loadInAllAndJfrTool(jvm.recording());
  }

  @Test
  void runningAndWaitingForACpuAddUpToTheSpan() throws Exception {
    Jvm jvm = profile(FULL + ",interval=1ms");
    jvm.call("Waits.crowd", 150);

    Profile profile = jvm.finish();
    List<Span> spans = profile.spans("crowd");
    double elapsed = spans.stream().mapToLong(span -> span.duration().toMillis()).sum();
    Predicate<Wall> inSpans = wall -> spans.stream().anyMatch(span -> span.holds(wall.sample()));
    int running = millis(profile, inSpans.and(wall -> wall.state().equals("STATE_RUNNABLE")));
    int queued = millis(profile, inSpans.and(wall -> wall.state().equals("STATE_WAITING_FOR_CPU")));
    report(
        "crowd: %d ms running and %d ms waiting for a CPU, of %.0f ms", running, queued, elapsed);
    assertEquals(150.0 * spans.size(), running, 15.0 * spans.size());
    assertEquals(elapsed, running + queued, elapsed * 0.25);
  }

  @Test
  void emittingAStartedSpanEndsIt() throws Exception {
    Jvm jvm = profile(FULL);
    jvm.call("Waits.startedAndEmitted");

    Profile profile = jvm.finish();
    assertEquals(List.of(), profile.events("spanprof.OpenSpan"));
    assertEquals("main", profile.spans("here").get(0).thread().getJavaName());
    assertNull(profile.spans("there").get(0).thread());
  }

  @Test
  void eventWallCoversEveryThreadAndNoCpuSamples() throws Exception {
    Jvm jvm = profile("event=wall,interval=" + WALL_MILLIS + "ms");
    jvm.call("Sequence.pause", 300);
    jvm.call("Cpu.burn", 200);

    Profile profile = jvm.finish();
    assertEquals(List.of(), profile.samples());
    assertTrue(millis(profile, wall -> wall.sample().isOn("Finalizer")) > 450);
    assertTrue(
        millis(profile, wall -> wall.sample().hasFrame("spanprof.workloads.Sequence.pause")) > 250);
    assertEquals(200,
        millis(profile,
            wall
            -> wall.state().equals("STATE_RUNNABLE")
                && wall.sample().hasFrame("spanprof.workloads.Cpu.burn:")),
        30);
  }

  private static Path stopped(Jvm jvm) throws Exception {
    jvm.command("stop");
    return jvm.recording();
  }

  /** The rest of the span can be time waiting for a CPU, on a busy machine. */
  private static void assertFilled(Profile profile, String tag, String state, String frame) {
    Span span = profile.spans(tag).get(0);
    List<Wall> walls = Wall.in(profile).stream().filter(wall -> span.holds(wall.sample())).toList();
    assertTrue(walls.stream().allMatch(wall -> wall.lastTime() <= span.end()),
        tag + ": a batch outlasts the span");
    int matching = millis(profile,
        wall
        -> span.holds(wall.sample()) && wall.state().equals(state)
            && wall.sample().hasFrame(frame));
    // A virtual thread that blocks its carrier is walked from outside, up to its frozen frames.
    assertTrue(walls.stream().noneMatch(wall
                   -> wall.state().equals("STATE_SLEEPING") && wall.sample().hasFrame(frame)
                       && wall.sample().stack().isTruncated()),
        tag);
    long duration = span.duration().toMillis();
    assertEquals(duration, matching, 10 + duration * 0.2,
        ()
            -> tag + ": "
            + walls.stream()
                .map(wall -> wall.state() + " " + wall.count() + " x " + wall.sample().frames())
                .toList());
  }

  private static void assertLockEvent(
      Profile profile, String tag, String type, String field, String lockClass) {
    Span span = profile.spans(tag).get(0);
    List<RecordedEvent> events = within(span, profile.events(type));
    assertEquals(Set.of(lockClass),
        events.stream().map(event -> event.getClass(field).getName()).collect(Collectors.toSet()),
        tag);
    long nanos = events.stream().mapToLong(event -> event.getDuration().toNanos()).sum();
    assertTrue(nanos <= span.duration().toNanos() && nanos > span.duration().toNanos() * 0.8,
        tag + ": " + nanos);
    assertTrue(new Sample(null, 0, events.get(0).getStackTrace()).hasFrame(WAITS + "under"), tag);
  }

  private static void assertHolder(Profile profile, String tag) {
    Span span = profile.spans(tag).get(0);
    List<RecordedEvent> holders = within(span, profile.events("spanprof.LockHolder"));
    assertEquals(List.of(Waits.HOLDER),
        holders.stream().map(event -> event.getThread("holder").getJavaName()).distinct().toList(),
        tag);
    long holder = holders.get(0).getThread("holder").getId();
    assertTrue(
        millis(profile,
            wall
            -> wall.sample().thread().getId() == holder && wall.sample().hasFrame(WAITS + "holdUp"))
            > MILLIS / 2,
        tag);
  }

  private static boolean holdsAnySample(Profile profile, Span span) {
    return Stream.concat(profile.samples().stream(), Wall.in(profile).stream().map(Wall::sample))
        .anyMatch(span::holds);
  }

  private static List<RecordedEvent> within(Span span, List<RecordedEvent> events) {
    return events.stream()
        .filter(
            event -> span.holds(new Sample(event.getThread(), event.getLong("startTime"), null)))
        .toList();
  }

  private static int millis(Profile profile, Predicate<Wall> chosen) {
    return WALL_MILLIS * Wall.in(profile).stream().filter(chosen).mapToInt(Wall::count).sum();
  }
}
