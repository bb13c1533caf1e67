package spanprof.workloads;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import one.profiler.Span;

/** Threads that wait for sockets, and virtual threads that keep their carriers. */
public final class Bystanders {
  private static final List<Socket> ACCEPTED = new ArrayList<>();
  private static final CountDownLatch NEVER = new CountDownLatch(1);

  private Bystanders() {}

  /** Has a thread read from a server that does not answer. Gives the server's port. */
  public static int startReader(String thread, String where, int timeoutMillis) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Socket socket = new Socket(server.getInetAddress(), server.getLocalPort());
      socket.setSoTimeout(timeoutMillis);
      ACCEPTED.add(server.accept());
      Runnable body = () -> {
        long start = where.equals("span") ? Span.start() : 0;
        read(socket);
        if (start != 0) {
          Span.end(start, "read");
        }
      };
      if (thread.equals("virtual")) {
        VirtualThreads.start(body);
      } else {
        Threads.daemon("reader", body).start();
      }
      return server.getLocalPort();
    }
  }

  /** The readers' sockets become ready. */
  public static void answer() throws IOException {
    for (Socket socket : ACCEPTED) {
      socket.getOutputStream().write(0);
    }
  }

  /** For good: one blocks in a class's initializer, and the other computes. */
  public static void takeTwoCarriers() throws InterruptedException {
    // JDK 21 adds a carrier while a virtual thread reads a file, as it would to load this class.
    Cpu.sink = Pinning.class.hashCode();
    CountDownLatch mounted = new CountDownLatch(2);
    VirtualThreads.start(() -> {
      mounted.countDown();
      Pinning.touch();
    });
    VirtualThreads.start(() -> {
      mounted.countDown();
      while (NEVER.getCount() != 0) {
        Cpu.sink++;
      }
    });
    mounted.await();
  }

  private static void read(Socket socket) {
    try {
      socket.getInputStream().read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Pinning {
    static {
      try {
        NEVER.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    static void touch() {}
  }
}
