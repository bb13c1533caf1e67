package spanprof.workloads;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import one.profiler.Span;

/**
 * Requests, marked by hand, that have their work done by another thread. A way's name is the tag.
 */
public final class HandOffs {
  public static final int REQUESTS = 60;
  public static final int SLOW_REQUESTS = 6;
  public static final int STALL_MILLIS = 150;

  /** With more, a slow machine's samples are thinned, and six slow requests are too few. */
  private static final int WAYS_AT_ONCE = 5;

  /** Returns once the work is done. */
  interface Way {
    void have(Runnable work) throws Exception;
  }

  private HandOffs() {}

  /** The slow requests' work sleeps in {@link #stall}. Gives the tags. */
  static String serve(Map<String, Way> ways) throws Exception {
    List<Callable<Object>> clients = new ArrayList<>();
    ways.forEach((tag, way) -> clients.add(() -> {
      for (int request = 0; request < REQUESTS; request++) {
        long start = Span.start();
        way.have(isSlow(request) ? HandOffs::stall : HandOffs::work);
        Span.end(start, tag);
      }
      return tag;
    }));
    List<String> tags = new ArrayList<>();
    for (int first = 0; first < clients.size(); first += WAYS_AT_ONCE) {
      tags.add(runAll(clients.subList(first, Math.min(first + WAYS_AT_ONCE, clients.size()))));
    }
    return String.join(",", tags);
  }

  /**
   * The slow requests find the way's only thread taken by work that is no request's. Gives each tag
   * with the milliseconds that those waited in all.
   */
  static String serveBehindOthers(Map<String, Way> ways, Runnable otherWork) throws Exception {
    List<Callable<Object>> clients = new ArrayList<>();
    ways.forEach((tag, way) -> clients.add(() -> {
      AtomicLong waited = new AtomicLong();
      for (int request = 0; request < REQUESTS; request++) {
        boolean slow = isSlow(request);
        if (slow) {
          occupy(way, otherWork);
        }
        long start = Span.start();
        long submitted = System.nanoTime();
        way.have(() -> {
          waited.addAndGet(slow ? System.nanoTime() - submitted : 0);
          work();
        });
        Span.end(start, tag);
      }
      return tag + "=" + waited.get() / 1e6;
    }));
    return runAll(clients);
  }

  static boolean isSlow(int request) {
    return request % (REQUESTS / SLOW_REQUESTS) == 0;
  }

  static void work() {
    Sequence.pause(2);
  }

  static void stall() {
    try {
      Thread.sleep(STALL_MILLIS);
    } catch (InterruptedException unexpected) {
      throw new AssertionError(unexpected);
    }
  }

  static Thread daemon(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    return thread;
  }

  /** Returns once the work has begun. */
  static void occupy(Way way, Runnable work) throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(1);
    daemon(() -> {
      try {
        way.have(() -> {
          begun.countDown();
          work.run();
        });
      } catch (Exception unexpected) {
        throw new AssertionError(unexpected);
      }
    }).start();
    begun.await();
  }

  static String runAll(List<Callable<Object>> clients) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool(HandOffs::daemon);
    List<String> results = new ArrayList<>();
    for (Future<Object> client : threads.invokeAll(clients)) {
      results.add(client.get().toString());
    }
    threads.shutdown();
    return String.join(",", results);
  }
}
