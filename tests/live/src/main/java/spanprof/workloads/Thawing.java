package spanprof.workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Adler32;
import one.profiler.Span;

/**
 * Virtual threads that compute and unmount at every depth of a known chain, amid garbage. The chain
 * is `left` or `right`, as the span's tag says, then ROUNDS times `a`, `b` and `c`, then `bottom`.
 */
public final class Thawing {
  public static final int ROUNDS = 20;

  private static final Object MONITOR = new Object();
  private static final byte[] BYTES = new byte[4096];

  private static volatile Object garbage;

  private Thawing() {}

  public static void run(int millis) throws InterruptedException {
    long deadline = System.nanoTime() + millis * 1_000_000L;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      boolean left = i % 2 == 0;
      threads.add(VirtualThreads.start(() -> {
        long start = Span.start();
        while (System.nanoTime() < deadline) {
          Cpu.sink = left ? left() : right();
        }
        Span.end(start, left ? "left" : "right");
      }));
    }
    VirtualThreads.joinAll(threads);
  }

  private static long left() {
    return a(ROUNDS);
  }

  private static long right() {
    return a(ROUNDS);
  }

  private static long a(int rounds) {
    return linger() + b(rounds, 1, 2, 3, 4, 5, 6, 7) + linger();
  }

  /** Takes more arguments than there are registers. */
  private static long b(int rounds, long p, long q, long r, long s, long t, long u, long v) {
    return c(rounds) + linger() + p + q + r + s + t + u + v;
  }

  private static long c(int rounds) {
    return (rounds > 1 ? a(rounds - 1) : bottom()) + linger();
  }

  private static long bottom() {
    Thread.yield();
    long value = 0;
    for (int i = 0; i < 40; i++) {
      value += linger();
    }
    return value;
  }

  private static long linger() {
    long value = ThreadLocalRandom.current().nextInt(64);
    if (value < 3) {
      Thread.yield();
    } else if (value < 6) {
      contend();
    } else if (value < 12) {
      garbage = new byte[2048];
    } else if (value < 18) {
      new Adler32().update(BYTES, 0, BYTES.length);
    }
    for (int i = 0; i < 300; i++) {
      value = value * 31 + (value >>> 7);
    }
    return value;
  }

  private static void contend() {
    synchronized (MONITOR) {
      for (int i = 0; i < 2000; i++) {
        Cpu.sink++;
      }
    }
  }
}
