package spanprof.workloads;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import one.profiler.Span;

/** Virtual threads that wait inside spans, off their carriers. */
public final class Unmounted {
  public static final int DEPTH = 40;

  private static final Object MONITOR = new Object();
  private static final Runnable NOTHING = () -> {};

  private static volatile boolean released;
  private static volatile Object garbage;

  private Unmounted() {}

  /** Gets the code under the waits compiled, if the JVM compiles. */
  public static void warmUp() throws InterruptedException {
    VirtualThreads
        .start(() -> {
          for (int i = 0; i < 12_000; i++) {
            descend(4, Thread::yield, NOTHING);
            descend(4, Unmounted::enterMonitor, NOTHING);
          }
        })
        .join();
  }

  /**
   * Waits in the span `how`, which is "park", "monitor" or "wait". Returns the waiting thread's
   * stack as the JVM gives it, each frame as "package.Class.method:line".
   */
  public static String waitDeeply(String how, int millis) throws InterruptedException {
    Runnable leaf = how.equals("park") ? Unmounted::park
        : how.equals("wait")           ? Unmounted::waitOnMonitor
                                       : Unmounted::enterMonitor;
    // A chunk that has survived a collection takes no more frames, so the stack ends up in several.
    Runnable pause = () -> {
      Thread.yield();
      System.gc();
    };
    released = false;
    Thread waiter;
    StackTraceElement[] stack;
    synchronized (how.equals("monitor") ? MONITOR : new Object()) {
      waiter = VirtualThreads.start(() -> inSpan(how, () -> descend(DEPTH, leaf, pause)));
      while (waiter.getState()
          != (how.equals("monitor") ? Thread.State.BLOCKED : Thread.State.WAITING)) {
        Thread.sleep(5);
      }
      Thread.sleep(millis);
      stack = waiter.getStackTrace();
    }
    released = true;
    waiter.interrupt();
    waiter.join();
    return Arrays.stream(stack)
        .map(at -> at.getClassName() + "." + at.getMethodName() + ":" + at.getLineNumber())
        .collect(Collectors.joining(" "));
  }

  /**
   * Threads take turns at the spans "left" and "right", each under its own method, amid garbage.
   */
  public static void alternate(int millis) throws InterruptedException {
    long deadline = System.nanoTime() + millis * 1_000_000L;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      threads.add(VirtualThreads.start(() -> {
        while (System.nanoTime() < deadline) {
          inSpan("left", () -> left(DEPTH));
          inSpan("right", () -> right(DEPTH));
        }
      }));
    }
    VirtualThreads.joinAll(threads);
  }

  /** One thread sleeps in the span "early" from before many do so in "crowd" until after them. */
  public static void crowd(int size, int millis) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    threads.add(VirtualThreads.start(() -> inSpan("early", () -> Sequence.pause(3 * millis))));
    Thread.sleep(millis);
    for (int i = 0; i < size; i++) {
      threads.add(VirtualThreads.start(() -> inSpan("crowd", () -> Sequence.pause(millis))));
    }
    VirtualThreads.joinAll(threads);
  }

  /** Threads make spans "nap" that are shorter than an interval, unless a collection stops them. */
  public static void napAmidPauses(int pauses) throws InterruptedException {
    List<int[]> live = new ArrayList<>();
    for (int i = 0; i < 1_500_000; i++) {
      live.add(new int[1]);
    }
    List<Thread> threads = repeatUntilReleased(() -> inSpan("nap", () -> Sequence.pause(3)));
    for (int i = 0; i < pauses; i++) {
      Thread.sleep(30);
      System.gc();
    }
    release(threads);
    garbage = live;
  }

  /** Threads keep taking one lock, each time for a moment. Returns the longest wait, in ns. */
  public static long contendBriefly(int millis) throws InterruptedException {
    ReentrantLock lock = new ReentrantLock(true);
    LongAccumulator longest = new LongAccumulator(Math::max, 0);
    List<Thread> threads = repeatUntilReleased(() -> inSpan("contend", () -> {
      while (!released) {
        long before = System.nanoTime();
        lock.lock();
        longest.accumulate(System.nanoTime() - before);
        LockSupport.parkNanos(200_000);
        lock.unlock();
      }
    }));
    Thread.sleep(millis);
    release(threads);
    return longest.get();
  }

  private static List<Thread> repeatUntilReleased(Runnable body) {
    released = false;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(VirtualThreads.start(() -> {
        while (!released) {
          body.run();
        }
      }));
    }
    return threads;
  }

  private static void release(List<Thread> threads) throws InterruptedException {
    released = true;
    VirtualThreads.joinAll(threads);
  }

  /** The span "nap" sleeps for a moment, while another thread takes the only carrier. */
  public static void napBehindAHog(int millis) throws InterruptedException {
    Cpu.burn(1);
    VirtualThreads
        .start(()
                   -> inSpan("nap",
                       () -> {
                         VirtualThreads.start(() -> {
                           for (long end = System.nanoTime() + millis * 1_000_000L;
                               System.nanoTime() < end;) {
                             Cpu.sink++;
                           }
                         });
                         Sequence.pause(20);
                       }))
        .join();
  }

  public static void sleepIn(String tag, int millis) throws InterruptedException {
    VirtualThreads.start(() -> inSpan(tag, () -> Sequence.pause(millis))).join();
  }

  /** Whether threads that were in spans at once, and ended with or without them, are collected. */
  public static boolean isLetGo(String ending, int count) throws InterruptedException {
    Phaser together = new Phaser(count);
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(VirtualThreads.start(() -> {
        long start = Span.start();
        together.arriveAndAwaitAdvance();
        Span.end(ending.equals("open") ? 0 : start, ending);
      }));
    }
    VirtualThreads.joinAll(threads);
    List<WeakReference<Thread>> left =
        threads.stream().map(WeakReference::new).collect(Collectors.toList());
    threads.clear();
    for (int i = 0; i < 60 && !left.isEmpty(); i++) {
      Thread.sleep(50);
      System.gc();
      left.removeIf(weak -> weak.get() == null);
    }
    return left.isEmpty();
  }

  private static void descend(int depth, Runnable leaf, Runnable pause) {
    if (depth % 16 == 0) {
      pause.run();
    }
    if (depth == 1) {
      leaf.run();
    } else {
      Cpu.sink = wideStep(depth, 1, 2, 3, 4, 5, 6, 7, leaf, pause);
    }
  }

  /** Takes more arguments than there are registers. */
  private static long wideStep(int depth, long a, long b, long c, long d, long e, long f, long g,
      Runnable leaf, Runnable pause) {
    descend(depth - 1, leaf, pause);
    return a + b + c + d + e + f + g;
  }

  private static void left(int depth) {
    if (depth > 1) {
      left(depth - 1);
    } else {
      litter();
    }
  }

  private static void right(int depth) {
    if (depth > 1) {
      right(depth - 1);
    } else {
      litter();
    }
  }

  private static void litter() {
    garbage = new byte[8192];
    // On a fast machine, hardly any poll outruns a yield.
    if (ThreadLocalRandom.current().nextInt(256) == 0) {
      LockSupport.parkNanos(200_000);
    } else {
      Thread.yield();
    }
  }

  private static void park() {
    while (!released) {
      LockSupport.park();
    }
  }

  private static void enterMonitor() {
    synchronized (MONITOR) {
      Cpu.sink++;
    }
  }

  private static void waitOnMonitor() {
    synchronized (MONITOR) {
      try {
        MONITOR.wait();
      } catch (InterruptedException expected) {
        // That is how the wait ends.
      }
    }
  }

  private static void inSpan(String tag, Runnable body) {
    long start = Span.start();
    body.run();
    Span.end(start, tag);
  }
}
