package spanprof.live.production;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.Proc;
import spanprof.live.harness.Scale;

/** Starts and stops under load leave nothing behind, by the counts of the kernel and the JVM. */
class RestartTest extends ProductionTest {
  /** Resident memory takes some 80 cycles to level off. */
  private static final int WARM_UP = 100;
  private static final int CYCLES = Scale.pick(40, 1000);
  /** The load has one thread that comes and goes, with a weak reference of ours. */
  private static final int VISITORS = 2;

  @Test
  void startsAndStopsLeakNothing() throws Exception {
    Jvm jvm = startSteady(agent("quiet"), "-XX:NativeMemoryTracking=detail",
        "-XX:-UseDynamicNumberOfCompilerThreads");
    Proc proc = new Proc(jvm);
    jvm.call("Growth.serveForever");
    cycle(jvm, WARM_UP);
    long strong = jniReferences(jvm, "JNI global ref\\w*: ");
    long weak = jniReferences(jvm, "weak refs: ");
    long environments = jvmtiEnvironments(jvm);
    int files = proc.openFiles();
    int threads = proc.tasks().size();
    double megabytes = proc.residentMegabytes();

    cycle(jvm, CYCLES);

    double added = proc.residentMegabytes() - megabytes;
    report("%d starts and stops add %.2f MB; %d JVMTI environments, %d JNI references", CYCLES,
        added, environments, strong);
    assertEquals(List.of(), proc.timerSignals());
    await("descriptors to be closed", () -> proc.openFiles() <= files);
    await("threads to end", () -> proc.tasks().size() <= threads);
    assertEquals(strong, jniReferences(jvm, "JNI global ref\\w*: "));
    assertTrue(jniReferences(jvm, "weak refs: ") <= weak + VISITORS);
    assertEquals(environments, jvmtiEnvironments(jvm));
    assertTrue(added <= 4, added + " MB");

    jvm.command(startWith(FULL_CAPTURE));
    jvm.call("Spans.burn", "still works", 50);
    assertFalse(jvm.finish().samplesIn(span -> span.tag().equals("still works")).isEmpty());
    assumeTrue(environments > 0 && weak > 0, "this JVM does not show all that is to be counted");
  }

  private static void cycle(Jvm jvm, int times) throws Exception {
    for (int i = 0; i < times; i++) {
      jvm.command(startWith(FULL_CAPTURE + ",interval=1ms"));
      jvm.call("Spans.burn", "cycle", 5);
      jvm.command("stop");
    }
  }

  private static long jniReferences(Jvm jvm, String label) throws Exception {
    return sum(label + "(\\d+)", Command.outputOf("jattach", jvm.pid(), "threaddump"));
  }

  /** Each environment is one allocation, which the JVM tracks by its call site. */
  private static long jvmtiEnvironments(Jvm jvm) throws Exception {
    return sum("(?s)create_a_jvmti[^#]*#(\\d+)",
        Command.outputOf("jattach", jvm.pid(), "jcmd", "VM.native_memory detail scale=b"));
  }

  /** 0 for a JVM that does not show the figure. */
  private static long sum(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }
}
