package spanprof.example;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Starts the shop, puts it under load for a few seconds, and exits. */
public final class Main {
  private static final int CUSTOMERS = 4;
  private static final int MAX_REQUESTS_EACH = 5_000;
  private static final Duration MAX_TIME = Duration.ofSeconds(6);

  private Main() {}

  public static void main(String[] args) throws Exception {
    Catalog catalog = new Catalog();
    try (ShopServer server = new ShopServer(catalog)) {
      // Alone at first, so that only one request has to wait for classes to load.
      int requests = new LoadGenerator(server.address(), catalog, CUSTOMERS).run(20, MAX_TIME);
      List<FutureTask<Integer>> visits = new ArrayList<>();
      for (int i = 0; i < CUSTOMERS; i++) {
        LoadGenerator customer = new LoadGenerator(server.address(), catalog, i);
        visits.add(new FutureTask<>(() -> customer.run(MAX_REQUESTS_EACH, MAX_TIME)));
        new Thread(visits.get(i), "customer-" + i).start();
      }
      for (FutureTask<Integer> visit : visits) {
        requests += visit.get();
      }
      System.out.println("Served " + requests + " requests at " + server.address());
    }
  }
}
