package spanprof.bench.workloads;

import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import one.profiler.Recording;
import one.profiler.Span;

/**
 * Records short requests that each do a little work, as fast as it can. Arguments: SPANS, and
 * "virtual" if each is to have a virtual thread of its own.
 */
public final class ManySpans {
  /** The number of distinct tags. */
  public static final int ENDPOINTS = 20;
  /** The share of the spans that have the first tag. */
  public static final double BUSIEST_SHARE = Math.sqrt(1.0 / ENDPOINTS);

  /** Work that takes far longer than a span's recording, so that the writer drops none. */
  private static final int STEPS = 150;

  private static final int MOST_AT_ONCE = 500;

  static volatile long sink;

  private ManySpans() {}

  /** The lower the number, the busier the endpoint. */
  public static String tag(int endpoint) {
    return "GET /api/resource" + endpoint;
  }

  public static void main(String[] args) throws Exception {
    long spans = Long.parseLong(args[0]);
    AgentSwitch.requireState(Recording.RUNNING);
    String[] tags = new String[ENDPOINTS];
    for (int i = 0; i < tags.length; i++) {
      tags[i] = tag(i);
    }
    ExecutorService threads = args.length > 1 ? SwitchedService.virtualThreads() : null;
    Semaphore room = new Semaphore(MOST_AT_ONCE);
    Random random = new Random(1);
    for (long i = 0; i < spans; i++) {
      double draw = random.nextDouble();
      int endpoint = (int) (ENDPOINTS * draw * draw);
      long value = i;
      if (threads == null) {
        serve(endpoint, tags[endpoint], value);
      } else {
        room.acquire();
        threads.execute(() -> {
          serve(endpoint, tags[endpoint], value);
          room.release();
        });
      }
    }
    room.acquire(MOST_AT_ONCE);
    Results.add("calls", spans);
  }

  private static void serve(int endpoint, String tag, long value) {
    long start = Span.start();
    sink = handle(endpoint % 5, value);
    Span.end(start, tag);
  }

  private static long handle(int depth, long value) {
    if (depth > 0) {
      return handle(depth - 1, value) + 1;
    }
    for (int i = 0; i < STEPS; i++) {
      value = value * 6364136223846793005L + (value >>> 29);
    }
    return value;
  }
}
