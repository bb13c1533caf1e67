package spanprof.live.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JDK by feature version. Using one that spanprof.jdks does not list skips the test. */
public record Jdk(int version) {
  private static final Pattern VERSION = Pattern.compile("version \"(?:1\\.)?(\\d+)");
  private static final SortedMap<Integer, Path> HOMES = givenHomes();

  /** The long-term releases and the newest, given or not, and any other that was given. */
  public static Stream<Jdk> all() {
    return Stream.concat(Stream.of(8, 11, 17, 21, 25, 27), HOMES.keySet().stream())
        .distinct()
        .map(Jdk::new);
  }

  /** For tests whose outcome does not depend on the JVM. */
  public static Jdk newest() {
    return new Jdk(HOMES.lastKey());
  }

  public static Jdk oldest() {
    return new Jdk(HOMES.firstKey());
  }

  public String tool(String name) {
    assumeTrue(HOMES.containsKey(version), this + " is not in spanprof.jdks");
    return HOMES.get(version).resolve("bin").resolve(name).toString();
  }

  @Override
  public String toString() {
    return "JDK " + version;
  }

  private static SortedMap<Integer, Path> givenHomes() {
    SortedMap<Integer, Path> homes = new TreeMap<>();
    for (String home : System.getProperty("live.jdks").split(":")) {
      if (!home.isBlank()) {
        Path path = Path.of(home.strip()).toAbsolutePath();
        homes.putIfAbsent(versionOf(path), path);
      }
    }
    if (homes.isEmpty()) {
      throw new IllegalArgumentException("spanprof.jdks is empty: give it HOME1:HOME2:...");
    }
    return homes;
  }

  /** Asks the JVM, since some builds of JDK 8 have no release file. */
  private static int versionOf(Path home) {
    try {
      Matcher matcher = VERSION.matcher(Command.outputOf(home.resolve("bin/java"), "-version"));
      if (!matcher.find()) {
        throw new IOException("java -version shows no version");
      }
      return Integer.parseInt(matcher.group(1));
    } catch (IOException | InterruptedException e) {
      throw new IllegalArgumentException("spanprof.jdks lists " + home + ", which is no JDK", e);
    }
  }
}
