package spanprof.live.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A program that has run to its end. The output holds both of its streams. */
public record Command(int status, String output) {
  /** Only a hang takes this long, however busy the machine is. */
  public static final int TIMEOUT_SECONDS = Integer.getInteger("spanprof.timeout", 60);

  public static Command run(Object... words) throws IOException, InterruptedException {
    List<String> line = Arrays.stream(words).map(Object::toString).toList();
    Path output = Files.createTempFile("spanprof-command", ".txt");
    Process process =
        builder(line).redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      process.getOutputStream().close();
      if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        fail(line + " hangs, having printed:\n" + read(output));
      }
      return new Command(process.exitValue(), read(output));
    } finally {
      process.destroyForcibly();
      Files.delete(output);
    }
  }

  /** The output of a program that must succeed. */
  public static String outputOf(Object... words) throws IOException, InterruptedException {
    Command command = run(words);
    assertEquals(0, command.status, () -> Arrays.toString(words) + " failed:\n" + command.output);
    return command.output;
  }

  /** Keeps the developer's own JVM options and language away from the programs under test. */
  public static ProcessBuilder builder(List<String> line) {
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().keySet().removeAll(
        List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    builder.environment().put("LC_ALL", "C.UTF-8");
    return builder;
  }

  /** Unlike Files.readString, accepts bytes that are not UTF-8. */
  public static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }
}
