package spanprof.bench.workloads;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import one.profiler.Span;

/** Services whose many threads wait inside spans, under deep stacks. */
public final class Crowds {
  public static final String TAG = "request";
  /** Requests a second, and percent of a core, while it is measured. */
  public static final String RATE = "rate";
  public static final String CPU = "cpu";
  public static final String SECONDS = "seconds";

  private static final int WARM_UP_BATCHES = 500;
  private static final int WARM_UP_THREADS = 100;
  private static final Object LEDGER = new Object();
  private static final LongAdder SERVED = new LongAdder();
  private static long balance;

  private Crowds() {}

  private interface Step {
    void run() throws InterruptedException;
  }

  /**
   * Arguments: "convoy", "virtual" or "platform", then threads, depth, milliseconds of each sleep,
   * and seconds to warm up and to measure. Or "yield" or "yieldInSpans", then threads and yields.
   */
  public static void main(String[] args) throws Exception {
    String shape = args[0];
    int threads = Integer.parseInt(args[1]);
    int depth = Integer.parseInt(args[2]);
    if (shape.startsWith("yield")) {
      boolean inSpans = shape.endsWith("InSpans");
      // Else the compiler may not see any loop end, and each waiting thread has to leave its code.
      for (int i = 0; i < WARM_UP_BATCHES; i++) {
        yieldOnMany(WARM_UP_THREADS, depth, inSpans);
      }
      Results.add(SECONDS, yieldOnMany(threads, depth, inSpans));
      Results.add("calls", inSpans ? threads + WARM_UP_BATCHES * WARM_UP_THREADS : 0);
      return;
    }
    int millis = Integer.parseInt(args[3]);
    Step sleep = () -> Thread.sleep(millis);
    Runnable worker = shape.equals("convoy") ? ()
        -> serve(depth, Crowds::post, sleep)
        : () -> serve(depth, sleep, () -> {});
    ThreadFactory factory = shape.equals("virtual") ? virtualThreads() : Thread::new;
    for (int i = 0; i < threads; i++) {
      Thread thread = factory.newThread(worker);
      thread.setDaemon(true);
      thread.start();
    }
    Thread.sleep(1000L * Integer.parseInt(args[4]));
    measure(Integer.parseInt(args[5]));
  }

  private static void measure(int seconds) throws InterruptedException {
    OperatingSystemMXBean system =
        (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long served = SERVED.sum();
    long cpu = system.getProcessCpuTime();
    long began = System.nanoTime();
    Thread.sleep(1000L * seconds);
    double nanos = System.nanoTime() - began;
    Results.add(CPU, (system.getProcessCpuTime() - cpu) * 100 / nanos);
    Results.add(RATE, (SERVED.sum() - served) * 1e9 / nanos);
  }

  private static void serve(int depth, Step inSpan, Step between) {
    try {
      while (true) {
        long start = Span.start();
        descend(depth, inSpan);
        Span.end(start, TAG);
        SERVED.increment();
        between.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void descend(int depth, Step leaf) throws InterruptedException {
    if (depth > 0) {
      descend(depth - 1, leaf);
    } else {
      leaf.run();
    }
  }

  private static void post() {
    synchronized (LEDGER) {
      for (long end = System.nanoTime() + 20_000; System.nanoTime() < end;) {
        balance++;
      }
    }
  }

  private static double yieldOnMany(int threads, int yields, boolean inSpans) throws Exception {
    ThreadFactory factory = virtualThreads();
    CountDownLatch ended = new CountDownLatch(threads);
    Runnable body = () -> {
      long start = inSpans ? Span.start() : 0;
      for (int i = 0; i < yields; i++) {
        Thread.yield();
      }
      Span.end(start, TAG);
      ended.countDown();
    };
    long began = System.nanoTime();
    for (int i = 0; i < threads; i++) {
      factory.newThread(body).start();
    }
    ended.await();
    return (System.nanoTime() - began) / 1e9;
  }

  private static ThreadFactory virtualThreads() throws ReflectiveOperationException {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
        .getMethod("factory")
        .invoke(builder);
  }
}
