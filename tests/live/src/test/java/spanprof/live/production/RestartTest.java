package spanprof.live.production;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.Proc;
import spanprof.live.harness.Scale;
import spanprof.live.readers.Profile;
import spanprof.live.servers.Clients;
import spanprof.live.servers.Http1Connection;
import spanprof.live.servers.Route;
import spanprof.workloads.EchoServer;

/** Starts and stops under load leave nothing behind, by the counts of the kernel and the JVM. */
class RestartTest extends ProductionTest {
  /** Resident memory takes some 80 cycles to level off. */
  private static final int WARM_UP = 100;
  private static final int CYCLES = Scale.pick(40, 1000);
  /** The load has one thread that comes and goes, with a weak reference of ours. */
  private static final int VISITORS = 2;
  private static final int MOST_MEGABYTES = 4;

  private static final Route PING = Route.of("/ping");
  private static final Route ORDERS = Route.of("/orders/{id}");

  private interface Cycles {
    void run(int times) throws Exception;
  }

  @Test
  void startsAndStopsLeakNothing() throws Exception {
    Jvm jvm = startTracked();
    jvm.call("Growth.serveForever");
    boolean counted = assertNoLeak(jvm, CYCLES, times -> cycle(jvm, times));

    jvm.command(startWith(FULL_CAPTURE));
    jvm.call("Spans.burn", "still works", 50);
    assertFalse(jvm.finish().samplesIn(span -> span.tag().equals("still works")).isEmpty());
    assumeTrue(counted, "this JVM does not show all that is to be counted");
  }

  @Tag("slow")
  @Test
  void withRewrittenClassesTheyLeakNothingAndLoseNoRequest() throws Exception {
    Jvm jvm = startTracked("-Xverify:all");
    int port = (int) jvm.callLong("EchoServer.start");
    try (Clients others = new Clients(4, () -> new Http1Connection(port));
        Clients counted = new Clients(3, () -> new Http1Connection(port))) {
      // Every answer to either must be 200.
      others.during(PING, () -> assertNoLeak(jvm, Math.max(CYCLES, 100), times -> {
        for (int i = 0; i < times; i++) {
          recordOrders(jvm, counted);
        }
      }));
    }
  }

  private static void recordOrders(Jvm jvm, Clients clients) throws Exception {
    jvm.command(startWith(FULL_CAPTURE + ",auto,trace=" + EchoServer.class.getName() + ".handle"));
    int sent = clients.callOnEach(ORDERS).size();
    // The server has one worker, which is done with the orders when it answers these.
    clients.callOnEach(PING);
    assertEquals(List.of(), jvm.command("stop").problems());
    assertEquals(sent,
        Profile.read(jvm.recording())
            .events("spanprof.Request")
            .stream()
            .filter(request -> !request.getBoolean("open"))
            .filter(request -> ORDERS.tag().equals(request.getString("tag")))
            .count());
  }

  private Jvm startTracked(String... options) throws Exception {
    List<String> all = new ArrayList<>(List.of(options));
    all.addAll(List.of(agent("quiet"), "-XX:NativeMemoryTracking=detail",
        "-XX:-UseDynamicNumberOfCompilerThreads"));
    return startSteady(all.toArray(String[] ::new));
  }

  /** False if the JVM does not show all that is to be counted. */
  private static boolean assertNoLeak(Jvm jvm, int times, Cycles cycles) throws Exception {
    Proc proc = new Proc(jvm);
    cycles.run(WARM_UP);
    long strong = jniReferences(jvm, "JNI global ref\\w*: ");
    long weak = jniReferences(jvm, "weak refs: ");
    long environments = jvmtiEnvironments(jvm);
    int files = proc.openFiles();
    int threads = proc.tasks().size();
    double megabytes = usedMegabytes(jvm);

    cycles.run(times);

    // The JVM keeps the memory of a late compilation for a few seconds.
    await("memory to be freed", () -> usedMegabytes(jvm) - megabytes <= MOST_MEGABYTES);
    double added = usedMegabytes(jvm) - megabytes;
    report("%d starts and stops add %.2f MB; %d JVMTI environments, %d JNI references", times,
        added, environments, strong);
    assertEquals(List.of(), proc.timerSignals());
    await("descriptors to be closed", () -> proc.openFiles() <= files);
    await("threads to end", () -> proc.tasks().size() <= threads);
    await("references to go", () -> jniReferences(jvm, "JNI global ref\\w*: ") <= strong);
    assertTrue(jniReferences(jvm, "weak refs: ") <= weak + VISITORS);
    // The JVM frees one that was disposed of only at some later safepoint.
    await("environments to go", () -> jvmtiEnvironments(jvm) <= environments);
    return environments > 0 && weak > 0;
  }

  private static double usedMegabytes(Jvm jvm) throws Exception {
    Command.outputOf("jattach", jvm.pid(), "jcmd", "System.trim_native_heap");
    return new Proc(jvm).residentMegabytes();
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
