package spanprof.workloads;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import one.profiler.Recording;
import one.profiler.Span;

/** Virtual threads, reached by reflection since this code also has to load on Java 8. */
public final class VirtualThreads {
  public static final int THREADS = 300;
  public static final int REQUESTS = 10;
  /** The frames of {@link #descend} under each slice of work. */
  public static final int DEPTH = 60;

  private static final ThreadFactory FACTORY = factory();
  private static final Semaphore GATE = new Semaphore(0);
  private static final List<Thread> SERVERS = new ArrayList<>();

  private VirtualThreads() {}

  /** Starts the threads, which wait for {@link #serve}. */
  public static void prepare() {
    for (int i = 0; i < THREADS; i++) {
      SERVERS.add(start(VirtualThreads::makeRequests));
    }
    while (GATE.getQueueLength() < THREADS) {
      Sequence.pause(1);
    }
  }

  public static void serve() throws InterruptedException {
    GATE.release(THREADS);
    joinAll(SERVERS);
  }

  /** Runs threads that each make one span and end, a thousand at a time. */
  public static void churn(int thousands) throws InterruptedException {
    for (int i = 0; i < thousands; i++) {
      runMany(1000, () -> Span.end(Span.start(), "short"));
    }
  }

  /** Has threads contend for the lock that a virtual thread also takes while it unmounts. */
  public static void interruptWhileYielding(int millis) throws InterruptedException {
    long deadline = System.nanoTime() + millis * 1_000_000L;
    Thread target = start(() -> {
      while (System.nanoTime() < deadline) {
        Thread.yield();
      }
    });
    Thread[] rivals = new Thread[4];
    Arrays.setAll(rivals, i -> Threads.daemon("rival", () -> {
      while (target.isAlive()) {
        target.interrupt();
        target.getState();
      }
    }));
    Threads.runAll(rivals);
  }

  static void yieldOnMany() throws InterruptedException {
    runMany(20, () -> {
      long start = Span.start();
      descend(DEPTH, "slice");
      Span.end(start, "request");
    });
  }

  /**
   * Each request is the span "request ID" and is offered to endIfProfiled as "kept". Each stretch
   * between its yields is the span "slice ID". ID is the thread's own Java id.
   */
  @SuppressWarnings("deprecation") // Java 8 has no threadId().
  private static void makeRequests() {
    long id = Thread.currentThread().getId();
    String requestTag = "request " + id;
    String sliceTag = "slice " + id;
    GATE.acquireUninterruptibly();
    for (int i = 0; i < REQUESTS; i++) {
      long start = Span.start();
      descend(DEPTH, sliceTag);
      long end = Recording.timestamp();
      Span.endIfProfiled(start, "kept");
      Span.emit(start, end, requestTag);
    }
  }

  private static void descend(int depth, String tag) {
    if (depth > 1) {
      descend(depth - 1, tag);
      return;
    }
    for (int i = 0; i < 3; i++) {
      long start = Span.start();
      work();
      Span.end(start, tag);
      Thread.yield();
    }
  }

  /** A fixed amount, since a virtual thread has no CPU clock. */
  private static void work() {
    long value = Cpu.sink | 1;
    for (int i = 0; i < 60_000; i++) {
      value = value * 31 + (value >>> 7);
    }
    Cpu.sink = value;
  }

  private static void runMany(int count, Runnable body) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(start(body));
    }
    joinAll(threads);
  }

  static Thread start(Runnable body) {
    Thread thread = FACTORY.newThread(body);
    thread.start();
    return thread;
  }

  static void joinAll(List<Thread> threads) throws InterruptedException {
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static ThreadFactory factory() {
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Class<?> type = Class.forName("java.lang.Thread$Builder");
      return (ThreadFactory) type.getMethod("factory").invoke(builder);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("virtual threads need JDK 21 or later", e);
    }
  }
}
