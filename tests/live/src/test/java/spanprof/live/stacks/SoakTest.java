package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.opentest4j.TestAbortedException;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile.Sample;

/**
 * JVMs survive being sampled under every stress at once. By default each JDK runs for seconds with
 * one collector; scripts/soak sets the minutes to spread over every JDK and collector.
 */
@Tag("slow")
class SoakTest extends LiveTest {
  private static final int MINUTES = Integer.getInteger("spanprof.soak.minutes", 0);
  private static final int SHORT_SECONDS = 3;
  private static final int JVMS_AT_A_TIME = 2;
  private static final List<String> COLLECTORS =
      List.of("ZGC", "ShenandoahGC", "G1GC", "ParallelGC");
  private static final String UNLOCK = "-XX:+UnlockExperimentalVMOptions";

  static Stream<Arguments> runs() throws Exception {
    List<Map.Entry<Jdk, String>> runs = new ArrayList<>();
    List<Jdk> jdks = Jdk.all().toList();
    for (int i = 0; i < jdks.size(); i++) {
      List<String> collectors = new ArrayList<>(COLLECTORS);
      Collections.rotate(collectors, -i);
      for (String collector : collectors) {
        if (has(jdks.get(i), collector)) {
          runs.add(Map.entry(jdks.get(i), collector));
          if (MINUTES == 0) {
            break;
          }
        }
      }
    }
    int turns = (runs.size() + JVMS_AT_A_TIME - 1) / JVMS_AT_A_TIME;
    int seconds = MINUTES == 0 ? SHORT_SECONDS : MINUTES * 60 / turns;
    return runs.stream().map(run -> Arguments.of(run.getKey(), run.getValue(), seconds));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("runs")
  void noCrashAndNoHang(Jdk jdk, String collector, int seconds) throws Exception {
    // Watching every thread, or every lock, leaves no virtual thread to be polled.
    boolean polls = jdk.version() >= 21 && !collector.equals("ParallelGC");
    String waits = polls ? "wall=1ms,lock=1ms" : "event=wall,wall=5ms,lock=0";
    Jvm jvm = profile(jdk, "interval=1ms,event=cpu," + waits, UNLOCK, "-XX:+Use" + collector,
        "-Xmx128m", "-XX:ReservedCodeCacheSize=8m", RedefiningAgent.option(folder),
        "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=vm.log");
    jvm.call("Stress.start", jdk.version());
    Map<String, Long> idle = progress(jvm);
    idle.replaceAll((stress, count) -> 0L);
    if (jdk.version() == 11 && collector.equals("ZGC")) {
      idle.remove("unloads"); // ZGC unloads classes from JDK 12.
    }
    for (int left = seconds; left > 0; left -= 30) {
      Thread.sleep(1000L * Math.min(left, 30));
      awaitProgress(jvm, idle);
      // The JVM may stop compiling for good once its code cache has been full.
      idle.remove("codeFlushes");
    }
    jvm.call("Stress.stop");
    String work = jvm.call("Stress.progress");

    List<Sample> samples = jvm.finish().samples();
    long truncated = samples.stream().filter(sample -> sample.stack().isTruncated()).count();
    long deoptimizations = countDeoptimizations(jvm);
    report("%s, %s, %d s: %d samples, %.2f%% truncated; deoptimizations=%d %s", jdk, collector,
        seconds, samples.size(), 100.0 * truncated / samples.size(), deoptimizations, work);
    assertTrue(deoptimizations > 0, "no frame was deoptimized");
    assertTrue(samples.size() > 50 * seconds, "only " + samples.size() + " samples");
  }

  /** Waits until each stress has got past its count, then notes the new counts. */
  private static void awaitProgress(Jvm jvm, Map<String, Long> counts) throws Exception {
    for (Map.Entry<String, Long> last : counts.entrySet()) {
      await("more " + last.getKey(), () -> progress(jvm).get(last.getKey()) > last.getValue());
      last.setValue(progress(jvm).get(last.getKey()));
    }
  }

  private static Map<String, Long> progress(Jvm jvm) throws Exception {
    return Stream.of(jvm.call("Stress.progress").split(" "))
        .map(pair -> pair.split("="))
        .collect(Collectors.toMap(pair -> pair[0], pair -> Long.valueOf(pair[1])));
  }

  private static long countDeoptimizations(Jvm jvm) throws IOException {
    try (Stream<String> lines = Files.lines(jvm.file("vm.log"), StandardCharsets.ISO_8859_1)) {
      return lines.filter(line -> line.matches("<(deoptimized|uncommon_trap) thread.*")).count();
    }
  }

  private static boolean has(Jdk jdk, String collector) throws Exception {
    try {
      return Command.run(jdk.tool("java"), UNLOCK, "-XX:+Use" + collector, "-Xmx128m", "-version")
                 .status()
          == 0;
    } catch (TestAbortedException notGiven) {
      return false;
    }
  }
}
