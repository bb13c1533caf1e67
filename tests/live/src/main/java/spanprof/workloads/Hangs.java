package spanprof.workloads;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Timer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.Span;

/** Requests that never end, or never end where they began. All threads are daemons. */
public final class Hangs {
  public static final int CLERKS = 4;
  public static final int PRICING_MILLIS = 30;

  private static final Lock CATALOG = new ReentrantLock();
  private static final Object LEDGER = new Object();
  private static final CountDownLatch RELEASE = new CountDownLatch(1);

  private Hangs() {}

  /** Serves "list" and "pay" for a while. Then "list" waits for a lock, and "pay" for a monitor. */
  public static void hang(String threads) throws Exception {
    CountDownLatch served = new CountDownLatch(100 * CLERKS);
    for (int i = 0; i < CLERKS; i++) {
      spawn(threads, "clerk", () -> serveForever("list", Hangs::readCatalog, served));
      spawn("platform", "teller", () -> serveForever("pay", Hangs::writeLedger, served));
    }
    served.await();
    CountDownLatch held = new CountDownLatch(2);
    spawn("platform", "hoarder", () -> holdForever(held));
    spawn("platform", "auditor", () -> audit(held));
    held.await();
  }

  public static void release() {
    RELEASE.countDown();
  }

  private static Void serveForever(String tag, Callable<?> work, CountDownLatch served)
      throws Exception {
    for (;; Thread.sleep(3)) {
      long start = Span.start();
      work.call();
      Span.end(start, tag);
      served.countDown();
    }
  }

  private static Void readCatalog() {
    CATALOG.lock();
    CATALOG.unlock();
    return null;
  }

  private static Object writeLedger() {
    synchronized (LEDGER) {
      return LEDGER;
    }
  }

  private static Void holdForever(CountDownLatch held) throws InterruptedException {
    CATALOG.lock();
    held.countDown();
    RELEASE.await();
    CATALOG.unlock();
    return null;
  }

  private static Void audit(CountDownLatch held) throws InterruptedException {
    synchronized (LEDGER) {
      held.countDown();
      RELEASE.await();
    }
    return null;
  }

  /**
   * A thread for each letter, which takes its own lock and then the next one's: 'm' has a monitor
   * and 'l' a ReentrantLock. Those in upper case are in a span.
   */
  public static void deadlock(String threads, String name, String letters) throws Exception {
    Object[] locks = letters.toLowerCase()
                         .chars()
                         .mapToObj(letter -> letter == 'm' ? new Object() : new ReentrantLock())
                         .toArray();
    CountDownLatch held = new CountDownLatch(locks.length);
    for (int i = 0; i < locks.length; i++) {
      int own = i;
      spawn(threads, name + i, () -> {
        if (Character.isUpperCase(letters.charAt(own))) {
          Span.start();
        }
        return enter(locks[own], () -> {
          held.countDown();
          held.await();
          return enter(locks[(own + 1) % locks.length], () -> null);
        });
      });
    }
    held.await();
  }

  private static Object enter(Object lock, Callable<?> inside) throws Exception {
    if (lock instanceof Lock) {
      ((Lock) lock).lock();
      return inside.call();
    }
    synchronized (lock) {
      return inside.call();
    }
  }

  /** One thread that waits for a reply, among the kinds that wait for work. */
  public static void idleAndAsk() throws Exception {
    ThreadFactory idlers = job -> daemon("idler", job);
    Executors.newFixedThreadPool(2, idlers).submit(() -> {}).get();
    Executors.newScheduledThreadPool(1, idlers).submit(() -> {}).get();
    ForkJoinPool.commonPool().submit(() -> {}).get();
    new Timer("idler", true);
    spawn("platform", "idler", () -> new LinkedBlockingQueue<>().take());
    ServerSocket unasked = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    spawn("platform", "idler", unasked::accept);
    spawn("platform", "idler", unasked::accept);
    spawn("platform", "asker", Hangs::askSilentServer);
  }

  private static int askSilentServer() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
      return socket.getInputStream().read();
    }
  }

  /** Exceptions skip the end of some spans. The pool's threads serve others, and then idle. */
  public static void abandon(int requests) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(2, job -> daemon("worker", job));
    for (int i = 0; i <= requests; i++) {
      boolean fails = i == requests / 2 || i == requests;
      FutureTask<Void> task = new FutureTask<>(() -> {
        long start = Span.start();
        Thread.sleep(1);
        if (!fails) {
          Span.end(start, "careless");
        }
        return null;
      });
      pool.execute(task);
      task.get();
    }
  }

  public static void alwaysSlow(int requests) throws InterruptedException {
    for (int i = 0; i < requests; i++) {
      long start = Span.start();
      askPricing();
      Span.end(start, "price");
    }
  }

  private static void askPricing() throws InterruptedException {
    Thread.sleep(PRICING_MILLIS);
  }

  /** Another thread ends each span, and spends the meantime on a chore. */
  public static void endElsewhere(int requests) throws Exception {
    BlockingQueue<Long> replies = new LinkedBlockingQueue<>();
    CountDownLatch ended = new CountDownLatch(requests);
    spawn("platform", "callback", () -> {
      while (ended.getCount() > 0) {
        Long start = replies.poll();
        if (start == null) {
          unrelatedChore();
        } else {
          Span.end(start, "fetch");
          ended.countDown();
        }
      }
      return null;
    });
    for (int i = 0; i < requests; i++) {
      long start = Span.start();
      Thread.sleep(i % 20 == 0 ? 60 : 1);
      replies.put(start);
    }
    ended.await();
  }

  private static void unrelatedChore() {
    for (long end = System.nanoTime() + 200_000; System.nanoTime() < end;) {
    }
  }

  private static void spawn(String threads, String name, Callable<?> job) throws Exception {
    Runnable task = new FutureTask<>(job);
    if (threads.equals("virtual")) {
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    } else {
      daemon(name, task).start();
    }
  }

  private static Thread daemon(String name, Runnable job) {
    Thread thread = new Thread(job, name);
    thread.setDaemon(true);
    return thread;
  }
}
