package spanprof.workloads;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.Span;

/**
 * A service whose endpoints each have one cause of slowness, in one request of forty. The seed
 * picks the requests, the delays, the kind of lock, and which method each cause is planted in.
 */
public final class Planted {
  private static final String[] KINDS = {"cpu", "lock", "io", "wait", "gc"};
  private static final int REQUESTS_PER_HIT = 40;

  private final Random random;
  private final boolean usesMonitor;
  private final int delayMillis;
  private final List<String> methods =
      Arrays.asList("auditTrail", "loadQuotes", "refreshRates", "syncStock", "verifyToken");
  private final ReentrantLock lock = new ReentrantLock();
  private final Object monitor = new Object();
  private final Semaphore lockWanted = new Semaphore(0);
  private final Semaphore lockTaken = new Semaphore(0);
  private final Semaphore gcWanted = new Semaphore(0);
  private final Socket backend;
  /** Gives the collector something to mark. */
  private final List<int[]> ballast = new ArrayList<>();
  private volatile long collections;
  private volatile long sink;
  private long stalledNanos;
  private long stalledNanosOfBursts;

  private Planted(int seed) throws IOException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    usesMonitor = seed % 2 == 0;
    delayMillis = 50 + random.nextInt(20);
    Collections.shuffle(methods, random);
    for (int i = 0; i < 800_000; i++) {
      ballast.add(new int[2]);
    }
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      backend = new Socket(server.getInetAddress(), server.getLocalPort());
      Socket peer = server.accept();
      backend.setTcpNoDelay(true);
      peer.setTcpNoDelay(true);
      repeat("backend", () -> answer(peer));
    }
    repeat("janitor", this::compactLedger);
    repeat("collector", this::collect);
  }

  /**
   * Serves {@code hits} slow requests for each endpoint, among normal ones. Gives, for each, "TAG
   * METHOD MILLIS;": where the cause lies, and the time that it added to a slow request by the
   * service's own clock. Last comes "stalled SHARE;", the part of its CPU bursts in which the
   * machine did not run it. {@code threads} is "virtual" or "platform".
   */
  public static String serve(int seed, String threads, int hits) throws Exception {
    Planted service = new Planted(seed);
    return on(threads, () -> service.serveAll(hits));
  }

  /** No request is hit. The backend is left out, since a busy machine truly delays its answers. */
  public static String serveSteadily(int seed, String threads, int requests) throws Exception {
    Planted service = new Planted(seed);
    System.gc();
    return on(threads, () -> {
      for (int i = 0; i < requests * KINDS.length; i++) {
        if (!KINDS[i % KINDS.length].equals("io")) {
          service.request(i % KINDS.length, false, i >= 50 * KINDS.length);
        }
      }
      return "done";
    });
  }

  private static String on(String threads, Callable<String> work) throws Exception {
    FutureTask<String> task = new FutureTask<>(work);
    if (threads.equals("virtual")) {
      Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
      start.invoke(null, task);
    } else {
      new Thread(task, "worker").start();
    }
    return task.get();
  }

  private String serveAll(int hits) throws Exception {
    List<Integer> order = new ArrayList<>();
    for (int i = 0; i < hits * REQUESTS_PER_HIT * KINDS.length; i++) {
      order.add(i);
    }
    Collections.shuffle(order, random);
    for (int endpoint = 0; endpoint < KINDS.length; endpoint++) {
      request(endpoint, true, false);
    }
    long[][] nanos = new long[KINDS.length][2];
    for (int number : order) {
      int endpoint = number % KINDS.length;
      boolean hit = number / KINDS.length < hits;
      nanos[endpoint][hit ? 1 : 0] += request(endpoint, hit, true);
    }
    StringBuilder truth = new StringBuilder();
    for (int endpoint = 0; endpoint < KINDS.length; endpoint++) {
      double excess = (nanos[endpoint][1] - nanos[endpoint][0] / (REQUESTS_PER_HIT - 1.0)) / hits;
      truth.append(KINDS[endpoint] + " " + methods.get(endpoint) + " " + excess / 1e6 + ";");
    }
    double stalled = stalledNanosOfBursts;
    return truth + "stalled " + stalled / (stalled + nanos[0][1]) + ";";
  }

  /** Gives the time of the step that the cause is planted in. */
  private long request(int endpoint, boolean hit, boolean marked) throws Exception {
    String kind = KINDS[endpoint];
    if (hit && kind.equals("lock")) {
      lockWanted.release();
      lockTaken.acquire();
    }
    long span = Span.start();
    parse();
    stalledNanos = 0;
    long gcBefore = hit ? gcNanos() : 0;
    long start = System.nanoTime();
    // Normal requests take the same lock and make the same call.
    if (hit || kind.equals("lock") || kind.equals("io")) {
      dispatch(methods.get(endpoint), kind, hit);
    }
    long stalled = kind.equals("cpu") ? stalledNanos : 0;
    long nanos = System.nanoTime() - start - stalled;
    if (marked) {
      Span.end(span, kind);
      stalledNanosOfBursts += stalled;
    }
    return hit && kind.equals("gc") ? gcNanos() - gcBefore : nanos;
  }

  private static long gcNanos() {
    long millis = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      millis += collector.getCollectionTime();
    }
    return millis * 1_000_000;
  }

  private void parse() {
    spin(200_000);
  }

  private void dispatch(String method, String kind, boolean hit) throws Exception {
    switch (method) {
      case "auditTrail":
        auditTrail(kind, hit);
        break;
      case "loadQuotes":
        loadQuotes(kind, hit);
        break;
      case "refreshRates":
        refreshRates(kind, hit);
        break;
      case "syncStock":
        syncStock(kind, hit);
        break;
      default:
        verifyToken(kind, hit);
    }
  }

  private void auditTrail(String kind, boolean hit) throws Exception {
    sharedHelper(kind, hit);
  }

  private void loadQuotes(String kind, boolean hit) throws Exception {
    sharedHelper(kind, hit);
  }

  private void refreshRates(String kind, boolean hit) throws Exception {
    sharedHelper(kind, hit);
  }

  private void syncStock(String kind, boolean hit) throws Exception {
    sharedHelper(kind, hit);
  }

  private void verifyToken(String kind, boolean hit) throws Exception {
    sharedHelper(kind, hit);
  }

  private void sharedHelper(String kind, boolean hit) throws Exception {
    if (kind.equals("cpu")) {
      spin(delayMillis * 1_000_000L);
    } else if (kind.equals("wait")) {
      Thread.sleep(delayMillis);
    } else if (kind.equals("io")) {
      backend.getOutputStream().write(hit ? delayMillis : 0);
      sink += backend.getInputStream().read();
    } else if (kind.equals("gc")) {
      long before = collections;
      gcWanted.release();
      while (collections == before) {
        spin(10_000);
      }
    } else if (usesMonitor) {
      synchronized (monitor) {
        sink++;
      }
    } else {
      lock.lock();
      lock.unlock();
    }
  }

  /**
   * Computes for this long. A virtual thread has no CPU clock, so a step that takes far longer than
   * its few microseconds counts as time off the CPU.
   */
  private void spin(long nanos) {
    for (long last = System.nanoTime(); nanos > 0;) {
      long value = sink | 1;
      for (int i = 0; i < 2000; i++) {
        value = value * 6364136223846793005L + (value >>> 29);
      }
      sink = value;
      long step = System.nanoTime() - last;
      last += step;
      if (step < 500_000) {
        nanos -= step;
      } else {
        stalledNanos += step;
      }
    }
  }

  private Void answer(Socket peer) throws Exception {
    int millis = peer.getInputStream().read();
    if (millis > 0) {
      Thread.sleep(millis);
    }
    peer.getOutputStream().write(0);
    return null;
  }

  private Void compactLedger() throws InterruptedException {
    lockWanted.acquire();
    if (usesMonitor) {
      synchronized (monitor) {
        rewriteLedger();
      }
    } else {
      lock.lock();
      rewriteLedger();
      lock.unlock();
    }
    return null;
  }

  private void rewriteLedger() throws InterruptedException {
    lockTaken.release();
    Thread.sleep(delayMillis);
  }

  private Void collect() throws InterruptedException {
    gcWanted.acquire();
    System.gc();
    collections++;
    return null;
  }

  private static void repeat(String name, Callable<Void> step) {
    Thread thread = new Thread(() -> {
      try {
        while (true) {
          step.call();
        }
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }, name);
    thread.setDaemon(true);
    thread.start();
  }
}
