package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.readers.JfrconvReader;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Reader;
import spanprof.workloads.Database;

/** Real programs run under the agent, and their recordings open in the tools people have. */
@Tag("slow")
class RealProgramsTest extends LiveTest {
  @OnEveryJdk
  void compilerRecordingLoadsInEveryReader(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=4ms");
    Path sources = Build.PROJECT.resolve("src/main/java/spanprof/workloads");
    assertEquals(0, jvm.callLong("Javac.compile", sources), jvm.stderr());
    jvm.exit();

    Path file = jvm.recording();
    Profile profile =
        jdk.equals(Jdk.newest()) ? Reader.loadInAllAndJfrTool(file) : Reader.loadInAll(file);
    assertEquals(Map.of("compile", 1L), profile.spansByTag());
    assertMostSpanSamplesAreIn("com.sun.tools.javac.", profile, jdk);
  }

  @OnEveryJdk
  void databaseRecordingLoadsInEveryReaderAndFilters(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=4ms");
    jvm.call("Database.query");
    jvm.exit();

    Path file = jvm.recording();
    Profile profile = Reader.loadInAll(file);
    long rows = Database.ROWS;
    assertEquals(Map.of("insert", rows, "lookup", rows, "report", (long) Database.REPORTS),
        profile.spansByTag());
    assertMostSpanSamplesAreIn("org.h2.", profile, jdk);

    List<Sample> tagged = profile.samplesIn(span -> span.tag().equals("report"));
    List<Sample> slow = profile.samplesIn(span -> span.duration().toMillis() >= 5);
    assertFalse(tagged.isEmpty() || slow.isEmpty());
    assertEquals(tagged.size(), JfrconvReader.samples(file, "--cpu", "--tag", "report"));
    assertEquals(slow.size(), JfrconvReader.samples(file, "--cpu", "--latency", "5"));
  }

  private static void assertMostSpanSamplesAreIn(String prefix, Profile profile, Jdk jdk) {
    List<Sample> samples = profile.samplesIn(span -> true);
    long inside = samples.stream().filter(sample -> sample.hasFrame(prefix)).count();
    report("%s: %d of %d samples in spans show %s*", jdk, inside, samples.size(), prefix);
    assertTrue(inside > samples.size() / 2, inside + " of " + samples.size());
    assertEquals(Map.of(), profile.losses());
  }
}
