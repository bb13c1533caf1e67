package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.harness.Proc;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Profile.Span;

/** Every thread is sampled, whoever started it and whenever. */
class ThreadsTest extends LiveTest {
  /** A collector with threads of its own, and one compiler with plenty to do. */
  private static final String[] BUSY_JVM = {"-XX:+UseParallelGC", "-XX:ParallelGCThreads=2",
      "-XX:-TieredCompilation", "-XX:CICompilerCount=1", "-XX:CompileThreshold=3000", "-Xbatch"};

  private static final int BUSY_MILLIS = 50;

  @OnEveryJdk
  void threadsFromBeforeAndAfterAnAttachAreSampled(Jdk jdk) throws Exception {
    Jvm jvm = start(jdk);
    jvm.call("Threads.burnOnResident", 100);
    jvm.command(startWith("interval=1ms"));
    double before = jvm.callLong("Threads.burnOnResident", 200) / 1e6;
    double after = jvm.callLong("Threads.burn", "newcomer", 200) / 1e6;

    Profile profile = jvm.finish();
    assertEquals(before, profile.samplesOn("resident").size(), before * 0.15);
    assertEquals(after, profile.samplesOn("newcomer").size(), after * 0.15);
  }

  @OnEveryJdk
  void gcAndCompilerThreadsAreSampledFromStartUp(Jdk jdk) throws Exception {
    assertJvmThreadsAreSampled(jdk, profile(jdk, "interval=1ms", BUSY_JVM));
  }

  @OnEveryJdk
  void gcAndCompilerThreadsAreSampledAfterAnAttach(Jdk jdk) throws Exception {
    Jvm jvm = start(jdk, BUSY_JVM);
    jvm.command(startWith("interval=1ms"));
    assertJvmThreadsAreSampled(jdk, jvm);
  }

  @OnEveryJdk
  void spansOutliveTheirThreads(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "");
    jvm.call("Spans.onePerThread", 300);

    List<Span> spans = jvm.finish().spans();
    assertEquals(300, spans.size());
    spans.forEach(span -> assertEquals(span.tag(), span.thread().getJavaName()));
    assertEquals(
        300, spans.stream().map(span -> span.thread().getJavaThreadId()).distinct().count());
  }

  /** Goes by the kernel's account of the threads, since JDK 8 does not name them. */
  private static void assertJvmThreadsAreSampled(Jdk jdk, Jvm jvm) throws Exception {
    Map<Long, Proc.Task> before = new Proc(jvm).tasks();
    jvm.call("JvmWork.feedCompiler");
    jvm.call("JvmWork.collectGarbage", 8);
    Map<Long, Proc.Task> after = new Proc(jvm).tasks();
    Profile profile = jvm.finish();

    List<String> busy = new ArrayList<>();
    after.forEach((id, task) -> {
      long millis = task.cpuMillis() - (before.containsKey(id) ? before.get(id).cpuMillis() : 0);
      List<Sample> samples =
          profile.samples().stream().filter(s -> s.thread().getOSThreadId() == id).toList();
      if (millis < BUSY_MILLIS
          || samples.stream().anyMatch(s -> s.hasFrame("spanprof.workloads."))) {
        return;
      }
      busy.add(task.name());
      assertTrue(samples.size() > millis / 2,
          task.name() + " has " + samples.size() + " samples for " + millis + " ms");
      assertEquals(task.name(), samples.get(samples.size() - 1).thread().getOSName());
    });
    assertTrue(busy.size() >= 2, "busy threads: " + busy);
    if (jdk.version() > 8) {
      assertTrue(busy.stream().anyMatch(name -> name.contains("GC")), busy.toString());
      assertTrue(busy.stream().anyMatch(name -> name.matches("C[12] Comp.*")), busy.toString());
    }
  }
}
