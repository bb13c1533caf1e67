package spanprof.live.servers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Some connections, each with a thread that waits for a response before it asks again. */
public final class Clients implements AutoCloseable {
  private interface Client {
    List<Call> run(Connection connection) throws Exception;
  }

  private final List<Connection> connections = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public Clients(int count, Connection.Opener opener) throws Exception {
    while (connections.size() < count) {
      connections.add(opener.open());
    }
  }

  /** Asks for each route with the numbers from 1 to count. Every answer must be 200. */
  public List<Call> load(int count, List<Route> routes) throws Exception {
    AtomicInteger next = new AtomicInteger();
    return await(start(connection -> {
      List<Call> calls = new ArrayList<>();
      for (int n = next.getAndIncrement(); n < count * routes.size(); n = next.getAndIncrement()) {
        calls.add(call(connection, routes.get(n % routes.size()), n / routes.size() + 1));
      }
      return calls;
    }));
  }

  /** Asks for the route once on each connection. */
  public List<Call> callOnEach(Route route) throws Exception {
    return await(start(connection -> List.of(call(connection, route, 1))));
  }

  /** Keeps all connections busy with the route while the action runs, and gives its result. */
  public <T> T during(Route route, Callable<T> action) throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    List<Future<List<Call>>> clients = start(connection -> {
      while (!done.get()) {
        call(connection, route, 1);
        Thread.sleep(10);
      }
      return List.of();
    });
    try {
      return action.call();
    } finally {
      done.set(true);
      await(clients);
    }
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    for (Connection connection : connections) {
      connection.close();
    }
  }

  private static Call call(Connection connection, Route route, int number) throws IOException {
    String target = route.target(number);
    double stalledBefore = stalledMillis();
    long start = System.nanoTime();
    Connection.Response response = connection.get(target);
    long nanos = System.nanoTime() - start;
    assertEquals(200, response.status(), () -> target + ": " + response.body());
    return new Call(route.tag(), nanos / 1e6, stalledMillis() - stalledBefore);
  }

  /** This thread's waits for a CPU so far, and this JVM's collections. Other tests cause both. */
  private static double stalledMillis() throws IOException {
    String queuedNanos = Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ")[1];
    return Long.parseLong(queuedNanos) / 1e6
        + ManagementFactory.getGarbageCollectorMXBeans()
              .stream()
              .mapToLong(GarbageCollectorMXBean::getCollectionTime)
              .sum();
  }

  private List<Future<List<Call>>> start(Client client) {
    return connections.stream().map(each -> threads.submit(() -> client.run(each))).toList();
  }

  private static List<Call> await(List<Future<List<Call>>> clients) throws Exception {
    List<Call> calls = new ArrayList<>();
    for (Future<List<Call>> client : clients) {
      calls.addAll(client.get());
    }
    return calls;
  }
}
