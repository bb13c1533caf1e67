package spanprof.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import spanprof.bench.Fork.Agent;

/**
 * The work per CPU second of a workload that runs in `Turns`, without and with recording.
 * Where a client drives it, the client's speed is taken for that of the machine, except in
 * `rawLossPercent`.
 */
public record Overhead(
    double off, double on, Estimate lossPercent, Estimate rawLossPercent, int blocks) {
  /** A small young generation spreads collections evenly over the windows. */
  private static final String[] HEAP = {"-Xms1g", "-Xmx1g", "-Xmn64m", "-XX:+AlwaysPreTouch"};

  /** Checks one JVM's recordings. */
  public interface Check {
    void verify(Fork fork) throws IOException, InterruptedException;
  }

  /** One measurement: a workload, its own last argument, and how many turns both JVMs take. */
  public record Plan(Class<?> workload, String argument, int warmUpSeconds, int turnSeconds,
      int blocks, List<Path> classPath) {}

  /**
   * A shared machine's speed wanders by several percent from second to second. Two JVMs that run at
   * once see the same speed, and swapping their roles cancels the JIT's luck.
   */
  public static Overhead measure(Bench bench, Product product, Agent agent, Plan plan, Check check)
      throws IOException, InterruptedException {
    long firstWindow =
        System.currentTimeMillis() + 1000L * (plan.warmUpSeconds / (bench.quick() ? 3 : 1));
    int turnMillis = bench.quick() ? 2000 : 1000 * plan.turnSeconds;
    int windows = 2 * (bench.quick() ? 3 : plan.blocks);
    try (Fork even = new Fork(bench, product, agent, HEAP);
        Fork odd = new Fork(bench, product, agent, HEAP)) {
      even.prependToClassPath(plan.classPath);
      odd.prependToClassPath(plan.classPath);
      FutureTask<Void> other = new FutureTask<>(() -> {
        odd.runMain(
            plan.workload, firstWindow, turnMillis, windows, 1, odd.recording(), plan.argument);
        return null;
      });
      new Thread(other).start();
      even.runMain(
          plan.workload, firstWindow, turnMillis, windows, 0, even.recording(), plan.argument);
      other.get();
      if (agent != Agent.NONE) {
        check.verify(even);
        check.verify(odd);
      }
      double[] on = geometricMeans(even.series("on"), odd.series("on"));
      double[] off = geometricMeans(even.series("off"), odd.series("off"));
      double[] clientOn = geometricMeans(even.series("client-on"), odd.series("client-on"));
      double[] clientOff = geometricMeans(even.series("client-off"), odd.series("client-off"));
      return new Overhead(Estimate.of(off).mean(), Estimate.of(on).mean(),
          loss(on.length, i -> on[i] / clientOn[i] / (off[i] / clientOff[i])),
          loss(on.length, i -> on[i] / off[i]), on.length);
    } catch (ExecutionException failure) {
      throw new IOException(failure.getCause());
    }
  }

  public static void describeMethod(Report report, int turnSeconds) {
    report.note("Two JVMs run at once and take turns to record, for %d s each.", turnSeconds);
    report.note("A block is one turn of both. Mean of blocks +- 95%% interval.");
    report.note("Rates of different JVMs differ by chance; only the losses are paired.");
  }

  public static String rate(double perSecond) {
    return String.format("%,.0f", perSecond);
  }

  /** The share of throughput kept, over that of another measurement. */
  public double keptBeside(Overhead other) {
    return (100 - lossPercent.mean()) / (100 - other.lossPercent.mean());
  }

  private static Estimate loss(int blocks, IntToDoubleFunction kept) {
    return Estimate.of(
        IntStream.range(0, blocks).mapToDouble(i -> 100 * (1 - kept.applyAsDouble(i))).toArray());
  }

  private static double[] geometricMeans(double[] first, double[] second) {
    return IntStream.range(0, first.length)
        .mapToDouble(i -> Math.sqrt(first[i] * second[i]))
        .toArray();
  }
}
