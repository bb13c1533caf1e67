package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.stacks.TrueStacksTest.Mode;
import spanprof.workloads.Chains;

/** The stack is true and whole at every instruction that a thread runs, in stubs too. */
@EnabledOnOs(architectures = "amd64")
class SteppedStacksTest extends LiveTest {
  private static final int STEP_MILLIS = 800;
  private static final String OUTERMOST = Chains.class.getName() + ".run";

  static Stream<Arguments> jdksAndModes() {
    return Jdk.all().flatMap(
        jdk -> Stream.of(Mode.C1, Mode.MIXED).map(mode -> Arguments.of(jdk, mode)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jdksAndModes")
  void everyInstructionHasATrueStack(Jdk jdk, Mode mode) throws Exception {
    Stream<String> agent = Stream.of("-agentpath:" + Build.STEPPING_AGENT);
    Jvm jvm = start(jdk, Stream.concat(Stream.of(mode.options), agent).toArray(String[] ::new));
    jvm.call("Chains.startSpinning");
    jvm.command(startWith("interval=50ms"));
    jvm.call("Chains.collectWhileItSpins", STEP_MILLIS);
    List<List<Frame>> stacks = jvm.finish()
                                   .samplesOn(Chains.THREAD)
                                   .stream()
                                   .map(Frame::of)
                                   .filter(frames -> !frames.get(0).name().startsWith("[after"))
                                   .distinct()
                                   .toList();

    Findings impossible = new Findings("stacks with a call that cannot be");
    Findings cut = new Findings("stacks short of the root");
    for (List<Frame> stack : stacks) {
      List<Frame> java = stack.stream().filter(Frame::isJava).toList();
      CallGraph.impossibleCall(java).ifPresent(call -> impossible.add(call + " in " + stack));
      if (Frame.outermost(stack).isMarker()) {
        // During a collection, JDK 8 changes the form of its interpreted frames.
        boolean mayBeCollecting = jdk.version() == 8 && stack.get(0).isIn("lib");
        if (!mayBeCollecting && !Frame.outermost(stack).name().equals("[deoptimizing]")) {
          cut.add(stack);
        }
      } else if (java.stream().map(Frame::name).noneMatch(OUTERMOST::equals)) {
        impossible.add(stack);
      }
    }
    report("%s, %s: %d different stacks; %s", jdk, mode, stacks.size(), cut);
    // The timer alone gives about 16.
    assertTrue(stacks.size() > 100, "the thread was not stepped");
    assertAll(impossible::assertNone, () -> cut.assertAtMostPercent(1, stacks.size()));
  }
}
