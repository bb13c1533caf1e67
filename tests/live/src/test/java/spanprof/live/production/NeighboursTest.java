package spanprof.live.production;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.control.WrappedJvm;
import spanprof.live.harness.Build;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.harness.Peer;
import spanprof.live.harness.Proc;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;

/** Others in the process that use signals and timers go on working, and so do we. */
class NeighboursTest extends LiveTest {
  private static final String FULL = "wall=10ms,lock=1ms";
  private static final int SIGVTALRM = 26;
  private static final int SIGPROF = 27;
  private static final int BURN_MILLIS = 300;
  /** Of the 30 that are due; a busy machine merges signals. */
  private static final int ENOUGH_SAMPLES = 10;

  private static Path library;

  @BeforeAll
  static void compile(@TempDir Path shared) throws Exception {
    library = shared.resolve("libneighbour.so");
    Command.outputOf("cc", "-shared", "-fPIC", "-I" + inJdk("include"),
        "-I" + inJdk("include/linux"), "-o", library,
        Build.PROJECT.resolve("src/test/c/neighbour.c"));
  }

  private static Path inJdk(String name) {
    return Path.of(Jdk.newest().tool("java")).getParent().resolveSibling(name);
  }

  private static void assertEnough(String what, long samples) {
    assertTrue(samples >= ENOUGH_SAMPLES, what + ": " + samples);
  }

  private static long samplesInBurn(Profile profile) {
    return profile.samples()
        .stream()
        .filter(s -> s.hasFrame("spanprof.workloads.Cpu.burn"))
        .count();
  }

  private static void workAndWait(Jvm jvm) throws Exception {
    jvm.call("Spans.burn", "work", BURN_MILLIS);
    jvm.call("Waits.each", "platform", 40);
    jvm.call("JvmWork.collectGarbage", 1);
  }

  private static void assertFullCapture(Profile profile) {
    assertEnough("our samples", samplesInBurn(profile));
    assertEquals(1, profile.spans("work").size());
    for (String type : List.of("profiler.WallClockSample", "jdk.JavaMonitorEnter")) {
      assertFalse(profile.events(type).isEmpty(), type);
    }
  }

  @Test
  void theFlightRecorderKeepsItsCpuTimeSampler() throws Exception {
    Jvm jvm = profile(new Jdk(25), FULL,
        "-XX:StartFlightRecording:filename=jdk.jfr,settings=none,+jdk.CPUTimeSample#enabled=true,"
            + "+jdk.CPUTimeSample#throttle=10ms,+jdk.JavaMonitorEnter#enabled=true");
    workAndWait(jvm);
    assertFullCapture(jvm.finish());
    Profile theirs = Profile.read(jvm.file("jdk.jfr"));
    assertEnough("the JDK's samples",
        theirs.events(Profile.CPU_TIME_SAMPLE)
            .stream()
            .filter(event -> event.getStackTrace() != null)
            .flatMap(event -> event.getStackTrace().getFrames().stream())
            .filter(frame -> frame.getMethod().getName().equals("burnMicros"))
            .count());
    assertFalse(theirs.events("jdk.JavaMonitorEnter").isEmpty());
  }

  @ParameterizedTest(name = "ours first: {0}")
  @ValueSource(booleans = {true, false})
  void asyncProfilerRunsBesideUs(boolean oursFirst) throws Exception {
    Path peer = Peer.libraryIn(folder);
    String theirs = "-agentpath:" + peer + "=start,event=ctimer,wall=10ms,lock=1ms,file=peer.jfr";
    String ours = agent(startWith(FULL));
    Jvm jvm = start(Jdk.newest(), oursFirst ? ours : theirs, oursFirst ? theirs : ours);
    workAndWait(jvm);
    assertEquals(3, jvm.callLong("Faults.overflowStack", 3));
    assertFullCapture(jvm.finish());
    assertEnough("the peer's samples", samplesInBurn(Profile.read(jvm.file("peer.jfr"))));
  }

  @Test
  void aLibraryKeepsSigprofAndGetsOurSignalIfItTakesThat() throws Exception {
    Jvm jvm = start(Jdk.newest());
    jvm.call("Neighbour.load", library);
    jvm.call("Neighbour.handle", SIGPROF);
    jvm.command(startWith(FULL));
    jvm.call("Neighbour.handle", SIGVTALRM);
    await("another signal", () -> !new Proc(jvm).timerSignals().contains(SIGVTALRM));
    jvm.call("Neighbour.takeTicks");
    jvm.call("Cpu.burn", BURN_MILLIS);
    assertEquals(0, jvm.callLong("Neighbour.takeTicks"));

    jvm.call("Neighbour.startProfTimer");
    jvm.call("Cpu.burn", BURN_MILLIS);
    assertEnough("the library's signals", jvm.callLong("Neighbour.takeTicks"));
    assertEnough("our samples", samplesInBurn(jvm.finish()) - BURN_MILLIS / 10);
  }

  @ParameterizedTest(name = "libjsig: {0}")
  @ValueSource(booleans = {false, true})
  void aLaterFaultHandlerAndTheJvmBothGetTheirFaults(boolean jsig) throws Exception {
    Path preload = inJdk("lib/libjsig.so");
    assumeTrue(!jsig || Files.exists(preload));
    try (WrappedJvm jvm = new WrappedJvm(folder, "env", "LD_PRELOAD=" + (jsig ? preload : ""),
             WrappedJvm.java(Jdk.newest(), agent(startWith(FULL))))) {
      jvm.call("Neighbour.load", library);
      jvm.call("Neighbour.handleFaults");
      jvm.call("Cpu.burn", BURN_MILLIS);
      assertEquals("true", jvm.call("Neighbour.survivesFault"));
      assertEquals("1000", jvm.call("Faults.dereferenceNull", 1000));
      assertEquals("3", jvm.call("Faults.overflowStack", 3));
      assertEquals(List.of(), jvm.exit().messages().problems());
    }
    assertEnough("our samples", samplesInBurn(Profile.read(folder.resolve(Jvm.RECORDING))));
  }

  @Test
  void aNativeCrashStillGetsTheJvmsReport() throws Exception {
    Jvm jvm = profile(Jdk.newest(), FULL, "-XX:ErrorFile=crash.log", "-XX:-CreateCoredumpOnCrash");
    jvm.call("Neighbour.load", library);
    assertThrows(AssertionError.class, () -> jvm.call("Neighbour.crash"));
    assertNotEquals(0, jvm.awaitExit());
    String report = Files.readString(jvm.file("crash.log"), ISO_8859_1);
    assertTrue(
        report.matches("(?s).*Problematic frame:\n# C +\\[libneighbour.so.*\nEND\\.\n"), report);
    assertFalse(Profile.read(jvm.recording()).events("jdk.JVMInformation").isEmpty());
  }

  @OnEveryJdk
  void aThreadThatKeepsAttachingIsNeverTakenForAVirtualOne(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=1ms");
    jvm.call("Neighbour.load", library);
    assertEquals("true", jvm.call("Neighbour.attachAgainAndAgain", 20_000));
    List<Profile.Sample> samples = jvm.finish().samples();
    assertEnough("samples of the library's thread",
        samples.stream().filter(sample -> !sample.isOn("main")).count());
    assertEquals(0, samples.stream().filter(sample -> sample.thread().getOSName() == null).count(),
        "samples of virtual threads");
  }

  @Test
  void aLowSignalLimitWarnsOnceAndLeavesTheJvmRoom() throws Exception {
    int limit = 40;
    int threads = 60;
    // In a user namespace, the user's other processes do not count against the limit.
    Object[] isolated = {"unshare", "--user", "--map-root-user", "true"};
    assumeTrue(Command.run(isolated).status() == 0, "user namespaces are not allowed");
    Spanprof.Result result;
    long unsampled;
    try (WrappedJvm jvm = new WrappedJvm(folder, List.of(isolated).subList(0, 3), "prlimit",
             "--sigpending=" + limit, WrappedJvm.java(Jdk.newest(), agent(startWith(FULL))))) {
      jvm.call("Neighbour.park", threads);
      assertEquals("true", jvm.call("Neighbour.closingWakesAReader"));
      jvm.call("Cpu.burn", BURN_MILLIS);
      Path process = Path.of("/proc/" + jvm.pid());
      long timers = Files.readString(process.resolve("timers")).split("signal: ").length - 1;
      assertTrue(timers <= limit / 2, timers + " timers");
      unsampled = process.resolve("task").toFile().list().length - timers;
      result = jvm.exit();
    }
    result.messages().assertOne("warning", "ulimit -i");
    Profile profile = Profile.read(folder.resolve(Jvm.RECORDING));
    // The reader, and the JVM's own threads, come and go.
    assertEquals(unsampled, profile.losses().get("threads_without_timer"), 6);
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {8, 25})
  void fullCaptureIsCleanUnderCheckJni(int version) throws Exception {
    // -Xrs, or the JVM complains when the tests run with SIGINT ignored, as in the background.
    Jvm jvm = profile(new Jdk(version), FULL + ",quiet", "-Xcheck:jni", "-Xrs");
    jvm.command("stop");
    jvm.command(startWith(FULL + ",quiet"));
    workAndWait(jvm);
    jvm.command("dump");
    jvm.call("Spans.state");
    assertFullCapture(jvm.finish());
    assertEquals(List.of(), jvm.strayOutput());
    assertEquals("", jvm.stderr());
  }
}
