package spanprof.live.stacks;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import spanprof.workloads.Chains;

/** Every call that {@link Chains} makes among its own methods. */
final class CallGraph {
  static final String ROOT = "java.lang.Thread.run";

  private static final String CLOCK = "sun.management.ThreadImpl.getThreadTotalCpuTime0";
  private static final String PREFIX = Chains.class.getName();
  private static final Map<String, String> CALLER =
      callers(ROOT + " run batch round viaVirtual A.virtualStep A.tiny", "viaVirtual B.virtualStep",
          "viaVirtual C.virtualStep", "round viaInterface A.interfaceStep",
          "viaInterface B.interfaceStep B.tiny", "viaInterface C.interfaceStep",
          "round viaLambda Lambda.applyAsInt lambdaTarget tinyUnderLambda",
          "round viaHandle handleTarget tinyUnderHandle",
          "round viaStackArguments wideStep tinyUnderWide",
          "round viaException unwoundStep tinyThrower");
  /** The name of a lambda's class differs from run to run. */
  private static final Pattern LAMBDA = Pattern.compile("^\\$?Lambda.*(?=\\.applyAsInt)");

  private CallGraph() {}

  static boolean owns(Frame frame) {
    return frame.owner().startsWith(PREFIX);
  }

  /** The first call in these Java frames, innermost first, that the program cannot make. */
  static Optional<String> impossibleCall(List<Frame> frames) {
    for (int i = 0; i + 1 < frames.size(); i++) {
      if (frames.get(i).owner().startsWith("java.lang.invoke.")
          && Set.of(CLOCK, PREFIX + ".batch").contains(frames.get(i + 1).name())) {
        return Optional.of(frames.get(i + 1).name() + " calls a method handle");
      }
      if (!owns(frames.get(i))) {
        continue;
      }
      String callee = shortName(frames.get(i));
      String caller = frames.stream()
                          .skip(i + 1)
                          .filter(frame -> !isPlumbing(frame, callee))
                          .findFirst()
                          .map(CallGraph::shortName)
                          .orElse(CALLER.get(callee));
      if (caller == null || !caller.equals(CALLER.get(callee))) {
        return Optional.of(caller + " calls " + callee);
      }
    }
    return Optional.empty();
  }

  /** The JDK's own frames that belong between a method and its caller. */
  private static boolean isPlumbing(Frame frame, String callee) {
    return callee.equals("handleTarget") && frame.owner().startsWith("java.lang.invoke.")
        || callee.equals("run") && frame.name().equals("java.lang.Thread.runWith");
  }

  private static String shortName(Frame frame) {
    return owns(frame)
        ? LAMBDA.matcher(frame.name().substring(PREFIX.length() + 1)).replaceFirst("Lambda")
        : frame.name();
  }

  private static Map<String, String> callers(String... chains) {
    Map<String, String> callers = new HashMap<>();
    for (String chain : chains) {
      String[] methods = chain.split(" ");
      for (int i = 1; i < methods.length; i++) {
        callers.put(methods[i], methods[i - 1]);
      }
    }
    return callers;
  }
}
