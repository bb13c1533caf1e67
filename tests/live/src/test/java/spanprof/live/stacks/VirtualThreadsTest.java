package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Profile.Span;
import spanprof.workloads.VirtualThreads;

/** A virtual thread is a thread of its own, on whichever carrier it runs. */
class VirtualThreadsTest extends LiveTest {
  private static final String WORKLOAD = "spanprof.workloads.VirtualThreads.";
  private static final String ROOT = "jdk.internal.vm.Continuation.enter";

  static Stream<Jdk> jdks() {
    return Jdk.all().filter(jdk -> jdk.version() >= 21);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jdks")
  void samplesAndSpansFollowTheThread(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=1ms");
    jvm.call("VirtualThreads.prepare");
    serveAndCheck(jdk, jvm);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jdks")
  void theyDoSoForThreadsOlderThanAnAttach(Jdk jdk) throws Exception {
    Jvm jvm = start(jdk);
    jvm.call("VirtualThreads.prepare");
    jvm.command(startWith("interval=1ms"));
    serveAndCheck(jdk, jvm);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jdks")
  void aMillionShortThreadsLeaveMemoryFlat(Jdk jdk) throws Exception {
    // The heap is resident from the start, and C1 needs little memory, so growth is the agent's.
    Jvm jvm = profile(jdk, "interval=1ms", "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch",
        "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
    jvm.call("VirtualThreads.churn", 400);
    long before = residentKilobytes(jvm);
    jvm.call("VirtualThreads.churn", 1000);
    long growth = residentKilobytes(jvm) - before;
    jvm.exit();

    String summary = Command.outputOf(jdk.tool("jfr"), "summary", jvm.recording());
    long spans = numberAfter(Profile.SPAN, summary);
    report("%s: a million virtual threads add %d kB; %d spans", jdk, growth, spans);
    assertEquals(1_400_000, spans);
    assertTrue(growth < 16_000, growth + " kB is 16 bytes or more for each thread");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("jdks")
  void waitsOutlastManyEndedThreadsAndContentionNeverHangs(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "event=wall,lock=0");
    jvm.call("VirtualThreads.interruptWhileYielding", 1000);
    jvm.call("VirtualThreads.churn", 140); // More than can be watched at once.
    jvm.call("Waits.twice", "virtual", 30);

    Profile profile = jvm.finish();
    assertEquals(Map.of(), profile.losses());
    Span sleep = profile.spans("sleep 2").get(0);
    assertTrue(profile.events("profiler.WallClockSample")
            .stream()
            .anyMatch(event
                -> sleep.holds(new Sample(
                    event.getThread("sampledThread"), event.getLong("startTime"), null))));
  }

  private static void serveAndCheck(Jdk jdk, Jvm jvm) throws Exception {
    jvm.call("VirtualThreads.serve");
    Profile profile = jvm.finish();
    List<Sample> working =
        profile.samples().stream().filter(each -> each.hasFrame(WORKLOAD + "work:")).toList();
    assertAll(()
                  -> assertSpansNameTheirThread(profile),
        ()
            -> assertInOwnSpans(jdk, profile, working),
        ()
            -> assertKeptExactlyTheSampled(profile),
        ()
            -> assertWholeOrMarked(jdk, profile, working),
        () -> assertEquals(VirtualThreads.THREADS, threadsOfSpansInJmc(jvm.recording())));
  }

  private static void assertSpansNameTheirThread(Profile profile) {
    List<Span> requests = tagged("request ", profile.spans());
    assertEquals(VirtualThreads.THREADS * VirtualThreads.REQUESTS, requests.size());
    for (Span span : requests) {
      assertEquals("request " + span.thread().getJavaThreadId(), span.tag());
    }
    assertEquals(VirtualThreads.THREADS,
        requests.stream().map(span -> span.thread().getOSThreadId()).distinct().count());
  }

  /** Requests all overlap, but a thread is within a slice only while it is really running. */
  private static void assertInOwnSpans(Jdk jdk, Profile profile, List<Sample> working) {
    Map<Long, List<Span>> spansByThread =
        profile.spans().stream().collect(Collectors.groupingBy(span -> span.thread().getId()));
    Findings astray = new Findings("samples not in just their own request and slice");
    for (Sample sample : working) {
      List<Span> holders = spansByThread.getOrDefault(sample.thread().getId(), List.of())
                               .stream()
                               .filter(span -> span.holds(sample) && !span.tag().equals("kept"))
                               .toList();
      long id = sample.thread().getJavaThreadId();
      List<String> tags = holders.stream().map(Span::tag).sorted().toList();
      if (!tags.equals(List.of("request " + id, "slice " + id))) {
        astray.add("thread " + id + " in " + tags.stream().limit(3).toList());
      }
    }
    report("%s: of %d samples on virtual threads, %s", jdk, working.size(), astray);
    astray.assertAtMostPercent(1, working.size());
  }

  /** A request ends just before its "kept" span does, so a sample can fall between the two ends. */
  private static void assertKeptExactlyTheSampled(Profile profile) {
    List<Span> kept = profile.spans("kept");
    Predicate<Span> sampled = span -> profile.samples().stream().anyMatch(span::holds);
    Function<Span, List<Long>> key = span -> List.of(span.thread().getId(), span.start());
    Set<List<Long>> keys = kept.stream().map(key).collect(Collectors.toSet());
    assertFalse(kept.isEmpty());
    assertEquals(0, kept.stream().filter(sampled.negate()).count(),
        "spans kept with no sample, of " + kept.size());
    assertEquals(0,
        tagged("request ", profile.spans())
            .stream()
            .filter(span -> !keys.contains(key.apply(span)))
            .filter(sampled)
            .count(),
        "sampled spans skipped, beside " + kept.size() + " kept");
  }

  private static void assertWholeOrMarked(Jdk jdk, Profile profile, List<Sample> working) {
    Findings wrong = new Findings("stacks neither whole nor marked as cut");
    int truncated = 0;
    for (Sample sample : working) {
      List<Frame> frames = Frame.of(sample);
      Frame end = Frame.outermost(frames);
      long depth = frames.stream().filter(each -> each.name().equals(WORKLOAD + "descend")).count();
      boolean marked = sample.stack().isTruncated();
      truncated += marked ? 1 : 0;
      if (marked ? !end.isMarker() : !end.name().equals(ROOT) || depth != VirtualThreads.DEPTH) {
        wrong.add("truncated " + marked + ", " + depth + " deep, ends at " + end);
      }
    }
    report("%s: %d of %d virtual stacks are truncated", jdk, truncated, working.size());
    wrong.assertNone();
    long counted = profile.events("spanprof.TruncatedStacks")
                       .stream()
                       .mapToLong(event -> event.getLong("count"))
                       .sum();
    assertTrue(truncated == 0 || counted > 0, "no truncated stack was counted");
  }

  private static long threadsOfSpansInJmc(Path file) throws Exception {
    return JfrLoaderToolkit.loadEvents(file.toFile())
        .apply(ItemFilters.type(Profile.SPAN))
        .stream()
        .flatMap(spans
            -> spans.stream().map(
                JfrAttributes.EVENT_THREAD.getAccessor(spans.getType())::getMember))
        .distinct()
        .count();
  }

  private static List<Span> tagged(String prefix, List<Span> spans) {
    return spans.stream().filter(span -> span.tag().startsWith(prefix)).toList();
  }

  private static long residentKilobytes(Jvm jvm) throws IOException {
    return numberAfter("RssAnon:", Files.readString(Path.of("/proc/" + jvm.pid() + "/status")));
  }

  private static long numberAfter(String label, String text) {
    Matcher matcher = Pattern.compile(Pattern.quote(label) + "\\s+(\\d+)").matcher(text);
    assertTrue(matcher.find(), text);
    return Long.parseLong(matcher.group(1));
  }
}
