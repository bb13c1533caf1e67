package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.workloads.Chains;

/** Stacks hold only calls that the program makes, and agree with AsyncGetCallTrace's. */
class TrueStacksTest extends LiveTest {
  /** Long enough that two or three unlucky signals are not a whole percent. */
  private static final int SPIN_MILLIS = 2500;
  private static final String METHODS = "spanprof.workloads.Chains*::";

  /** How the JVM runs the code, and the types of frame that must and may show. */
  enum Mode {
    INTERPRETED(Set.of("Interpreted"), Set.of(), "-Xint"),
    C1(Set.of("C1 compiled", "Inlined"), Set.of("Interpreted"), "-XX:TieredStopAtLevel=1"),
    C2(Set.of("JIT compiled", "Inlined"), Set.of("Interpreted"), "-XX:-TieredCompilation"),
    MIXED(Set.of("Interpreted", "JIT compiled"), Set.of("C1 compiled", "Inlined"),
        "-XX:CompileCommand=exclude," + METHODS + "*Step",
        "-XX:CompileCommand=exclude," + METHODS + "*Target");

    final Set<String> required;
    final Set<String> allowed;
    final String[] options;

    Mode(Set<String> required, Set<String> optional, String... options) {
      this.required = required;
      allowed = Stream.concat(required.stream(), optional.stream()).collect(Collectors.toSet());
      Stream<String> common = Stream.of("-Xbatch", "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=dontinline," + METHODS + "tiny*");
      this.options = Stream.concat(common, Stream.of(options)).toArray(String[] ::new);
    }
  }

  private final Findings impossible = new Findings("stacks with a call that cannot be");
  private final Findings cut = new Findings("stacks short of the root");
  private final Findings contradicted = new Findings("stacks that AsyncGetCallTrace contradicts");
  private final Findings finer = new Findings("stacks that differ from it only at the top");
  private final Set<String> types = new TreeSet<>();
  private int compared;

  static Stream<Arguments> jdksAndModes() {
    return Jdk.all().flatMap(jdk -> Stream.of(Mode.values()).map(mode -> Arguments.of(jdk, mode)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jdksAndModes")
  void everyCallIsRealAndAgreesWithTheJvm(Jdk jdk, Mode mode) throws Exception {
    String agent = "-agentpath:" + Build.COMPARING_AGENT + "=" + startWith("interval=1ms");
    Jvm jvm = start(
        jdk, Stream.concat(Stream.of(mode.options), Stream.of(agent)).toArray(String[] ::new));
    jvm.call("Chains.spin", SPIN_MILLIS);

    // The thread's last samples stand for time that no signal saw, and have no stack.
    List<List<Frame>> stacks = jvm.finish()
                                   .samplesOn(Chains.THREAD)
                                   .stream()
                                   .map(Frame::of)
                                   .filter(frames -> dividerIn(frames) >= 0)
                                   .toList();
    stacks.forEach(this::check);
    report("%s, %s: %d samples, %d compared; %d short of the root; %s", jdk, mode, stacks.size(),
        compared, cut.count(), finer);
    assertAll(impossible::assertNone, contradicted::assertNone,
        ()
            -> cut.assertAtMostPercent(jdk.version() >= 11 ? 1 : 3, stacks.size()),
        ()
            -> assertTrue(compared >= 100, "only " + compared + " samples to compare"),
        ()
            -> assertTrue(types.containsAll(mode.required), "frame types: " + types),
        () -> assertTrue(mode.allowed.containsAll(types), "frame types: " + types));
  }

  private void check(List<Frame> both) {
    List<Frame> all = both.subList(0, dividerIn(both));
    List<Frame> ours = all.stream().filter(Frame::isJava).toList();
    List<Frame> theirs = both.subList(all.size() + 1, both.size());
    ours.stream().filter(CallGraph::owns).map(Frame::type).forEach(types::add);
    CallGraph.impossibleCall(ours).ifPresent(call -> impossible.add(call + " in " + all));
    if (!isWhole(all)) {
      cut.add(all);
    } else if (isWhole(theirs) && CallGraph.impossibleCall(theirs).isEmpty()) {
      compared++;
      if (!agree(ours, theirs) && (all.get(0).isJava() || !agreeOutsideInlining(ours, theirs))) {
        contradicted.add(all + "\n      against " + theirs);
      } else if (ours.size() != theirs.size() || ours.get(0).line() != theirs.get(0).line()) {
        finer.add(ours.get(0) + " against " + theirs.get(0));
      }
    }
  }

  /**
   * AsyncGetCallTrace silently leaves out a top frame that is half built, and the line of its
   * innermost frame can be that of an earlier call. While a compiled method builds or removes its
   * frame, at no bytecode, it adds the inlined methods of whichever instruction is described next.
   * All else must be equal.
   */
  private static boolean agree(List<Frame> ours, List<Frame> theirs) {
    int extra = ours.size() - theirs.size();
    if (extra < 0 && ours.get(0).bci() == 0 && ours.get(0).type().endsWith("compiled")) {
      return agree(ours, theirs.subList(-extra, theirs.size()));
    }
    return extra >= 0 && IntStream.range(0, theirs.size()).allMatch(i -> {
      Frame our = ours.get(extra + i);
      Frame their = theirs.get(i);
      return our.name().equals(their.name()) && (i == 0 || our.line() == their.line());
    });
  }

  /** For a call into the JVM, it can take the inlined methods of the next call for this one's. */
  private static boolean agreeOutsideInlining(List<Frame> ours, List<Frame> theirs) {
    List<Frame> outer = ours.stream().dropWhile(frame -> frame.type().equals("Inlined")).toList();
    int inlined = theirs.size() - outer.size();
    return inlined >= 0 && outer.get(0).type().endsWith("compiled")
        && agree(outer, theirs.subList(inlined, theirs.size()));
  }

  private static boolean isWhole(List<Frame> frames) {
    return !frames.isEmpty() && Frame.outermost(frames).name().equals(CallGraph.ROOT);
  }

  private static int dividerIn(List<Frame> frames) {
    return frames.stream().map(Frame::name).toList().indexOf("[waiting_for_cpu]");
  }
}
