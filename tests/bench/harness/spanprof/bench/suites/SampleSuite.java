package spanprof.bench.suites;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import spanprof.bench.Bench;
import spanprof.bench.Estimate;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.Sampled;
import spanprof.bench.Suite;
import spanprof.bench.workloads.DeepStack;

/** The time that one sample of a deep stack takes from the sampled thread. */
public final class SampleSuite implements Suite {
  private static final String LINK = DeepStack.Link.class.getName() + "::accept";

  /** A kind of frame, the compile command that gives it, and the number of different methods. */
  private record Shape(String frameType, String command, int methods) {
    @Override
    public String toString() {
      return frameType + (methods == 1 ? ", recursive" : ", all different");
    }
  }

  /** Rounds of one product on one kind of frame. */
  private static final class Cost {
    final List<Double> medians = new ArrayList<>();
    int samples;

    Estimate micros() {
      return Estimate.of(medians.stream().mapToDouble(Double::doubleValue).toArray());
    }
  }

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    report.note("The pause that a spinning thread sees around a sample, taken every %d ms; it "
            + "includes the kernel's tick and signal.",
        Sampled.INTERVAL_MILLIS);
    report.note("Mean of each JVM's median +- 95%% interval. Ratio: ours over the peer's.");
    for (int methods : new int[] {DeepStack.DEPTH, 1}) {
      compare(bench, report, new Shape("JIT compiled", "dontinline", methods));
      compare(bench, report, new Shape("Interpreted", "exclude", methods));
    }
  }

  private static void compare(Bench bench, Report report, Shape shape)
      throws IOException, InterruptedException {
    List<String> options = List.of("-Xbatch", "-XX:-TieredCompilation",
        "-XX:CompileCommand=" + shape.command + "," + LINK,
        "-XX:CompileCommand=dontinline," + DeepStack.class.getName() + "::watch");
    Cost ours = new Cost();
    Cost peer = new Cost();
    for (int round = 0; round < (bench.quick() ? 3 : 20); round++) {
      measure(bench, bench.ours(), options, shape, ours);
      measure(bench, bench.peer(), options, shape, peer);
    }
    double[] excess = new double[ours.medians.size()];
    Arrays.setAll(excess, i -> ours.medians.get(i) - peer.medians.get(i));
    report.row(DeepStack.DEPTH + " frames, " + shape, ours.micros().format(" us"),
        peer.micros().format(" us"), Report.ratio(ours.micros().mean() / peer.micros().mean()),
        "<= 1x", Estimate.of(excess).under(0));
    report.verify(Math.min(ours.samples, peer.samples) >= 50,
        "%s: %,d and %,d timed samples hold all %d frames", shape, ours.samples, peer.samples,
        DeepStack.DEPTH);
  }

  private static void measure(Bench bench, Product product, List<String> options, Shape shape,
      Cost cost) throws IOException, InterruptedException {
    Sampled run = Sampled.run(
        bench, product, options, DeepStack.GAP::equals, DeepStack.class, 300, shape.methods);
    double[] micros =
        run.spans()
            .stream()
            .filter(
                gap -> run.samplesIn(gap).stream().anyMatch(each -> isWhole(each, shape.frameType)))
            .mapToDouble(gap -> gap.getDuration().toNanos() / 1e3)
            .sorted()
            .toArray();
    if (micros.length == 0) {
      throw new IOException(product.name() + " has no whole " + shape + " stack in a pause");
    }
    cost.medians.add(micros[micros.length / 2]);
    cost.samples += micros.length;
  }

  private static boolean isWhole(RecordedEvent sample, String frameType) {
    return Sampled.framesOf(sample, DeepStack.Link.class, "accept")
               .filter(frame -> frame.getType().equals(frameType))
               .count()
        == DeepStack.DEPTH;
  }
}
