package spanprof.live.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;

/** {@code spanprof run}. */
class RunTest extends ControlTest {
  private static void recordThreeSpans(Spanprof run) throws Exception {
    run.process().getOutputStream().write("Spans.repeat\twork\t3\n".getBytes(UTF_8));
    run.process().getOutputStream().flush();
    await("the reply", () -> run.stdout().lines().count() == 2);
  }

  @Test
  void streamsSignalsAndStatusAreTheJvmsOwn() throws Exception {
    Path odd = Files.createDirectory(folder.resolve("a, 100%p"));
    ProcessBuilder command = here("run", "-o", "a b.jfr", "--", driver(Jdk.newest()));
    try (Spanprof run = Spanprof.start(command.directory(odd.toFile()))) {
      recordThreeSpans(run);
      signal("TERM", run.process().pid());
      await("the exit", () -> !run.process().isAlive());
      assertEquals(128 + 15, run.await().status());
    }
    assertEquals(Map.of("work", 3L), Profile.read(odd.resolve("a b.jfr")).spansByTag());
  }

  @OnEveryJdk
  void aScriptPassesTheAgentOn(Jdk jdk) throws Exception {
    Path odd = Files.createDirectory(folder.resolve("it's \"100%p\""));
    Path link = Files.createSymbolicLink(folder.resolve("link"), install(odd));
    ProcessBuilder command =
        here("run", "-o", "%p.jfr", "--", "sh", "-c", "cd / && exec \"$@\"", "sh", driver(jdk));
    command.environment().put("JAVA_TOOL_OPTIONS", "-Dkept=yes");
    try (Spanprof run = Spanprof.start(withProgram(command, link).directory(odd.toFile()))) {
      recordThreeSpans(run);
      assertHas(run.await().assertSuccess().stderr(), "-Dkept=yes");
      Path file = odd.resolve(run.process().pid() + ".jfr");
      assertEquals(Map.of("work", 3L), Profile.read(file).spansByTag());
    }
  }

  @Test
  void withoutAFileNameAnUnwritableFolderIsNoObstacle() throws Exception {
    ProcessBuilder command = here("run", "--", driver(Jdk.newest()));
    try (Spanprof run = Spanprof.start(command.directory(new File("/proc")))) {
      recordThreeSpans(run);
      Spanprof.Result result = run.await().assertSuccess();
      result.messages().assertOne("warning", "/tmp instead");
      Path written = Path.of(result.stderr().replaceAll("(?s).*wrote (\\S+) .*", "$1"));
      Path file = Files.move(written, folder.resolve("a.jfr"));
      assertEquals(Map.of("work", 3L), Profile.read(file).spansByTag());
    }
  }

  @Test
  void mistakesAreNamed() throws Exception {
    spanprof("run", "--", "no-such-command").assertError("no-such-command", "not found");
    spanprof("run", "-o", "a.jfr", "--", "true").assertError("true is not java", "%p");
    spanprof("run", "-o", "a,b.jfr", "--", driver(Jdk.newest())).assertError("a,b.jfr", "comma");
    spanprof("run", "-o", "a.html", "--", driver(Jdk.newest()))
        .assertError("spanprof report app.jfr -o a.html");
    spanprof("run", "-i", "soon", "--", driver(Jdk.newest())).assertError("interval=soon");
    Path alone = Files.copy(Spanprof.PROGRAM, folder.resolve("alone"));
    Spanprof.run(withProgram(here("run", "java"), alone)).assertError("cannot find the agent");
  }
}
