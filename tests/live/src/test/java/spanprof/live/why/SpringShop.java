package spanprof.live.why;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Spanprof;

/** The service in tests/services/spring, its clients, and a slow reader of its console. */
final class SpringShop implements AutoCloseable {
  private static final Path PROJECT = Build.PROJECT.resolveSibling("services/spring");

  private final Path folder;
  private final Process process;
  private final String address;

  SpringShop(Path folder) throws Exception {
    assumeTrue(Jdk.newest().version() >= 17, "Spring Boot needs JDK 17");
    this.folder = folder;
    build();
    Path port = Files.createFile(folder.resolve("port"));
    Path errors = folder.resolve("errors.txt");
    String classPath = PROJECT + "/target/classes:" + PROJECT + "/target/dependency/*:" + Build.JAR;
    process = new ProcessBuilder(Jdk.newest().tool("java"), "-Xmx400m", "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC", "-cp", classPath, "spanprof.shop.Shop", port.toString())
                  .redirectError(errors.toFile())
                  .start();
    new Thread(this::readConsoleSlowly).start();
    process.onExit().orTimeout(10, TimeUnit.MINUTES).exceptionally(e -> process.destroyForcibly());
    while (!Files.readString(port).endsWith("\n")) {
      assertTrue(process.isAlive(), Files.readString(errors));
      Thread.sleep(50);
    }
    address = "http://127.0.0.1:" + Files.readString(port).strip();
  }

  private void build() throws Exception {
    Path log = folder.resolve("build.log");
    Process maven = new ProcessBuilder("mvn", "--batch-mode", "--quiet", "compile")
                        .directory(PROJECT.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start();
    try {
      assertTrue(maven.waitFor(10, TimeUnit.MINUTES), "Maven hangs; see " + log);
      assertEquals(0, maven.exitValue(), Files.readString(log));
    } finally {
      maven.destroyForcibly();
    }
  }

  /** At 100 KB a second, so that the pipe fills and logging blocks. */
  private void readConsoleSlowly() {
    try (InputStream console = process.getInputStream()) {
      while (console.readNBytes(4096).length > 0) {
        Thread.sleep(40);
      }
    } catch (IOException | InterruptedException e) {
      process.destroyForcibly();
    }
  }

  void get(String path) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(address + path).toURL().openConnection();
    call.setReadTimeout(60_000);
    try (InputStream body = call.getInputStream()) {
      body.readAllBytes();
    }
  }

  /** Asks for the routes in turn. */
  void load(int clients, int requests, String... routes) throws Exception {
    AtomicInteger next = new AtomicInteger();
    Callable<Void> client = () -> {
      for (int id = next.getAndIncrement(); id < requests; id = next.getAndIncrement()) {
        get("/" + routes[id % routes.length] + "/" + ofAnyLength(id));
      }
      return null;
    };
    ExecutorService pool = Executors.newFixedThreadPool(clients);
    try {
      for (Future<Void> done : pool.invokeAll(Collections.nCopies(clients, client))) {
        done.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  /** With log lines of fixed lengths, the pipe can fill at the same two of them every time. */
  private static long ofAnyLength(int id) {
    SplittableRandom random = new SplittableRandom(id);
    return random.nextLong() >>> random.nextInt(2, 60);
  }

  /** Records such a load, with no options. */
  Path record(String name, int clients, int requests, String... routes) throws Exception {
    Path recording = folder.resolve(name + ".jfr");
    Spanprof.run("start", process.pid(), "-o", recording).assertSuccess();
    load(clients, requests, routes);
    Spanprof.run("stop", process.pid()).assertSuccess();
    return recording;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
