package spanprof.workloads;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Allocates known amounts. */
public final class Garbage {
  /** The agent's budget is a share of the time, so a hurried run would get few samples. */
  private static final int MILLIS_PER_MEGABYTE = 2;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static volatile Object sink;

  private Garbage() {}

  /** On the thread "litterer", in small and humongous objects. Returns the JVM's count of bytes. */
  @SuppressWarnings("deprecation")
  public static long mix(int megabytes) throws Exception {
    return Threads.run("litterer", () -> {
      for (int i = 0; i < megabytes / 16; i++) {
        small(14);
        sink = new long[1 << 18];
        Sequence.pause(16 * MILLIS_PER_MEGABYTE);
      }
      return THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
    });
  }

  /** One virtual thread for each megabyte. */
  public static void onVirtualThreads(int megabytes) throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    for (int i = 0; i < megabytes; i++) {
      threads.submit(() -> small(1)).get();
      Sequence.pause(MILLIS_PER_MEGABYTE);
    }
  }

  private static void small(int megabytes) {
    for (int i = 0; i < megabytes << 10; i++) {
      sink = new byte[1024 - 16];
    }
  }
}
