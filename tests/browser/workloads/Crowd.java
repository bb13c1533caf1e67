import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import one.profiler.Recording;
import one.profiler.Span;

/**
 * Far more spans, tags and stacks than a page holds. The spans that it emits have set bounds, which
 * ../crowd.test.js works its expectations out from.
 */
public final class Crowd {
  private static final int SPANS = 200_000;
  private static final int DISTINCT_TAGS = 20_000;
  private static final int DEPTH = 1300;
  private static final Random RANDOM = new Random(1);

  static volatile long sink;

  private Crowd() {}

  public static void main(String[] args) throws Exception {
    long origin = Span.start();
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    // On a busy machine, one signal stands for many intervals, and so there are few stacks.
    long end = threads.getCurrentThreadCpuTime() + 3_000_000_000L;
    while (threads.getCurrentThreadCpuTime() < end) {
      long start = Span.start();
      left(DEPTH);
      Span.end(start, "maze");
    }
    // Those below fill the maze's first second, on a thread that did nothing in it.
    Thread emitter = new Thread(() -> emitAll(origin));
    emitter.start();
    emitter.join();
  }

  private static void emitAll(long origin) {
    double micro = Recording.clockFrequency() / 1e6;
    for (int i = 0; i < SPANS; i++) {
      long start = origin + (long) (5 * micro * i);
      // Spans in the first quarter are longer, so that a sample without weights would mislead.
      Span.emit(start, start + (long) (micro * (i < SPANS / 4 ? 3 : 1.5)), "even");
      if (i % (SPANS / DISTINCT_TAGS) == 0) {
        Span.emit(start, start + (long) micro, "GET /orders/" + i);
      }
      if (i % 10_000 == 0) {
        Span.emit(start, start + (long) (micro * (500_000 + i)), "even");
        pause();
      }
    }
  }

  /** Lets the agent's writer keep up. */
  private static void pause() {
    LockSupport.parkNanos(15_000_000);
  }

  private static void left(int depth) {
    if (depth == 0) {
      for (int i = 0; i < 100_000; i++) {
        sink++;
      }
    } else if (RANDOM.nextBoolean()) {
      left(depth - 1);
    } else {
      right(depth - 1);
    }
  }

  private static void right(int depth) {
    left(depth);
  }
}
