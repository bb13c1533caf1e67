import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import one.profiler.Span;

/** A request that computes, parks and waits for a lock, all in code that the JVM itself calls. */
public final class Initializer {
  private static final long STEP_NANOS = 100_000_000;
  private static final Object LOCK = new Object();

  private Initializer() {}

  public static void main(String[] args) throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    new Thread(() -> hold(held)).start();
    held.await();
    long start = Span.start();
    new Lazy();
    Span.end(start, "GET /first");
  }

  private static final class Lazy {
    static {
      lock();
      compute();
      LockSupport.parkNanos(STEP_NANOS);
    }
  }

  private static void hold(CountDownLatch held) {
    synchronized (LOCK) {
      held.countDown();
      LockSupport.parkNanos(3 * STEP_NANOS);
    }
  }

  private static void lock() {
    synchronized (LOCK) {
      LOCK.notifyAll();
    }
  }

  private static void compute() {
    long end = System.nanoTime() + STEP_NANOS;
    while (System.nanoTime() < end) {
      Thread.interrupted();
    }
  }
}
