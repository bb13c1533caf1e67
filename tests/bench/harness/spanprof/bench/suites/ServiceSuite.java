package spanprof.bench.suites;

import static spanprof.bench.Overhead.rate;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import spanprof.bench.Bench;
import spanprof.bench.Fork;
import spanprof.bench.Fork.Agent;
import spanprof.bench.Jdks;
import spanprof.bench.Overhead;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.SpringShop;
import spanprof.bench.Suite;
import spanprof.bench.Tally;
import spanprof.bench.workloads.SwitchedService;

/** What the default capture costs HTTP services that wrk saturates. */
public final class ServiceSuite implements Suite {
  /** A recording costs more at first, while its names are new and its budgets full. */
  private static final int TURN_SECONDS = 10;

  private record Service(
      String argument, String title, int warmUpSeconds, int targetPercent, List<Path> classPath) {}

  /** Each p99 is the mean of the two JVMs'. */
  private record Outcome(Overhead overhead, double p99Off, double p99On) {
    String loss() {
      return overhead.lossPercent().format("%");
    }

    String p99() {
      return String.format("%.1f, %.1f ms", p99Off, p99On);
    }
  }

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    report.heading(bench.ours().name(), bench.peer().name(), "JDK's recorder", "target", "result");
    compare(bench, report, new Service("spring", "Spring Boot", 120, 1, SpringShop.classPath()));
    compare(bench, report,
        new Service("platform", "The JDK's server, beside 200 idle threads", 30, 2, List.of()));
    SortedMap<Integer, Bench> jdks = Jdks.all(bench).tailMap(21);
    if (jdks.isEmpty()) {
      report.note("Virtual threads need JDK 21 or later, and none was found.");
    } else {
      String title = "On virtual threads, beside 10,000 parked ones, JDK " + jdks.lastKey();
      compare(jdks.get(jdks.lastKey()), report, new Service("virtual", title, 30, 2, List.of()));
    }
    Overhead.describeMethod(report, TURN_SECONDS);
    report.note("The machine's speed at each turn is that of wrk, in requests per CPU second.");
    report.note("We record with %s, the peer with wall=10ms, and the JDK with `profile`.",
        Product.DEFAULTS);
  }

  private static void compare(Bench bench, Report report, Service service)
      throws IOException, InterruptedException {
    Outcome ours = measure(bench, report, bench.ours().with(Product.DEFAULTS), service, 8);
    Outcome lightest = measure(bench, report, bench.ours(), service, 8);
    Outcome peer = measure(bench, report, bench.peer().with("wall=10ms"), service, 4);
    Outcome jdk = measure(bench, report, null, service, 4);
    report.section(service.title);
    report.row("requests per CPU second, stopped", rate(ours.overhead.off()),
        rate(peer.overhead.off()), rate(jdk.overhead.off()));
    report.row("throughput lost", ours.loss(), peer.loss(), jdk.loss(),
        "< " + service.targetPercent + "%",
        ours.overhead.lossPercent().under(service.targetPercent));
    report.row("the same, not allowing for the machine's speed",
        ours.overhead.rawLossPercent().format("%"), peer.overhead.rawLossPercent().format("%"),
        jdk.overhead.rawLossPercent().format("%"));
    report.row("lost with CPU samples and the service's own spans alone", lightest.loss());
    report.row("p99, stopped and recording", ours.p99(), peer.p99(), jdk.p99());
  }

  /** With no product, the JDK's recorder takes the turns. */
  private static Outcome measure(Bench bench, Report report, Product product, Service service,
      int blocks) throws IOException, InterruptedException {
    List<Double> p99s = new ArrayList<>();
    Overhead overhead = Overhead.measure(bench, product == null ? bench.ours() : product,
        product == null ? Agent.JDK_RECORDER : Agent.LOADED,
        new Overhead.Plan(SwitchedService.class, service.argument, service.warmUpSeconds,
            TURN_SECONDS, blocks, service.classPath),
        fork -> {
          verify(report, product, fork);
          p99s.add(fork.total(SwitchedService.P99_OFF));
          p99s.add(fork.total(SwitchedService.P99_ON));
        });
    return new Outcome(overhead, (p99s.get(0) + p99s.get(2)) / 2, (p99s.get(1) + p99s.get(3)) / 2);
  }

  /** Requests go on during a switch, so the file has some more, and may lack a few in flight. */
  private static void verify(Report report, Product product, Fork fork)
      throws IOException, InterruptedException {
    Tally tally = new Tally();
    tally.add(fork);
    if (product == null) {
      report.verify(tally.calls() > 0 && tally.samples() > 0,
          "The JDK's recorder: %,d samples for %,d requests", tally.samples(), tally.calls());
      return;
    }
    boolean hasWall = product.moreOptions().contains("wall=");
    long samples = hasWall ? tally.wallSamples() : tally.samples();
    report.verify(tally.calls() > 0 && tally.spans() >= 0.99 * tally.calls() && samples > 0,
        "%s: %,d spans for %,d counted requests, and %,d %s events%s", product.name(),
        tally.spans(), tally.calls(), samples, hasWall ? "wall-clock" : "CPU",
        tally.describeLosses());
    if (product.moreOptions().contains(Product.DEFAULTS)) {
      report.verify(tally.requests() >= 0.99 * tally.calls(), "%s: it found %,d requests by itself",
          product.name(), tally.requests());
    }
  }
}
