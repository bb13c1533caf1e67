package spanprof.live.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import spanprof.live.readers.Profile;
import spanprof.workloads.Driver;

/** A JVM that runs {@link Driver} in a folder of its own. Every wait has a time limit. */
public final class Jvm {
  /** The file, in the JVM's folder, that tests record to unless they need several. */
  public static final String RECORDING = "recording.jfr";

  private final Jdk jdk;
  private final Path folder;
  private final Process process;
  /** Lines of standard output; an empty value marks their end. */
  private final BlockingQueue<Optional<String>> stdout = new LinkedBlockingQueue<>();
  private final List<String> strayOutput = new ArrayList<>();
  private int commands;

  Jvm(List<String> launcher, Jdk jdk, Path folder, List<String> options) throws IOException {
    this.jdk = jdk;
    this.folder = folder;
    List<String> line = new ArrayList<>(launcher);
    line.addAll(List.of(jdk.tool("java"), "-Xmx512m"));
    line.addAll(options);
    line.addAll(List.of("-cp", classPath(), Driver.class.getName()));
    process = Command.builder(line)
                  .directory(folder.toFile())
                  .redirectError(file("stderr.txt").toFile())
                  .start();
    Thread reader = new Thread(this::readStdout);
    reader.setDaemon(true);
    reader.start();
  }

  public long pid() {
    return process.pid();
  }

  public Path file(String name) {
    return folder.resolve(name);
  }

  public Path recording() {
    return file(RECORDING);
  }

  /** A copy of {@link #RECORDING} that no write of the agent overlapped. */
  public Path snapshot() throws IOException {
    byte[] earlier;
    byte[] later = Files.readAllBytes(recording());
    do {
      earlier = later;
      later = Files.readAllBytes(recording());
    } while (!Arrays.equals(earlier, later));
    return Files.write(file("snapshot.jfr"), later);
  }

  /** The names of the recordings in the JVM's folder, sorted. */
  public List<String> recordings() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString())
          .filter(name -> name.endsWith(".jfr"))
          .sorted()
          .toList();
    }
  }

  /** Calls a workload's method, such as "Cpu.burn", and returns its result as text. */
  public String call(String method, Object... arguments) throws Exception {
    StringBuilder line = new StringBuilder(method);
    for (Object argument : arguments) {
      line.append('\t').append(argument);
    }
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return awaitReply(method);
  }

  public long callLong(String method, Object... arguments) throws Exception {
    return Long.parseLong(call(method, arguments));
  }

  /** Gives the agent a command that must succeed, and returns its messages. */
  public Messages command(String options) throws Exception {
    return command(Attach.JATTACH, options);
  }

  public Messages command(Attach tool, String options) throws Exception {
    return send(tool, options, true);
  }

  /** Gives the agent a command that must fail, and returns its messages. */
  public Messages refusedCommand(String options) throws Exception {
    return send(Attach.JATTACH, options, false);
  }

  /** Gives the agent exactly these options, so that its messages go where they say. */
  public boolean attach(Attach tool, String options) throws Exception {
    return tool.send(jdk, pid(), options);
  }

  /** Lets main return, and expects a clean exit. */
  public void exit() throws Exception {
    int status = awaitExit();
    assertEquals(0, status, describe("failed"));
  }

  /** Exits, expects no complaint from the agent, and reads {@link #RECORDING}. */
  public Profile finish() throws Exception {
    exit();
    assertEquals(List.of(), messages().problems());
    return Profile.read(recording());
  }

  /** Ends the input and returns the exit status. */
  public int awaitExit() throws Exception {
    process.getOutputStream().close();
    if (!process.waitFor(Command.TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      fail(describe("does not exit"));
    }
    return process.exitValue();
  }

  /** Sends SIGKILL. */
  public void kill() throws InterruptedException {
    boolean wasAlive = process.isAlive();
    process.destroyForcibly().waitFor();
    // Its attach socket would be in the way of another user's JVM that gets the same id.
    if (wasAlive) {
      Path.of("/tmp/.java_pid" + pid()).toFile().delete();
    }
  }

  public String stderr() throws IOException {
    return Command.read(file("stderr.txt"));
  }

  /** The agent's lines on standard error. */
  public Messages messages() throws IOException {
    return Messages.in(file("stderr.txt"));
  }

  /** Lines of standard output, up to the latest reply, that were not replies. */
  public List<String> strayOutput() {
    return strayOutput;
  }

  String awaitReply(String request) throws IOException, InterruptedException {
    while (true) {
      Optional<String> line = stdout.poll(Command.TIMEOUT_SECONDS, TimeUnit.SECONDS);
      if (line == null || line.isEmpty()) {
        return fail(describe((line == null ? "hangs in " : "died in ") + request));
      }
      if (line.get().startsWith(Driver.REPLY)) {
        return line.get().substring(Driver.REPLY.length());
      }
      strayOutput.add(line.get());
    }
  }

  void assertNoCrash() {
    Path report = file("hs_err_pid" + pid() + ".log");
    assertFalse(Files.exists(report), () -> jdk + " crashed: see " + report);
  }

  private Messages send(Attach tool, String options, boolean accepted) throws Exception {
    Path reply = file("reply-" + ++commands + ".txt");
    boolean outcome = attach(tool, options + ",reply=" + reply);
    Messages messages = Messages.in(reply);
    assertTrue(outcome == accepted,
        describe((outcome ? "accepted '" : "refused '") + options + "' with " + messages.lines()));
    return messages;
  }

  private String describe(String event) throws IOException {
    return "%s in %s %s%nstdout: %s%nstderr: %s".formatted(
        jdk, folder, event, String.join("\n", strayOutput), stderr());
  }

  private void readStdout() {
    try {
      process.inputReader(UTF_8).lines().forEach(line -> stdout.add(Optional.of(line)));
    } catch (UncheckedIOException closedByKill) {
      // The same as the end of the output.
    } finally {
      stdout.add(Optional.empty());
    }
  }

  private static String classPath() {
    return Build.JAR + ":" + locationOf(Driver.class) + ":" + locationOf(org.h2.Driver.class);
  }

  private static Path locationOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
