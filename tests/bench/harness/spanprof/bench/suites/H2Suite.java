package spanprof.bench.suites;

import static spanprof.bench.Overhead.rate;

import java.io.IOException;
import java.util.List;
import spanprof.bench.Bench;
import spanprof.bench.Fork;
import spanprof.bench.Fork.Agent;
import spanprof.bench.Overhead;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.Suite;
import spanprof.bench.Tally;
import spanprof.bench.Verdict;
import spanprof.bench.workloads.SwitchedQueries;

/** What recording costs a real program: H2, with every query in a span. */
public final class H2Suite implements Suite {
  private static final int TURN_SECONDS = 2;

  private static final int TARGET_PERCENT = 1;

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    Overhead control = measure(bench, report, bench.ours(), Agent.NONE, 6);
    Overhead ours = measure(bench, report, bench.ours(), Agent.LOADED, 20);
    Overhead peer = measure(bench, report, bench.peer(), Agent.LOADED, 8);
    Verdict verdict = ours.lossPercent().under(TARGET_PERCENT);

    report.section("queries per CPU second");
    report.row("no agent", rate(control.off()));
    report.row("agent stopped", rate(ours.off()), rate(peer.off()));
    report.row("recording", rate(ours.on()), rate(peer.on()));
    report.section("throughput lost");
    report.row("no agent, idle switch (noise)", control.lossPercent().format("%"));
    report.row("recording against stopped", ours.lossPercent().format("%"),
        peer.lossPercent().format("%"), Report.ratio(ours.keptBeside(peer)),
        "< " + TARGET_PERCENT + "%", verdict);
    report.row("blocks measured", ours.blocks(), peer.blocks());

    Overhead.describeMethod(report, TURN_SECONDS);
    report.note("Ratio: the share of throughput that we keep over the peer's share.");
    report.note(
        "A query takes %.1f us on average, and every answer was checked.", 1e6 / ours.off());
    if (verdict == Verdict.UNSETTLED) {
      report.note("The interval holds the target, so this run does not settle it.");
    }
  }

  private static Overhead measure(Bench bench, Report report, Product product, Agent agent,
      int blocks) throws IOException, InterruptedException {
    return Overhead.measure(bench, product, agent,
        new Overhead.Plan(SwitchedQueries.class, "", 25, TURN_SECONDS, blocks, List.of()),
        fork -> verifyRecording(report, product, fork));
  }

  private static void verifyRecording(Report report, Product product, Fork fork)
      throws IOException, InterruptedException {
    Tally tally = new Tally();
    tally.add(fork);
    tally.verifyComplete(report, product.name());
    // Each stop cuts off a part of an interval on each thread, hence the margin.
    double due = fork.total("cpu-nanos") / (1e6 * Product.INTERVAL_MILLIS);
    report.verify(tally.samples() >= 0.8 * due,
        "%s: %,d samples, where the query threads' CPU time calls for %,.0f", product.name(),
        tally.samples(), due);
  }
}
