package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Wall;
import spanprof.workloads.BusySpans;

/** Under the default capture, Java opens, closes and records spans with no JNI but the clock's. */
class DirectSpansTest extends LiveTest {
  private static final String JFR_CLOCK = "-XX:+UseFastUnorderedTimeStamps";
  private static final Map<String, String> CLOCK_FRAMES =
      Map.of("agent", "java.spanprof.request.Shared.now:", "nanoTime",
          "java.lang.System.nanoTime:", "jfr", "jdk.jfr.internal.JVM.counterTime:");

  @ParameterizedTest(name = "JDK {0}, {1}")
  @CsvSource({"11,platform", "21,platform", "21,virtual", "25,virtual"})
  void compiledSpansAreWholeAndWatched(int jdk, String threadKind) throws Exception {
    run(jdk, threadKind, "tsc");
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void withoutTheRecordersClockTheAgentsOrNanoTimeIsRead(int jdk) throws Exception {
    String off = JFR_CLOCK.replace('+', '-');
    assertEquals("nanoTime", clockRead(jdk, "monotonic", off));
    Profile profile = runUntilClockIsSampled(jdk, "tsc", off);
    boolean hasCounter = profile.events("jdk.ActiveSetting")
                             .stream()
                             .anyMatch(setting -> "tsc".equals(setting.getString("value")));
    assertEquals(hasCounter ? "agent" : "nanoTime", clockIn(profile));
  }

  /** It counts either the CPU's ticks or nanoseconds, so on any machine it is one of ours. */
  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void theRecordersClockIsReadWhereItAgreesWithOurs(int jdk) throws Exception {
    List<String> read =
        List.of(clockRead(jdk, "tsc", JFR_CLOCK), clockRead(jdk, "monotonic", JFR_CLOCK));
    report("JDK %d, %s: %s", jdk, JFR_CLOCK, read);
    assertTrue(read.contains("jfr"), read.toString());
  }

  private String clockRead(int jdk, String clock, String flag) throws Exception {
    return clockIn(runUntilClockIsSampled(jdk, clock, flag));
  }

  /**
   * A clock takes about 1% of a run's 100 kernel ticks, so one run in three has no sample of it.
   */
  private Profile runUntilClockIsSampled(int jdk, String clock, String flag) throws Exception {
    for (int left = 20;; left--) {
      Profile profile = run(jdk, "platform", clock, "-Xint", flag);
      if (left == 0
          || profile.samples().stream().anyMatch(each
              -> each.hasFrame(BusySpans.class.getName() + ".skip:")
                  && CLOCK_FRAMES.values().stream().anyMatch(each::hasFrame))) {
        return profile;
      }
    }
  }

  /** Of an interpreted run, in which each native call has a frame. */
  private static String clockIn(Profile profile) {
    List<Sample> skipping = profile.samples()
                                .stream()
                                .filter(each -> each.hasFrame(BusySpans.class.getName() + ".skip:"))
                                .toList();
    long inOtherNatives =
        skipping.stream()
            .filter(each
                -> Stream.of("open", "close", "now")
                    .anyMatch(name -> each.hasFrame("one.profiler.AgentLink." + name + ":")))
            .count();
    assertTrue(inOtherNatives <= 1, inOtherNatives + " of " + skipping.size());
    List<String> read =
        CLOCK_FRAMES.keySet()
            .stream()
            .filter(
                clock -> skipping.stream().anyMatch(each -> each.hasFrame(CLOCK_FRAMES.get(clock))))
            .toList();
    assertEquals(1, read.size(), read + " in " + skipping.size() + " samples");
    return read.get(0);
  }

  private Profile run(int jdk, String threadKind, String clock, String... flags) throws Exception {
    Jvm jvm = profile(new Jdk(jdk), "auto,wall,lock,interval=1ms,clock=" + clock,
        Stream.concat(Stream.of("-XX:+UnlockExperimentalVMOptions"), Stream.of(flags))
            .toArray(String[] ::new));
    long furthest = jvm.callLong("BusySpans.run", threadKind);
    assertTrue(furthest < 1000, "a start is " + furthest + " ns off the samples' clock");

    Profile profile = jvm.finish();
    assertEquals(BusySpans.ENDED, profile.spans("ended").size());
    assertEquals(Map.of(), profile.losses());
    Profile.Span nap = profile.spans("nap").get(0);
    assertTrue(profile.spans("ended").stream().allMatch(
        span -> span.thread().getId() == nap.thread().getId()));
    int intervals = Wall.in(profile)
                        .stream()
                        .filter(wall -> nap.holds(wall.sample()))
                        .mapToInt(Wall::count)
                        .sum();
    assertTrue(intervals >= BusySpans.NAP_MILLIS / 10 / 2, intervals + " intervals of the sleep");
    assertEquals(List.of(), profile.events("spanprof.OpenSpan"));
    return profile;
  }
}
