package spanprof.workloads;

import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.Pipe;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Other users of signals and threads. The natives are in src/test/c/neighbour.c. */
public final class Neighbour {
  private Neighbour() {}

  @SuppressWarnings("restricted")
  public static void load(String library) {
    System.load(library);
  }

  /** Counts this signal from now on. */
  public static native void handle(int signal);

  /** SIGPROF for every 10 ms of the process's CPU time. */
  public static native void startProfTimer();

  /** The count since the last call. */
  public static native int takeTicks();

  /** Installs a SIGSEGV handler that passes on the faults of others. */
  public static native void handleFaults();

  public static native boolean survivesFault();

  public static native void crash();

  /** A thread of the library's becomes a new Java thread so many times. */
  public static native boolean attachAgainAndAgain(int times);

  public static void park(int threads) {
    for (int i = 0; i < threads; i++) {
      Threads
          .daemon("parked",
              () -> {
                while (true) {
                  LockSupport.park();
                }
              })
          .start();
    }
  }

  /** The JVM wakes the reader with a real-time signal, which needs room in the user's queue. */
  public static boolean closingWakesAReader() throws Exception {
    Pipe pipe = Pipe.open();
    FutureTask<Boolean> read = new FutureTask<>(() -> {
      try {
        pipe.source().read(ByteBuffer.allocate(1));
        return false;
      } catch (ClosedChannelException expected) {
        return true;
      }
    });
    Thread reader = Threads.daemon("reader", read);
    reader.start();
    while (!Arrays.toString(reader.getStackTrace()).contains(".read0(")) {
      Thread.sleep(5);
    }
    pipe.source().close();
    return read.get();
  }
}
