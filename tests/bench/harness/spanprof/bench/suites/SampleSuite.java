package spanprof.bench.suites;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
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
  /** Two of the kernel's ticks, so that half of the empty signals come without a sample. */
  private static final int INTERVAL_MILLIS = 2 * Sampled.INTERVAL_MILLIS;

  private static final String LINK = DeepStack.Link.class.getName() + "::accept";

  /** A kind of frame, the compile command that gives it, and the number of different methods. */
  private record Shape(String frameType, String command, int methods) {
    @Override
    public String toString() {
      return frameType + (methods == 1 ? ", recursive" : ", all different");
    }
  }

  /** Rounds of one product on one kind of frame: each JVM's medians, in microseconds. */
  private static final class Cost {
    final List<Double> whole = new ArrayList<>();
    final List<Double> kernel = new ArrayList<>();
    final List<Double> own = new ArrayList<>();
    /** The machine's speed wanders from JVM to JVM, and cancels out in this. */
    final List<Double> ownPerKernel = new ArrayList<>();
    int samples;
  }

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    report.note("The pause that a spinning thread sees around a sample, taken every %d ms; it "
            + "includes the kernel's tick and signal.",
        INTERVAL_MILLIS);
    report.note(
        "The kernel's part is the pause around a signal with an empty handler, in that JVM.");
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
    report.section(DeepStack.DEPTH + " frames, " + shape);
    addRow(report, "the whole pause", ours.whole, peer.whole);
    addRow(report, "the kernel's part", ours.kernel, peer.kernel);
    addRow(report, "the profiler's part", ours.own, peer.own);
    double[] excess = new double[ours.own.size()];
    Arrays.setAll(excess, i -> ours.ownPerKernel.get(i) - peer.ownPerKernel.get(i));
    Estimate ourShare = estimate(ours.ownPerKernel);
    Estimate peerShare = estimate(peer.ownPerKernel);
    report.row("  over the kernel's", ourShare.format(""), peerShare.format(""),
        Report.ratio(ourShare.mean() / peerShare.mean()), "< 1x", Estimate.of(excess).under(0));
    report.verify(Math.min(ours.samples, peer.samples) >= 50,
        "%s: %,d and %,d timed samples hold all %d frames", shape, ours.samples, peer.samples,
        DeepStack.DEPTH);
  }

  private static void addRow(Report report, String name, List<Double> ours, List<Double> peer) {
    report.row(name, estimate(ours).format(" us"), estimate(peer).format(" us"));
  }

  private static Estimate estimate(List<Double> values) {
    return Estimate.of(values.stream().mapToDouble(Double::doubleValue).toArray());
  }

  private static void measure(Bench bench, Product product, List<String> options, Shape shape,
      Cost cost) throws IOException, InterruptedException {
    Sampled run = Sampled.run(bench, product, INTERVAL_MILLIS, options,
        tag
        -> true,
        DeepStack.class, 600, shape.methods, bench.scratch().resolve("empty_timer.so"));
    double[] whole = sortedMicros(run, DeepStack.GAP,
        samples -> samples.stream().anyMatch(each -> isWhole(each, shape.frameType)));
    double[] kernel = sortedMicros(run, DeepStack.EMPTY_SIGNAL, List::isEmpty);
    if (whole.length == 0 || kernel.length == 0) {
      throw new IOException(
          product.name() + " has no whole " + shape + " stack, or no empty signal, in a pause");
    }
    cost.whole.add(whole[whole.length / 2]);
    cost.kernel.add(kernel[kernel.length / 2]);
    cost.own.add(whole[whole.length / 2] - kernel[kernel.length / 2]);
    cost.ownPerKernel.add(whole[whole.length / 2] / kernel[kernel.length / 2] - 1);
    cost.samples += whole.length;
  }

  private static double[] sortedMicros(
      Sampled run, String tag, Predicate<List<RecordedEvent>> samples) {
    return run.spans()
        .stream()
        .filter(gap -> gap.getString("tag").equals(tag) && samples.test(run.samplesIn(gap)))
        .mapToDouble(gap -> gap.getDuration().toNanos() / 1e3)
        .sorted()
        .toArray();
  }

  private static boolean isWhole(RecordedEvent sample, String frameType) {
    return Sampled.framesOf(sample, DeepStack.Link.class, "accept")
               .filter(frame -> frame.getType().equals(frameType))
               .count()
        == DeepStack.DEPTH;
  }
}
