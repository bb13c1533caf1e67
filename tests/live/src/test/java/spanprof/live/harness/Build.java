package spanprof.live.harness;

import java.nio.file.Path;

/** The files under test. */
public final class Build {
  private static final Path ROOT = Path.of(System.getProperty("live.build")).normalize();

  public static final Path AGENT = ROOT.resolve("lib/libspanprof.so");
  public static final Path JAR = ROOT.resolve("lib/spanprof.jar");
  /** A copy of the agent whose samples also hold AsyncGetCallTrace's stack. */
  public static final Path COMPARING_AGENT = ROOT.resolve("tests/agents/libcomparing_agent.so");
  /** A copy of the agent that walks a thread's stack after each of its instructions. */
  public static final Path STEPPING_AGENT = ROOT.resolve("tests/agents/stepping/libspanprof.so");
  /** A copy of the agent that also has the hooks in tests/agents/hooks. */
  public static final Path HOOKING_AGENT = ROOT.resolve("tests/agents/hooking/libspanprof.so");
  /** Another agent, which spoils the JVM's description of a field. */
  public static final Path MISLEADING_AGENT = ROOT.resolve("tests/agents/libmisleading_agent.so");

  /** The folder of this Maven project. */
  public static final Path PROJECT = Path.of(System.getProperty("basedir"));

  private Build() {}
}
