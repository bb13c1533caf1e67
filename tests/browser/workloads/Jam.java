import java.util.concurrent.CountDownLatch;
import one.profiler.Span;

/** Requests that are always slow, ones that end on another thread, and two in a deadlock. */
public final class Jam {
  private Jam() {}

  public static void main(String[] args) throws InterruptedException {
    Object left = new Object();
    Object right = new Object();
    CountDownLatch held = new CountDownLatch(2);
    start("<b>north</b>", () -> drive(left, right, held));
    start("south", () -> drive(right, left, held));
    start("late", () -> {
      await(held);
      cross(left, left, held);
    });
    held.await();
    for (int i = 0; i < 70; i++) {
      long start = Span.start();
      askPricing();
      Span.end(start, "price");
    }
    long handed = Span.start();
    Thread ender = new Thread(() -> Span.end(handed, "handed"));
    ender.start();
    ender.join();
  }

  private static void askPricing() throws InterruptedException {
    Thread.sleep(40);
  }

  private static void drive(Object own, Object other, CountDownLatch held) {
    for (int i = 0; i < 20; i++) {
      Span.end(Span.start(), "drive");
    }
    Span.start();
    cross(own, other, held);
  }

  private static void cross(Object own, Object other, CountDownLatch held) {
    synchronized (own) {
      held.countDown();
      await(held);
      synchronized (other) {
        held.countDown();
      }
    }
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void start(String name, Runnable job) {
    Thread thread = new Thread(job, name);
    thread.setDaemon(true);
    thread.start();
  }
}
