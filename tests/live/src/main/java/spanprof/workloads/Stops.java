package spanprof.workloads;

import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import one.profiler.Span;

/** Requests that leave the CPU for reasons that their stacks do not show. */
public final class Stops {
  private static final int HITS = 8;

  /** Volatile, so that the compiler keeps a safepoint poll in the loop. */
  private static volatile long steps = 20_000;
  private static volatile long sink;

  private Stops() {}

  /** Another thread dumps all threads now and then, which stops requests that only compute. */
  public static void amidThreadDumps() {
    Thread dumper = prepareDumper();
    for (int i = 0; i < 2000; i++) {
      compute();
    }
    dumper.start();
    serveWhile(dumper::isAlive);
  }

  /** The same for two long spans: "compute", and "native", which keeps making a system call. */
  public static void interpretAmidThreadDumps() throws InterruptedException {
    Thread dumper = prepareDumper();
    File root = new File("/");
    dumper.start();
    Threads.runAll(
        repeater("compute", Stops::compute, dumper), repeater("native", root::exists, dumper));
  }

  private static Thread repeater(String tag, Runnable step, Thread until) {
    return new Thread(() -> {
      long start = Span.start();
      while (until.isAlive()) {
        step.run();
      }
      Span.end(start, tag);
    });
  }

  private static Thread prepareDumper() {
    for (int i = 0; i < 60; i++) {
      Thread deep = new Thread(() -> parkBelow(600));
      deep.setDaemon(true);
      deep.start();
    }
    return new Thread(() -> {
      for (int i = 0; i < HITS; i++) {
        LockSupport.parkNanos(100_000_000);
        sink = Thread.getAllStackTraces().size();
      }
    });
  }

  public static void amidFreezes() throws IOException {
    serveWhile(startFreezer()::isAlive);
  }

  /** Enough threads that some are in a new nap after each freeze, and too few to be thinned. */
  public static void napAmidFreezes() throws Exception {
    Process freezer = startFreezer();
    for (int i = 0; i < 8; i++) {
      new Thread(() -> {
        while (freezer.isAlive()) {
          long start = Span.start();
          LockSupport.parkNanos(2_000_000);
          Span.end(start, "nap");
        }
      }).start();
    }
    freezer.waitFor();
  }

  /** A child process that stops this one now and then, as a CPU quota does. */
  private static Process startFreezer() throws IOException {
    String pid = ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
    String script =
        "for i in $(seq $2); do sleep 0.1; kill -STOP $1; sleep 0.1; kill -CONT $1; done";
    return new ProcessBuilder("sh", "-c", script, "sh", pid, "" + HITS).start();
  }

  private static void serveWhile(BooleanSupplier goesOn) {
    while (goesOn.getAsBoolean()) {
      long start = Span.start();
      compute();
      Span.end(start, "compute");
    }
  }

  /** Some requests sleep in libc, through the foreign function API of JDK 22 and later. */
  public static void inForeignCalls() throws Throwable {
    MethodHandle usleep = findUsleep();
    for (int i = 0; i < 50_000; i++) {
      int micros = i < 40_000 || i % (10_000 / HITS) != 0 ? 0 : 50_000;
      long start = Span.start();
      sink = sleepInLibc(usleep, micros);
      Span.end(start, "foreign");
    }
  }

  private static int sleepInLibc(MethodHandle usleep, int micros) throws Throwable {
    return (int) usleep.invokeExact(micros);
  }

  private static void compute() {
    for (long i = 0; i < steps; i++) {
      sink += i;
    }
  }

  private static void parkBelow(int depth) {
    if (depth > 0) {
      parkBelow(depth - 1);
    }
    while (true) {
      LockSupport.park();
    }
  }

  private static MethodHandle findUsleep() throws ReflectiveOperationException {
    Object linker = foreign("Linker").getMethod("nativeLinker").invoke(null);
    Object libc = foreign("Linker").getMethod("defaultLookup").invoke(linker);
    Object found = foreign("SymbolLookup").getMethod("find", String.class).invoke(libc, "usleep");
    Object integer = foreign("ValueLayout").getField("JAVA_INT").get(null);
    Object parameters = Array.newInstance(foreign("MemoryLayout"), 1);
    Array.set(parameters, 0, integer);
    Object descriptor = foreign("FunctionDescriptor")
                            .getMethod("of", foreign("MemoryLayout"), parameters.getClass())
                            .invoke(null, integer, parameters);
    Object options = Array.newInstance(foreign("Linker$Option"), 0);
    return (MethodHandle) foreign("Linker")
        .getMethod("downcallHandle", foreign("MemorySegment"), foreign("FunctionDescriptor"),
            options.getClass())
        .invoke(linker, ((Optional<?>) found).get(), descriptor, options);
  }

  private static Class<?> foreign(String name) throws ClassNotFoundException {
    return Class.forName("java.lang.foreign." + name);
  }
}
