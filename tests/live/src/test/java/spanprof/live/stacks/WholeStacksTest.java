package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.readers.Profile.Sample;

/** In real programs, nearly every stack reaches the thread's first frame. */
class WholeStacksTest extends LiveTest {
  private static final String ROOT = "spanprof.workloads.Driver.main";

  @OnEveryJdk
  void stacksOfCompilerAndDatabaseReachTheRoot(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=1ms");
    long start = jvm.callLong("Spans.timestamp");
    Path sources = Build.PROJECT.resolve("src/main/java/spanprof/workloads");
    assertEquals(0, jvm.callLong("Javac.compile", sources), jvm.stderr());
    jvm.call("Database.query");
    long end = jvm.callLong("Spans.timestamp");

    // Each alone has too few signals here to settle 1%; scripts/bench runs each for longer.
    assertWhole(jdk, "javac and H2", between(start, end, jvm.finish().samplesOn("main")));
  }

  private static List<Sample> between(long start, long end, List<Sample> samples) {
    return samples.stream().filter(each -> start <= each.time() && each.time() < end).toList();
  }

  private static void assertWhole(Jdk jdk, String program, List<Sample> samples) {
    Findings cut = new Findings("samples short of the root");
    Findings unmarked = new Findings("samples short of the root, yet not marked truncated");
    for (Sample sample : samples) {
      List<Frame> frames = Frame.of(sample);
      if (sample.stack().isTruncated() || !Frame.outermost(frames).name().equals(ROOT)) {
        List<Frame> end = frames.subList(Math.max(0, frames.size() - 3), frames.size());
        cut.add(end);
        if (!sample.stack().isTruncated()) {
          unmarked.add(end);
        }
      }
    }
    report("%s, %s: %.2f%% of %d samples reach the root; %s", jdk, program,
        100 - 100.0 * cut.count() / samples.size(), samples.size(), cut);
    cut.assertAtMostPercent(1, samples.size());
    unmarked.assertNone();
  }
}
