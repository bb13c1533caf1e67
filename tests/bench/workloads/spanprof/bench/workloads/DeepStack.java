package spanprof.bench.workloads;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.LongConsumer;
import one.profiler.Recording;
import one.profiler.Span;

/**
 * Spins under a deep stack while watching the samples' clock. Each jump of the clock is time that
 * the thread lost, and becomes a span; a span that holds a sample is what that sample cost.
 */
public final class DeepStack {
  public static final int DEPTH = 100;
  public static final String GAP = "gap";

  /** Of a gap in which a timer with an empty handler fired. */
  public static final String EMPTY_SIGNAL = "empty signal";

  private static final int EMPTY_TIMER_MILLIS = 12;

  /** Well over one turn of the loop, and under the cost of any signal. */
  private static final double LEAST_GAP_SECONDS = 1e-6;
  private static final long[] GAPS = new long[200_000];
  private static final boolean[] HAS_EMPTY_SIGNAL = new boolean[GAPS.length];

  private static int emptySignals;
  private static int used;
  static long sink;

  private DeepStack() {}

  /** One frame of the stack. */
  public static final class Link implements LongConsumer {
    private final LongConsumer next;

    public Link(LongConsumer next) {
      this.next = next;
    }

    @Override
    public void accept(long ticks) {
      next.accept(ticks);
    }
  }

  /**
   * Arguments: the milliseconds to spin, how many different methods make up the stack, and the
   * library with the natives.
   */
  public static void main(String[] args) throws ReflectiveOperationException {
    System.load(args[2]);
    if (!startEmptyTimer(EMPTY_TIMER_MILLIS)) {
      throw new IllegalStateException("the kernel gives no timer");
    }
    long frequency = Recording.clockFrequency();
    long leastGap = (long) (LEAST_GAP_SECONDS * frequency);
    LongConsumer stack = stackOver(ticks -> watch(ticks, leastGap), Integer.parseInt(args[1]));
    for (int i = 0; i < 20_000; i++) {
      stack.accept(4 * leastGap);
    }
    used = 0;
    // Short spins enter the leaf's compiled code afresh, so it is not replaced while it runs.
    for (int i = Integer.parseInt(args[0]); i > 0; i--) {
      stack.accept(frequency / 1000);
    }
    for (int i = 0; i < used; i += 2) {
      Span.emit(GAPS[i], GAPS[i + 1], HAS_EMPTY_SIGNAL[i] ? EMPTY_SIGNAL : GAP);
    }
  }

  /** To the JVM, each loader's copy of the class is another class. */
  private static LongConsumer stackOver(LongConsumer leaf, int methods)
      throws ReflectiveOperationException {
    URL[] path = {DeepStack.class.getProtectionDomain().getCodeSource().getLocation()};
    LongConsumer stack = leaf;
    for (int method = 0; method < methods; method++) {
      Class<?> link = new URLClassLoader(path, null).loadClass(Link.class.getName());
      for (int frame = 0; frame < DEPTH / methods; frame++) {
        stack = (LongConsumer) link.getConstructor(LongConsumer.class).newInstance(stack);
      }
    }
    return stack;
  }

  /** The arithmetic makes most samples land in Java code, not in either product's clock. */
  private static void watch(long ticks, long leastGap) {
    emptySignals = countEmptySignals();
    long last = Recording.timestamp();
    long end = last + ticks;
    long value = sink;
    while (last < end) {
      for (int i = 0; i < 150; i++) {
        value = value * 31 + (value >>> 7);
      }
      long now = Recording.timestamp();
      if (now - last > leastGap && used < GAPS.length) {
        int before = emptySignals;
        emptySignals = countEmptySignals();
        HAS_EMPTY_SIGNAL[used] = emptySignals != before;
        GAPS[used++] = last;
        GAPS[used++] = now;
      }
      last = now;
    }
    sink = value;
  }

  private static native boolean startEmptyTimer(int millis);

  private static native int countEmptySignals();
}
