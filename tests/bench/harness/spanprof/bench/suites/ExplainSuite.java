package spanprof.bench.suites;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import spanprof.bench.Answer;
import spanprof.bench.Bench;
import spanprof.bench.Fork;
import spanprof.bench.Jfrconv;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.Runs;
import spanprof.bench.Suite;
import spanprof.bench.Tally;
import spanprof.bench.Verdict;
import spanprof.bench.workloads.BusyServer;
import spanprof.bench.workloads.SwitchedService;
import spanprof.bench.workloads.VariedWaits;

/** The time and memory of `why` and `report` on varied deep stacks, and on a busy server. */
public final class ExplainSuite implements Suite {
  private static final int THREADS = 400;
  private static final int GROWTH = 10;
  private static final double SPEED_UP = 2;
  private static final int MOST_MEGABYTES = 250;
  private static final int MOST_FILE_MEGABYTES = 52;

  private record Commands(Runs why, Runs page, Runs convert, Runs filter) {}

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    int seconds = bench.quick() ? 3 : 30;
    report.heading(bench.ours().name(), "jfrconv " + Jfrconv.VERSION, "ratio", "target", "result");
    report.note("%d threads. jfrconv folds the wall-clock samples of one tag.", THREADS);
    report.note("Median of runs, with files in the page cache. Memory is peak RSS.");
    Product ours = bench.ours().with(Product.DEFAULTS);
    Commands small = measure(bench, report, ours, seconds);
    compare(report, small);
    Commands large = measure(bench, report, ours, GROWTH * seconds);
    grow(report, "why", large.why, small.why);
    grow(report, "report", large.page, small.page);
    // It thins nothing, so it has a stack for nearly every request.
    compare(report, measure(bench, report, bench.peer().with("wall=10ms"), seconds));
    measureBusyServer(bench, report, ours, seconds);
  }

  /** Each request was found by the agent and has a time in a queue, and few have a sample. */
  private static void measureBusyServer(Bench bench, Report report, Product ours, int seconds)
      throws IOException, InterruptedException {
    try (Fork fork = new Fork(bench, ours, Fork.Agent.RECORDING)) {
      fork.runMain(BusyServer.class, seconds);
      Commands commands = time(bench, fork.recording(), SwitchedService.TAG);
      long served = (long) fork.total("calls");
      long judged =
          Answer.why(fork.recording(), "--tag", SwitchedService.TAG).at("/tags/0/count").asLong();
      report.verify(served > 0 && Math.abs(judged - served) <= served / 1000,
          "A saturated server: `why` judges %,d requests of %,d", judged, served);
      report.section(String.format("%d s of a saturated server, %,d requests", seconds, served));
      report.row("the file", megabytes(Files.size(fork.recording()) / 1e6));
      report.row("why", describe(commands.why), describe(commands.filter));
      report.row("convert --tag", describe(commands.convert), describe(commands.filter));
      report.row("report", describe(commands.page), describe(commands.filter));
    }
  }

  private static Commands time(Bench bench, Path file, String tag)
      throws IOException, InterruptedException {
    Path command = bench.ours().agent().getParent().resolveSibling("bin/spanprof");
    Commands commands = new Commands(new Runs(bench, command, "why", file),
        new Runs(bench, command, "report", file, "-o", file.resolveSibling("page.html")),
        new Runs(bench, command, "convert", file, "--event", "wall", "--tag", tag, "-o",
            file.resolveSibling("ours.collapsed")),
        new Runs(bench, bench.java(), "-jar", Jfrconv.fetch(bench), "--wall", "--tag", tag, file,
            file.resolveSibling("peer.collapsed")));
    for (int round = 0; round < (bench.quick() ? 1 : 5); round++) {
      for (Runs runs : List.of(commands.why, commands.page, commands.convert, commands.filter)) {
        runs.add();
      }
    }
    return commands;
  }

  private static Commands measure(Bench bench, Report report, Product writer, int seconds)
      throws IOException, InterruptedException {
    try (Fork fork = new Fork(bench, writer, Fork.Agent.RECORDING)) {
      fork.runMain(VariedWaits.class, THREADS, seconds);
      Path file = fork.recording();
      Commands commands = time(bench, file, VariedWaits.tag(0));
      String title = seconds + " s, recorded by " + writer.name();
      Tally tally = new Tally();
      tally.add(fork);
      tally.verifyComplete(report, title);
      report.section(title);
      double megabytes = Files.size(file) / 1e6;
      if (writer.agent().equals(bench.ours().agent()) && seconds <= 30) {
        report.row("the file", megabytes(megabytes), "", "", "<= " + MOST_FILE_MEGABYTES + " MB",
            Verdict.of(megabytes <= MOST_FILE_MEGABYTES));
      } else {
        report.row("the file", megabytes(megabytes));
      }
      judgeCauses(report, title, Answer.why(file, "--limit", VariedWaits.TAGS + ""));
      return commands;
    }
  }

  /** Thinned samples can leave a tag without a cause, but one that is named has to be right. */
  private static void judgeCauses(Report report, String title, JsonNode why) {
    double delay = VariedWaits.SLOW_MILLIS - VariedWaits.USUAL_MILLIS;
    int right = 0;
    int wrong = 0;
    for (JsonNode cause : why.get("causes")) {
      if (cause.get("excess_ms").asDouble() > delay / 2) {
        boolean isSleep = cause.get("kind").asText().equals("wait");
        right += isSleep ? 1 : 0;
        wrong += isSleep ? 0 : 1;
      }
    }
    report.row("tags whose cause is named", right + " of " + VariedWaits.TAGS);
    report.verify(why.get("tags").size() == VariedWaits.TAGS && wrong == 0,
        "%s: `why` judges %d tags, and gives %d another main cause than the sleep", title,
        why.get("tags").size(), wrong);
  }

  private static void compare(Report report, Commands commands) {
    compare(report, "why", commands.why, commands.filter);
    compare(report, "report", commands.page, commands.filter);
  }

  private static void compare(Report report, String name, Runs ours, Runs peer) {
    double ratio = peer.medianSeconds() / ours.medianSeconds();
    report.row(name, seconds(ours), seconds(peer), Report.ratio(ratio),
        ">= " + Report.ratio(SPEED_UP), Verdict.of(ratio >= SPEED_UP));
    report.row("  its memory", megabytes(ours.medianMegabytes()), megabytes(peer.medianMegabytes()),
        "", "<= " + MOST_MEGABYTES + " MB", Verdict.of(ours.medianMegabytes() <= MOST_MEGABYTES));
  }

  private static void grow(Report report, String name, Runs large, Runs small) {
    double time = large.medianSeconds() / small.medianSeconds();
    double memory = large.medianMegabytes() / small.medianMegabytes();
    String target = "<= " + Report.ratio(GROWTH);
    report.row(name + ", and its growth", seconds(large), "", Report.ratio(time), target,
        Verdict.of(time <= GROWTH));
    report.row("  its memory", megabytes(large.medianMegabytes()), "", Report.ratio(memory), target,
        Verdict.of(memory <= GROWTH));
  }

  private static String describe(Runs runs) {
    return seconds(runs) + ", " + megabytes(runs.medianMegabytes());
  }

  private static String seconds(Runs runs) {
    return String.format("%.2f s", runs.medianSeconds());
  }

  private static String megabytes(double megabytes) {
    return String.format("%,.0f MB", megabytes);
  }
}
