package spanprof.workloads;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.Recording;
import one.profiler.Span;

/** Each way of waiting, in a span that is named after it. */
public final class Waits {
  public static final String HOLDER = "holder";

  private static final Object MONITOR = new Object();
  private static final ReentrantLock LOCK = new ReentrantLock();

  private Waits() {}

  private interface Action {
    void run() throws Exception;
  }

  /** The kind of thread is "platform" or "virtual". */
  public static void each(String kind, int millis) throws Exception {
    on(kind, () -> {
      Thread.sleep(millis); // Outside any span.
      inSpan("sleep", () -> Thread.sleep(millis));
      try (ServerSocket server = listen(); Socket client = connect(server)) {
        inSpan("socket", () -> readUntilTimeout(client, millis));
      }
      whileHeld(millis, Waits::underMonitor, "monitor");
      whileHeld(millis, Waits::underLock, "lock");
      long start = Span.start();
      Thread.sleep(millis);
      Span.endIfProfiled(start, "kept");
      Span.endIfProfiled(Span.start(), "skipped");
      return null;
    });
  }

  /** Two spans back to back, with the same stack. */
  public static void twice(String kind, int millis) throws Exception {
    on(kind, () -> {
      for (int i = 1; i <= 2; i++) {
        int sleep = i * millis;
        inSpan("sleep " + i, () -> Thread.sleep(sleep));
      }
      return null;
    });
  }

  /** Spans that the agent hears of only when they are over. */
  public static void emitted(String kind, int millis) throws Exception {
    for (String tag : new String[] {"first", "emitted"}) {
      Action sleep = () -> {
        long start = Recording.timestamp();
        Thread.sleep(millis);
        Span.emit(start, Recording.timestamp(), tag);
      };
      if (kind.equals("platform")) {
        sleep.run();
      } else {
        on(kind, () -> {
          sleep.run();
          return null;
        });
        Thread.sleep(millis); // The first span takes effect at the sampler's next tick.
      }
    }
  }

  /** Spans from Span.start that are emitted: "here" on that thread, and "there" on another. */
  public static void startedAndEmitted() throws Exception {
    Span.emit(Span.start(), Recording.timestamp(), "here");
    long start = Span.start();
    on("platform", () -> {
      Span.emit(start, Recording.timestamp(), "there");
      return null;
    });
  }

  /** Four threads for each CPU compute at once, each in a span "crowd". */
  public static void crowd(int millis) throws InterruptedException {
    Thread[] threads = new Thread[4 * Runtime.getRuntime().availableProcessors()];
    for (int i = 0; i < threads.length; i++) {
      threads[i] = Threads.daemon("crowd", () -> {
        long start = Span.start();
        Cpu.burn(millis);
        Span.end(start, "crowd");
      });
    }
    Threads.runAll(threads);
  }

  /** How many blocking calls with a time limit came back before it. */
  public static int earlyReturns(int millis) throws Exception {
    int early = 0;
    long start = Span.start();
    try (ServerSocket server = listen(); Socket client = connect(server);
        Selector selector = Selector.open()) {
      Socket accepted = server.accept();
      server.setSoTimeout(millis);
      Action accept = () -> {
        try {
          server.accept();
        } catch (SocketTimeoutException expected) {
          // The call ran its course.
        }
      };
      Action[] calls = {()
                            -> selector.select(millis),
          ()
              -> readUntilTimeout(client, millis),
          accept, () -> LockSupport.parkNanos(millis * 1_000_000L)};
      for (Action call : calls) {
        LockSupport.parkNanos(1); // Uses up a permit.
        long before = System.nanoTime();
        call.run();
        early += System.nanoTime() - before < (millis - 2) * 1_000_000L ? 1 : 0;
      }
      accepted.close();
    }
    Span.end(start, "timeouts");
    return early;
  }

  public static long collectorMillis() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionTime)
        .sum();
  }

  private interface Guard {
    void run(Action body) throws Exception;
  }

  private static void whileHeld(int millis, Guard guard, String tag) throws Exception {
    CountDownLatch held = new CountDownLatch(1);
    FutureTask<Void> holder = new FutureTask<>(() -> {
      guard.run(() -> holdUp(held, millis));
      return null;
    });
    Threads.daemon(HOLDER, holder).start();
    held.await();
    inSpan(tag, () -> guard.run(() -> {}));
    holder.get();
  }

  private static void holdUp(CountDownLatch held, int millis) throws InterruptedException {
    held.countDown();
    Thread.sleep(millis);
  }

  private static void underMonitor(Action body) throws Exception {
    synchronized (MONITOR) {
      body.run();
    }
  }

  private static void underLock(Action body) throws Exception {
    LOCK.lock();
    try {
      body.run();
    } finally {
      LOCK.unlock();
    }
  }

  private static void readUntilTimeout(Socket socket, int millis) throws IOException {
    socket.setSoTimeout(millis);
    try {
      throw new IOException("read " + socket.getInputStream().read());
    } catch (SocketTimeoutException expected) {
      // The call ran its course.
    }
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static Socket connect(ServerSocket server) throws IOException {
    Socket socket = new Socket();
    socket.connect(new InetSocketAddress(server.getInetAddress(), server.getLocalPort()));
    return socket;
  }

  private static void inSpan(String tag, Action action) throws Exception {
    long start = Span.start();
    action.run();
    Span.end(start, tag);
  }

  private static void on(String kind, Callable<Void> body) throws Exception {
    FutureTask<Void> task = new FutureTask<>(body);
    if (kind.equals("virtual")) {
      VirtualThreads.start(task);
    } else {
      Threads.daemon("waiter", task).start();
    }
    task.get();
  }
}
