package spanprof.workloads;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import one.profiler.Span;

/** Java calls that spend their time in native code. Each runs in a span of its own name. */
public final class NativeWork {
  private static final long CPU_NANOS = 150_000_000;

  private NativeWork() {}

  public static void deflate() throws Exception {
    byte[] input = new byte[1 << 16];
    byte[] output = new byte[1 << 17];
    new Random(1).nextBytes(input);
    Deflater deflater = new Deflater();
    repeat("deflate", 1, () -> {
      deflater.reset();
      deflater.setInput(input);
      deflater.finish();
      return deflater.deflate(output);
    });
    deflater.end();
  }

  public static void read() throws Exception {
    try (InputStream zeros = new FileInputStream("/dev/zero")) {
      byte[] buffer = new byte[1 << 20];
      repeat("read", 10, () -> zeros.read(buffer));
    }
  }

  public static void nanoTime() throws Exception {
    repeat("nanoTime", 1, () -> {
      long sum = 0;
      for (int i = 0; i < 100_000; i++) {
        sum += System.nanoTime();
      }
      return sum;
    });
  }

  /** Runs in the JDK's management library, which is loaded on first use. */
  public static void countFiles() throws Exception {
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    repeat("countFiles", 200, system::getOpenFileDescriptorCount);
  }

  /** Computes and sleeps in a class initializer, which is called by the JVM's own code. */
  public static void initialize() {
    long start = Span.start();
    new SlowToInitialize();
    Span.end(start, "initialize");
  }

  private static final class SlowToInitialize {
    static {
      Cpu.burn(50);
      LockSupport.parkNanos(50_000_000);
    }
  }

  private static void repeat(String tag, int batch, Callable<?> call) throws Exception {
    long deadline = Cpu.nanos() + CPU_NANOS;
    long start = Span.start();
    while (Cpu.nanos() < deadline) {
      for (int i = 0; i < batch; i++) {
        call.call();
      }
    }
    Span.end(start, tag);
  }
}
