package spanprof.bench.suites;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SortedMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import spanprof.bench.Answer;
import spanprof.bench.Bench;
import spanprof.bench.Estimate;
import spanprof.bench.Fork;
import spanprof.bench.Fork.Agent;
import spanprof.bench.Jdks;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.Suite;
import spanprof.bench.Tally;
import spanprof.bench.Verdict;
import spanprof.bench.workloads.Crowds;

/** What the settings of `spanprof run` cost where thousands of threads wait. */
public final class HarmSuite implements Suite {
  private static final String HEAP = "-Xmx6g";
  private static final double LEAST_THROUGHPUT = 0.95;
  private static final double MOST_CPU = 1.10;
  private static final double MOST_CPU_WHEN_IDLE = 3;
  private static final double MOST_ERROR = 0.1;
  private static final double MOST_YIELDING = 1.2;
  private static final int PAIRS = 5;

  private record Shape(String name, int threads, int depth, int millis, List<String> kinds) {
    Shape doubled() {
      return new Shape(name, 2 * threads, 2 * depth, millis, kinds);
    }

    boolean isIdle() {
      return name.equals("platform");
    }

    /** The largest crowd makes the heap grow in pauses of a second, which must average out. */
    boolean saturates() {
      return threads >= 100_000;
    }

    @Override
    public String toString() {
      return String.format("%s, %,d threads, depth %d", name, threads, depth);
    }
  }

  /** So many virtual threads also wait for the collector and for their carriers. */
  private static final List<Shape> SHAPES =
      List.of(new Shape("convoy", 600, 150, 1, List.of("lock")),
          new Shape("virtual", 50_000, 100, 500, List.of("wait", "gc", "runnable")),
          new Shape("platform", 2000, 20, 20_000, List.of("wait")));

  /** One figure of each kind from each JVM. */
  private record Figures(List<Double> rates, List<Double> cpus) {
    Figures() {
      this(new ArrayList<>(), new ArrayList<>());
    }
  }

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    SortedMap<Integer, Bench> jdks = Jdks.all(bench).tailMap(21);
    if (jdks.isEmpty()) {
      report.note("Nothing measured: this needs JDK 21 or later, and none was found.");
      return;
    }
    report.heading("bare", bench.ours().name(), "ratio", "target", "result", bench.peer().name());
    report.note("We record with %s, the peer with %s. Ratios are of %d pairs of JVMs; the peer "
            + "has one JVM.",
        Product.DEFAULTS, Product.WAITS, PAIRS);
    report.note("Yielding threads are compared with an agent that does nothing, not with none.");
    for (int version : jdks.keySet()) {
      if (bench.quick() && version != jdks.lastKey()) {
        continue;
      }
      for (Shape shape : SHAPES) {
        compare(jdks.get(version), report, "JDK " + version + ": " + shape, shape);
        if (!bench.quick()) {
          Shape doubled = shape.doubled();
          compare(jdks.get(version), report, "JDK " + version + ": " + doubled, doubled);
        }
      }
      compareYielding(jdks.get(version), report, "JDK " + version);
    }
  }

  private static void compare(Bench bench, Report report, String title, Shape shape)
      throws IOException, InterruptedException {
    Figures bare = new Figures();
    Figures ours = new Figures();
    Figures peer = new Figures();
    Figures idleAgent = new Figures();
    List<Answer> answers = new ArrayList<>();
    for (int round = 0; round < (bench.quick() || shape.isIdle() ? 1 : PAIRS); round++) {
      try (Fork fork = new Fork(bench, bench.ours(), Agent.NONE, HEAP)) {
        measure(bench, fork, shape, bare);
      }
      try (Fork fork = recording(bench, bench.ours())) {
        measure(bench, fork, shape, ours);
        answers.add(Answer.of(fork.recording(), shape.kinds));
      }
      if (shape.name.equals("virtual") && !shape.saturates()) {
        try (Fork fork = underIdleAgent(bench)) {
          measure(bench, fork, shape, idleAgent);
        }
      }
    }
    try (Fork fork = recording(bench, bench.peer())) {
      measure(bench, fork, shape, peer);
    }

    report.section(title);
    double cpu = median(ours.cpus);
    if (shape.isIdle()) {
      report.row("CPU", percent(bare), percent(ours), "", "<= 3%",
          Verdict.of(cpu <= MOST_CPU_WHEN_IDLE), percent(peer));
    } else {
      Estimate kept = ratios(ours.rates, bare.rates);
      report.row("requests a second", rate(bare), rate(ours), kept.format("x"), ">= 0.95x",
          kept.over(LEAST_THROUGHPUT), rate(peer));
      Estimate more = ratios(ours.cpus, bare.cpus);
      report.row("CPU", percent(bare), percent(ours), more.format("x"), "<= 1.10x",
          more.under(MOST_CPU), percent(peer));
    }
    if (!idleAgent.cpus.isEmpty()) {
      report.row("CPU under an agent that does nothing", percent(bare), percent(idleAgent),
          ratios(idleAgent.cpus, bare.cpus).format("x"));
    }
    if (shape.name.equals("virtual")) {
      double sleep = median(answers.stream().map(Answer::usualMillis).toList());
      report.row("a usual request's wait, by `why`", shape.millis + " ms",
          String.format("%.0f ms", sleep), Report.ratio(sleep / shape.millis), "+- 10%",
          Verdict.of(Math.abs(sleep / shape.millis - 1) <= MOST_ERROR));
    }
    report.verify(answers.stream().allMatch(answer -> answer.isWithin(MOST_ERROR)),
        "%s: of the requests' time, `why` gives %s to %s, and the samples add up to %s", title,
        range(answers, Answer::explained), shape.kinds, range(answers, Answer::sampled));
  }

  private static void measure(Bench bench, Fork fork, Shape shape, Figures figures)
      throws IOException, InterruptedException {
    fork.runMain(Crowds.class, shape.name, shape.threads, shape.depth, shape.millis,
        shape.name.equals("convoy") ? 2 : 4,
        bench.quick()           ? 1
            : shape.saturates() ? 14
                                : 4);
    figures.rates.add(fork.total(Crowds.RATE));
    figures.cpus.add(fork.total(Crowds.CPU));
  }

  private static void compareYielding(Bench bench, Report report, String jdk)
      throws IOException, InterruptedException {
    int threads = bench.quick() ? 100_000 : 1_000_000;
    int yields = 10;
    report.section(String.format("%s: %,d virtual threads yield %d times", jdk, threads, yields));
    for (String shape : List.of("yield", "yieldInSpans")) {
      List<Double> base = new ArrayList<>();
      List<Double> ours = new ArrayList<>();
      Tally tally = new Tally();
      for (int round = 0; round < (bench.quick() ? 1 : 3); round++) {
        try (Fork fork = underIdleAgent(bench)) {
          fork.runMain(Crowds.class, shape, threads, yields);
          base.add(fork.total(Crowds.SECONDS));
        }
        try (Fork fork = recording(bench, bench.ours())) {
          fork.runMain(Crowds.class, shape, threads, yields);
          ours.add(fork.total(Crowds.SECONDS));
          tally.add(fork);
        }
      }
      double ratio = median(ours) / median(base);
      report.row(shape.equals("yield") ? "outside spans" : "each in a span",
          String.format("%.2f s", median(base)), String.format("%.2f s", median(ours)),
          Report.ratio(ratio), "<= 1.20x", Verdict.of(ratio <= MOST_YIELDING));
      report.verify(tally.samples() > 0 && tally.missing() == 0,
          "%s, %s: %,d samples, and %,d spans for %,d calls%s", jdk, shape, tally.samples(),
          tally.spans(), tally.calls(), tally.describeLosses());
    }
  }

  private static Fork underIdleAgent(Bench bench) throws IOException {
    return new Fork(bench, bench.ours(), Agent.NONE, HEAP,
        "-agentpath:" + bench.scratch().resolve("nothing.so"));
  }

  private static Fork recording(Bench bench, Product product) throws IOException {
    String options = product == bench.ours() ? Product.DEFAULTS : Product.WAITS;
    return new Fork(bench, product.with(options), Agent.RECORDING, HEAP);
  }

  private static Estimate ratios(List<Double> ours, List<Double> bare) {
    return Estimate.of(
        IntStream.range(0, ours.size()).mapToDouble(i -> ours.get(i) / bare.get(i)).toArray());
  }

  private static String range(List<Answer> answers, ToDoubleFunction<Answer> share) {
    DoubleSummaryStatistics all = answers.stream().mapToDouble(share).summaryStatistics();
    return String.format("%.0f to %.0f%%", 100 * all.getMin(), 100 * all.getMax());
  }

  private static String rate(Figures figures) {
    return String.format("%,.0f", median(figures.rates));
  }

  private static String percent(Figures figures) {
    return String.format("%.1f%%", median(figures.cpus));
  }

  private static double median(List<Double> values) {
    double[] sorted = values.stream().mapToDouble(Double::doubleValue).toArray();
    Arrays.sort(sorted);
    return sorted[sorted.length / 2];
  }
}
