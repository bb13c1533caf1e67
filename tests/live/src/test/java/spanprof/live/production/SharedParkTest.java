package spanprof.live.production;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.harness.Peer;
import spanprof.live.readers.Profile;

/** Others hook Unsafe.park as we do. Each sees every wait, whoever comes and goes. */
class SharedParkTest extends LiveTest {
  private static final String OURS = "start,lock=1ms,file=ours-%d.jfr";
  private static final String THEIRS = "start,event=lock,lock=1ms,file=peer-%d.jfr";

  private static void waitForALock(Jvm jvm) throws Exception {
    jvm.call("Waits.each", "platform", 30);
  }

  private static long lockWaits(Jvm jvm, String file) throws Exception {
    return Profile.read(jvm.file(file))
        .events("jdk.ThreadPark")
        .stream()
        .filter(event -> event.getStackTrace().getFrames().toString().contains("underLock"))
        .count();
  }

  @ParameterizedTest(name = "ours first: {0}")
  @ValueSource(booleans = {true, false})
  void bothStartWithTheJvm(boolean oursFirst) throws Exception {
    String theirs = "-agentpath:" + Peer.libraryIn(folder) + "=" + THEIRS.formatted(0);
    String ours = agent(OURS.formatted(0));
    Jvm jvm = start(Jdk.newest(), oursFirst ? ours : theirs, oursFirst ? theirs : ours);
    waitForALock(jvm);
    jvm.exit();
    assertEquals(
        List.of(1L, 1L), List.of(lockWaits(jvm, "ours-0.jfr"), lockWaits(jvm, "peer-0.jfr")));
  }

  @OnEveryJdk
  void eitherStartsAndStopsWhileTheOtherRuns(Jdk jdk) throws Exception {
    Path peer = Peer.libraryIn(folder);
    Jvm jvm = start(jdk);
    int ours = 0;
    int theirs = 0;
    // Upper case starts, lower case stops; S is spanprof and A async-profiler.
    for (char step : "SAsSaAas".toCharArray()) {
      switch (step) {
        case 'S' -> jvm.command(OURS.formatted(ours++));
        case 's' -> jvm.command("stop");
        default ->
          Command.outputOf("jattach", jvm.pid(), "load", peer, "true",
              step == 'A' ? THEIRS.formatted(theirs++) : "stop");
      }
      waitForALock(jvm);
    }
    jvm.exit();
    assertEquals(List.of(2L, 4L, 3L, 1L),
        List.of(lockWaits(jvm, "ours-0.jfr"), lockWaits(jvm, "ours-1.jfr"),
            lockWaits(jvm, "peer-0.jfr"), lockWaits(jvm, "peer-1.jfr")));
  }

  @ParameterizedTest(name = "ours first: {0}")
  @ValueSource(booleans = {true, false})
  void aHookThatCallsWhatItDisplacedMakesNoLoop(boolean oursFirst) throws Exception {
    Path include = Path.of(Jdk.newest().tool("java")).getParent().resolveSibling("include");
    Path library = folder.resolve("libwrapper.so");
    Command.outputOf("cc", "-shared", "-fPIC", "-I" + include, "-I" + include.resolve("linux"),
        "-o", library, Build.PROJECT.resolve("src/test/c/park_wrapper.c"));
    String theirs = "-agentpath:" + library;
    Jvm jvm = oursFirst ? start(Jdk.newest(), agent(OURS.formatted(0)))
                        : start(Jdk.newest(), theirs, agent(OURS.formatted(0)));
    if (oursFirst) {
      Command.outputOf("jattach", jvm.pid(), "load", library, "true");
    }
    waitForALock(jvm);
    jvm.command("stop");
    waitForALock(jvm);
    jvm.command(OURS.formatted(1));
    waitForALock(jvm);
    jvm.exit();
    assertEquals(
        List.of(1L, 1L), List.of(lockWaits(jvm, "ours-0.jfr"), lockWaits(jvm, "ours-1.jfr")));
  }
}
