package spanprof.workloads;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.Span;

/** Waits that are easily taken for another kind, or whose holder is hard to find. */
public final class Kinds {
  public static final int MILLIS = 250;

  private static volatile long sink;

  private Kinds() {}

  /**
   * Waits in the spans "monitor", "lock" and "notified", for a thread that is in no span. Each
   * kind of thread is "platform" or "virtual".
   */
  public static void awaitHolder(String waiter, String holder, String suffix)
      throws InterruptedException {
    Object monitor = new Object();
    CountDownLatch entered = new CountDownLatch(1);
    start(holder, () -> {
      synchronized (monitor) {
        keep(entered);
  }
});
entered.await();
    start(waiter, () -> inSpan("monitor" + suffix, () -> {
      synchronized (monitor) {
        sink++;
    }
    })).join();

    Lock lock = new ReentrantLock();
    CountDownLatch locked = new CountDownLatch(1);
    start(holder, () -> {
      lock.lock();
      keep(locked);
      lock.unlock();
    });
    locked.await();
    start(waiter, () -> inSpan("lock" + suffix, lock::lock)).join();

    Object box = new Object();
    Thread notified = start(waiter, () -> inSpan("notified" + suffix, () -> awaitNotice(box)));
    while (notified.getState() != Thread.State.WAITING) {
      Thread.yield();
    }
    start(holder, () -> {
      synchronized (box) {
        box.notifyAll();
        keep(new CountDownLatch(1));
    }
    });
    notified.join();
    }

    /** The lock passes from "first" to "second" while the span "queued" waits for it. */
    public static void awaitTwoHolders() throws InterruptedException {
      ReentrantLock lock = new ReentrantLock(true);
      for (String name : new String[] {"first", "second"}) {
        Thread holder = Threads.daemon(name, () -> {
          lock.lock();
          keep(new CountDownLatch(1));
          lock.unlock();
        });
        holder.start();
        while (!lock.isLocked() || name.equals("second") && !lock.hasQueuedThread(holder)) {
          Thread.yield();
        }
      }
      inSpan("queued", lock::lock);
    }

    /**
     * Leaves threads behind that are in no span and wait for a monitor, though never for long: five
     * "turn" that keep taking one, and one "notified" that has been idle until just now.
     */
    public static void waitBriefly() throws InterruptedException {
      Object turns = new Object();
      for (int i = 0; i < 5; i++) {
        start("turn", () -> {
          while (true) {
            synchronized (turns) {
              Sequence.pause(40);
            }
            // Lets the others in first.
            Sequence.pause(5);
          }
        });
      }
      Object box = new Object();
      start("notified", () -> awaitNotice(box));
      Thread.sleep(2500);
      CountDownLatch notified = new CountDownLatch(1);
    start("platform", () -> {
      synchronized (box) {
        box.notifyAll();
        keep(notified);
    }
    });
    notified.await();
    }

    /** Compiled code waits in the span "initializer" while another thread initializes a class. */
    public static void awaitInitializer() throws InterruptedException {
      for (int i = 0; i < 50_000; i++) {
        useSlowClass(false);
      }
      start("platform", () -> useSlowClass(true));
      INITIALIZING.await();
      inSpan("initializer", () -> useSlowClass(true));
    }

    /** Reads a mapped file that is not cached in the span "mapped". Returns the major faults. */
    public static long readMapped(String file) throws IOException, InterruptedException {
      int bytes = 96 << 20;
      Path path = Paths.get(file);
      try (FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW,
               StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        for (int written = 0; written < bytes;) {
          written += channel.write(ByteBuffer.allocate(1 << 20));
        }
        channel.force(true);
        new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0").start().waitFor();
        MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, bytes);
        long before = majorFaults();
        inSpan("mapped", () -> touch(mapped));
        return majorFaults() - before;
      } finally {
        Files.delete(path);
      }
    }

    private static final CountDownLatch INITIALIZING = new CountDownLatch(1);

    private static final class SlowClass {
      static long value;

      static {
        keep(INITIALIZING);
      }
    }

    private static void useSlowClass(boolean really) {
      if (really) {
        sink = SlowClass.value;
      }
    }

    private static void touch(MappedByteBuffer mapped) {
      Random random = new Random(1);
      for (int i = 0; i < 20_000; i++) {
        sink += mapped.get(random.nextInt(mapped.capacity()));
      }
    }

    private static long majorFaults() throws IOException {
      String stat = Files.readAllLines(Paths.get("/proc/thread-self/stat")).get(0);
      return Long.parseLong(stat.substring(stat.lastIndexOf(')')).split(" ")[10]);
    }

    private static void keep(CountDownLatch held) {
      held.countDown();
      Sequence.pause(MILLIS);
    }

    private static void awaitNotice(Object box) {
      synchronized (box) {
        try {
          box.wait();
        } catch (InterruptedException e) {
          throw new IllegalStateException(e);
        }
      }
    }

    private static void inSpan(String tag, Runnable body) {
      long start = Span.start();
      body.run();
      Span.end(start, tag);
    }

    private static Thread start(String kind, Runnable body) {
      if (kind.equals("virtual")) {
        return VirtualThreads.start(body);
      }
      Thread thread = Threads.daemon(kind, body);
      thread.start();
      return thread;
    }
    }
