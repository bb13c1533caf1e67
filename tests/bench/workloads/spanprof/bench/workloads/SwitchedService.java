package spanprof.bench.workloads;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import one.profiler.Span;

/**
 * An HTTP service under wrk on loopback, in {@link Turns}, each request in a span. A last argument
 * is "spring", for the shop in tests/services. For the JDK's server it is "platform", for a pool
 * beside 200 idle threads, or "virtual", for a virtual thread per request beside 10,000 parked
 * ones.
 */
public final class SwitchedService {
  public static final String P99_OFF = "p99-off";
  public static final String P99_ON = "p99-on";
  public static final String TAG = "GET /items";

  private static final int ITEMS = 50;
  static final LongAdder SERVED = new LongAdder();

  private SwitchedService() {}

  public static void main(String[] args) throws Exception {
    Turns turns = new Turns(args);
    boolean spring = args[5].equals("spring");
    String url = "http://127.0.0.1:"
        + (spring ? startShop() + "/items/1" : startJdkServer(args[5].equals("virtual")) + "/");
    LongAdder served = spring
        ? (LongAdder) Class.forName("spanprof.shop.Shop").getField("SERVED").get(null)
        : SERVED;
    LatencyProbe probe = new LatencyProbe(URI.create(url).toURL());
    long seconds = (turns.endMillis() - System.currentTimeMillis()) / 1000 + 5;
    Process wrk = startLoad(url, seconds);
    File wrkTasks = new File("/proc/" + Process.class.getMethod("pid").invoke(wrk) + "/task");
    try {
      turns.run((deadline, recording) -> {
        long before = served.sum();
        probe.runUntil(deadline, recording, turns.isTimed(deadline));
        return served.sum() - before;
      }, () -> cpuNanosOf(wrkTasks));
    } finally {
      wrk.destroy();
    }
    probe.report();
    System.exit(0);
  }

  static Process startLoad(String url, long seconds) throws IOException {
    return new ProcessBuilder("wrk", "-t1", "-c16", "-d" + seconds + "s", url)
        .redirectOutput(new File("/dev/null"))
        .start();
  }

  private static int startShop() throws ReflectiveOperationException {
    return (Integer) Class.forName("spanprof.shop.Shop").getMethod("start").invoke(null);
  }

  static int startJdkServer(boolean virtual) throws IOException, ReflectiveOperationException {
    ExecutorService idlers = virtual ? virtualThreads() : Executors.newCachedThreadPool();
    for (int i = 0; i < (virtual ? 10_000 : 200); i++) {
      idlers.execute(SwitchedService::idle);
    }
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    server.setExecutor(virtual ? virtualThreads() : Executors.newFixedThreadPool(8));
    server.createContext("/", SwitchedService::serve);
    server.start();
    return server.getAddress().getPort();
  }

  private static long cpuNanosOf(File tasks) throws IOException {
    long nanos = 0;
    for (File task : tasks.listFiles()) {
      nanos += Long.parseLong(
          Files.readAllLines(task.toPath().resolve("schedstat")).get(0).split(" ")[0]);
    }
    return nanos;
  }

  private static void serve(HttpExchange exchange) throws IOException {
    long start = Span.start();
    StringBuilder json = new StringBuilder("[");
    for (int i = 0; i < ITEMS; i++) {
      json.append("{\"id\":").append(i).append(",\"price\":").append(i * 1.25).append("},");
    }
    byte[] body = json.append("{}]").toString().getBytes(StandardCharsets.UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
    Span.end(start, TAG);
    SERVED.increment();
  }

  private static void idle() {
    while (true) {
      LockSupport.park();
    }
  }

  static ExecutorService virtualThreads() throws ReflectiveOperationException {
    return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
        .invoke(null);
  }
}
