package spanprof.live.control;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;

/** JVMs of other users and in other namespaces. These tests need root. */
class IsolationTest extends ControlTest {
  private static final int NOBODY = 65534;
  private static final List<String> AS_NOBODY =
      List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups");
  private static final List<String> IN_NAMESPACES =
      List.of("unshare", "--mount", "--pid", "--mount-proc", "--kill-child");

  private ProcessBuilder program(Object... words) {
    return withProgram(here(words));
  }

  private void assumeWorks(Object... words) throws Exception {
    Spanprof.Result result = Spanprof.run(program(words));
    assumeTrue(result.status() == 0, result::toString);
  }

  private static Path chmod(Path path, String mode) throws Exception {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  private static List<String> namesIn(Path folder) throws Exception {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  private static void assertPrivateRecording(Path file, int owner) throws Exception {
    assertEquals(owner, Files.getAttribute(file, "unix:uid"));
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    assertFalse(Profile.read(file).events("jdk.JVMInformation").isEmpty());
  }

  /** The files, as the JVM named them, from which it runs the agent. */
  private static List<String> agentsIn(long pid) throws Exception {
    return Files.readAllLines(Path.of("/proc/" + pid + "/maps"))
        .stream()
        .filter(line -> line.contains("libspanprof") && line.contains("r-xp"))
        .map(line -> line.substring(line.indexOf('/')))
        .toList();
  }

  /** The JDK is mounted in the test's folder, since its own may be closed to other users. */
  private WrappedJvm startAsNobody(Jdk jdk) throws Exception {
    chmod(folder, "rwxr-xr-x");
    assumeWorks(IN_NAMESPACES, AS_NOBODY, "test", "-r", Build.JAR);
    // Some JDKs take libraries from two levels above their home.
    Path java = Path.of(jdk.tool("java")).toRealPath();
    Path top = java.resolve("../../../..").normalize();
    Path mount = Files.createDirectory(folder.resolve("jdk"));
    List<String> line = driver(jdk);
    line.set(0, mount.resolve(top.relativize(java)).toString());
    String script = "mount --rbind \"$0\" jdk && exec \"$@\"";
    return new WrappedJvm(folder, "unshare", "--mount", "sh", "-c", script, top, AS_NOBODY, line);
  }

  /** A JVM with its own pids and an empty /tmp, in which the mount commands have then been run. */
  private WrappedJvm startInContainer(String mounts) throws Exception {
    assumeWorks(IN_NAMESPACES, "true");
    List<String> line = driver(Jdk.newest());
    assumeFalse(String.join(":", line).matches("(.*:)?/(var/)?tmp/.*"), "it would not see itself");
    // The test's folder is hidden too, wherever it is.
    String script = "cd / && for place in \"$0\" /tmp /var/tmp /dev/shm; do "
        + "mount -t tmpfs none \"$place\" || exit; done; " + mounts + " && exec \"$@\"";
    return new WrappedJvm(folder, IN_NAMESPACES, "sh", "-c", script, folder, line);
  }

  @OnEveryJdk
  void rootRecordsAnotherUsersJvm(Jdk jdk) throws Exception {
    Path open = chmod(Files.createDirectory(folder.resolve("open")), "rwxrwxrwx");
    Path program = install(folder.resolve("bin"));
    chmod(program.getParent(), "rwx------");
    try (WrappedJvm jvm = startAsNobody(jdk)) {
      long pid = jvm.pid();
      // A killed JVM of the same id leaves its socket, which this user cannot remove.
      Files.deleteIfExists(Path.of("/tmp/.java_pid" + pid));
      Spanprof.run(program(program, "record", pid, "-d", "0.05", "-o", "%p.jfr")).assertSuccess();
      assertPrivateRecording(folder.resolve(pid + ".jfr"), 0);
      spanprof("start", pid, "-o", "a.jfr").assertError("Permission denied", "uid " + NOBODY);
      spanprof("start", pid, "-o", "open/a.jfr").assertSuccess();
      jvm.call("Spans.repeat", "work", 3);
      assertHas(spanprof("stop", pid, "-o", "copy.jfr").assertSuccess().stderr(),
          "wrote " + folder + "/copy.jfr (");

      List<String> agents = agentsIn(pid);
      assertEquals(1, agents.size(), agents::toString);
      assertFalse(Files.exists(Path.of(agents.get(0)).getParent()), agents::toString);
      assertEquals("reply: ready\nreply: null\n", jvm.exit().stdout());
    }
    assertPrivateRecording(open.resolve("a.jfr"), NOBODY);
    assertEquals(Map.of("work", 3L), Profile.read(folder.resolve("copy.jfr")).spansByTag());
  }

  @Test
  void rootFollowsNothingThatTheJvmsUserPlants() throws Exception {
    Path closed = chmod(Files.createDirectory(folder.resolve("closed")), "rwx------");
    Path secret = Files.writeString(closed.resolve("secret"), "secret");
    try (WrappedJvm jvm = startAsNobody(Jdk.newest())) {
      for (Path target : List.of(closed, secret)) {
        Path link = Files.createSymbolicLink(folder.resolve("to-" + target.getFileName()), target);
        Files.setAttribute(link, "unix:uid", NOBODY, LinkOption.NOFOLLOW_LINKS);
      }
      spanprof("record", jvm.pid(), "-o", "to-closed/a.jfr").assertError("another user's link");
      spanprof("record", jvm.pid(), "-o", "to-secret").assertError("not a regular file");

      try (Spanprof record = Spanprof.start(here("record", jvm.pid(), "-d", "1h", "-o", "a.jfr"))) {
        awaitOutput(record, () -> record.stderr().contains("Ctrl-C"));
        Path inside = Path.of(spanprof("status", jvm.pid(), "--json").json().get("file").asText());
        assertEquals("rwx------",
            PosixFilePermissions.toString(Files.getPosixFilePermissions(inside.getParent())));
        // Stopped first, so that the agent does not put its file back.
        spanprof("stop", jvm.pid()).assertSuccess();
        Files.delete(inside);
        Files.createSymbolicLink(inside, secret);
        signal("TERM", record.process().pid());
        Spanprof.Result result = record.await();
        Files.delete(inside);
        Files.delete(inside.getParent());
        assertNotEquals(0, result.status());
        assertHas(result.stderr(), "replaced");
      }
    }
    assertFalse(Files.exists(folder.resolve("a.jfr")));
    assertEquals(List.of("secret"), namesIn(closed));
    assertEquals("secret", Files.readString(secret));
  }

  @Test
  void theIncidentsOfAJvmThatCannotWriteOurFolderAreMovedThere() throws Exception {
    try (WrappedJvm jvm = startInContainer("true");
        Spanprof watch =
            Spanprof.start(here("watch", jvm.pid(), "-o", "kept", "--slow", "300ms"))) {
      awaitOutput(watch, () -> watch.stderr().contains("Ctrl-C"));
      jvm.call("Watched.batch", 10, 400);
      jvm.exit();
      assertHas(watch.await().assertSuccess().stdout(), "Watched.sync");
    }
    List<String> names = namesIn(folder.resolve("kept"));
    assertEquals(1, names.size(), names::toString);
    assertPrivateRecording(folder.resolve("kept").resolve(names.get(0)), 0);
  }

  @Test
  void anotherUserIsRefusedAndTheirFilesAreNotUsed() throws Exception {
    chmod(folder, "rwxr-xr-x");
    Path program = install(chmod(Files.createDirectory(folder.resolve("bin")), "rwxr-xr-x"));
    assumeWorks(AS_NOBODY, program, "--version");
    Jvm jvm = start(Jdk.newest());
    Spanprof.run(program(AS_NOBODY, program, "start", jvm.pid()))
        .assertError("no permission", "as root");
    for (String name : List.of("/tmp/.attach_pid", "/tmp/.java_pid")) {
      Path foreign = Path.of(name + jvm.pid());
      Files.deleteIfExists(foreign);
      try {
        Files.setAttribute(Files.createFile(foreign), "unix:uid", NOBODY);
        spanprof("start", jvm.pid()).assertError(foreign.toString(), "someone else");
      } finally {
        Files.delete(foreign);
      }
    }
  }

  @Test
  void aJvmThatSeesNeitherTheAgentNorOurFolderIsRecorded() throws Exception {
    Path program = install(folder.resolve("bin"));
    try (WrappedJvm jvm = startInContainer("mount -o remount,noexec /tmp")) {
      long pid = jvm.pid();
      Path root = Path.of("/proc/" + pid + "/root");
      Spanprof.run(program(program, "record", pid, "-d", "0.05", "-o", "a.jfr")).assertSuccess();
      assertPrivateRecording(folder.resolve("a.jfr"), 0);
      assertEquals(List.of(), namesIn(root.resolve("var/tmp")));
      assertEquals(List.of(".java_pid1", "hsperfdata_root"), namesIn(root.resolve("tmp")));

      spanprof("start", pid, "-o", "a.jfr").assertError("does not see our " + folder, "`record`");
      assertHas(spanprof("start", pid).assertSuccess().stderr(), "stop " + pid + " -o FILE");
      jvm.call("Spans.repeat", "work", 3);
      spanprof("dump", pid, "-o", "dump.jfr").assertSuccess();
      Path inside = root.resolve("tmp/inside.jfr");
      assertHas(spanprof("stop", pid, "-o", inside).assertSuccess().stderr(), "why " + inside);
      assertPrivateRecording(inside, 0);
      assertEquals(1, agentsIn(pid).size());

      try (Spanprof record = Spanprof.start(here("record", pid, "-d", "1h", "-o", "exit.jfr"))) {
        awaitOutput(record, () -> record.stderr().contains("Ctrl-C"));
        jvm.call("Spans.repeat", "work", 3);
        jvm.exit();
        assertHas(record.await().assertSuccess().stderr(), "why " + folder + "/exit.jfr");
      }
    }
    for (String name : List.of("dump.jfr", "exit.jfr")) {
      assertEquals(Map.of("work", 3L), Profile.read(folder.resolve(name)).spansByTag());
    }
  }

  @Test
  void placesThatAreUnsafeOrUnusableAreNamed() throws Exception {
    Path program = install(folder.resolve("bin"));
    try (WrappedJvm jvm = startInContainer("mount -o remount,noexec /tmp && chmod 777 /var/tmp && "
             + "mount -o remount,ro /dev/shm && cd /tmp")) {
      ProcessBuilder start = program(program, "start", jvm.pid());
      Spanprof.run(start).assertError(
          "/tmp is noexec", "other users can replace files in /var/tmp", "/dev/shm: Read-only");
      List<String> inside =
          List.of("nsenter", "--mount", "--pid", "--target", Long.toString(jvm.pid()));
      Spanprof.run(program(inside, "mount", "-rt", "tmpfs", "none", "/tmp")).assertSuccess();
      Spanprof.run(start).assertError("Read-only", "writable /tmp", "spanprof run");
      jvm.exit();
    }
  }
}
