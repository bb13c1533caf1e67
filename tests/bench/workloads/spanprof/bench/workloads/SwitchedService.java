package spanprof.bench.workloads;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import one.profiler.Span;

/**
 * The JDK's HTTP server under wrk on loopback, in {@link Turns}, each request in a span. A fifth
 * argument is "platform", for a pool beside 200 idle threads, or "virtual", for a virtual thread
 * per request beside 10,000 parked ones; or "virtual-large", for that with more work per request.
 */
public final class SwitchedService {
  private static final LongAdder SERVED = new LongAdder();

  private SwitchedService() {}

  public static void main(String[] args) throws Exception {
    Turns turns = new Turns(args);
    boolean virtual = args[4].startsWith("virtual");
    int items = args[4].endsWith("large") ? 1000 : 50;
    ExecutorService idlers = virtual ? virtualThreads() : Executors.newCachedThreadPool();
    for (int i = 0; i < (virtual ? 10_000 : 200); i++) {
      idlers.execute(SwitchedService::idle);
    }
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 128);
    server.setExecutor(virtual ? virtualThreads() : Executors.newFixedThreadPool(8));
    server.createContext("/", exchange -> serve(exchange, items));
    server.start();

    long seconds = (turns.endMillis() - System.currentTimeMillis()) / 1000 + 5;
    Process wrk = new ProcessBuilder("wrk", "-t1", "-c16", "-d" + seconds + "s",
        "http://127.0.0.1:" + server.getAddress().getPort() + "/")
                      .redirectOutput(new File("/dev/null"))
                      .start();
    File wrkTasks = new File("/proc/" + Process.class.getMethod("pid").invoke(wrk) + "/task");
    try {
      turns.run((deadline, recording) -> {
        long before = SERVED.sum();
        Thread.sleep(Math.max(0, deadline - System.currentTimeMillis()));
        return SERVED.sum() - before;
      }, () -> cpuNanosOf(wrkTasks));
    } finally {
      wrk.destroy();
      server.stop(0);
    }
    System.exit(0);
  }

  private static long cpuNanosOf(File tasks) throws IOException {
    long nanos = 0;
    for (File task : tasks.listFiles()) {
      nanos += Long.parseLong(
          Files.readAllLines(task.toPath().resolve("schedstat")).get(0).split(" ")[0]);
    }
    return nanos;
  }

  private static void serve(HttpExchange exchange, int items) throws IOException {
    long start = Span.start();
    StringBuilder json = new StringBuilder("[");
    for (int i = 0; i < items; i++) {
      json.append("{\"id\":").append(i).append(",\"price\":").append(i * 1.25).append("},");
    }
    byte[] body = json.append("{}]").toString().getBytes(StandardCharsets.UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
    Span.end(start, "GET /items");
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
