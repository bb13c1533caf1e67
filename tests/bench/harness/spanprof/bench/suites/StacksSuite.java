package spanprof.bench.suites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import jdk.jfr.consumer.RecordedEvent;
import spanprof.bench.Bench;
import spanprof.bench.Jdks;
import spanprof.bench.Product;
import spanprof.bench.Report;
import spanprof.bench.Sampled;
import spanprof.bench.Suite;
import spanprof.bench.Verdict;
import spanprof.bench.workloads.RealPrograms;

/** How many stacks of real programs reach the thread's first frame. */
public final class StacksSuite implements Suite {
  private static final double TARGET_PERCENT = 99;
  /** Enough JVMs that one stack in a thousand shows. */
  private static final int RUNS = 5;
  private static final List<String> PROGRAMS = List.of(RealPrograms.JAVAC, RealPrograms.H2);

  private record Share(long whole, int samples) {
    Share plus(Share other) {
      return new Share(whole + other.whole, samples + other.samples);
    }

    double percent() {
      return 100.0 * whole / samples;
    }

    @Override
    public String toString() {
      return String.format("%.2f%% of %,d", percent(), samples);
    }
  }

  @Override
  public void run(Bench bench, Report report) throws IOException, InterruptedException {
    report.note("The main thread's samples, every %d ms, that hold main() and are not marked "
            + "truncated. Both programs start cold.",
        Sampled.INTERVAL_MILLIS);
    SortedMap<Integer, Bench> jdks = Jdks.all(bench);
    for (int version : bench.quick() ? Set.of(jdks.lastKey()) : jdks.keySet()) {
      Map<String, Share> ours = measure(jdks.get(version), bench.ours());
      Map<String, Share> peer = measure(jdks.get(version), bench.peer());
      report.section("JDK " + version);
      for (String program : PROGRAMS) {
        Share our = ours.get(program);
        Share their = peer.get(program);
        if (version >= 11) {
          report.row(program, our, their, "", ">= " + TARGET_PERCENT + "%",
              Verdict.of(our.percent() >= TARGET_PERCENT));
        } else {
          report.row(program, our, their);
        }
        report.verify(our.whole > 0 && their.whole > 0,
            "JDK %d, %s: both recordings hold whole stacks", version, program);
      }
    }
  }

  private static Map<String, Share> measure(Bench bench, Product product)
      throws IOException, InterruptedException {
    Map<String, Share> total = new HashMap<>();
    for (int run = 0; run < (bench.quick() ? 1 : RUNS); run++) {
      measureOnce(bench, product)
          .forEach((program, share) -> total.merge(program, share, Share::plus));
    }
    return total;
  }

  private static Map<String, Share> measureOnce(Bench bench, Product product)
      throws IOException, InterruptedException {
    Path sources = Jdks.project().resolve("tests/bench/workloads/spanprof/bench/workloads");
    Path classes = Files.createTempDirectory(bench.scratch(), "classes");
    Sampled run = Sampled.run(bench, product, Sampled.INTERVAL_MILLIS, List.of(),
        PROGRAMS::contains, RealPrograms.class, sources, classes, bench.quick() ? 3000 : 60_000);
    Map<String, Share> shares = new HashMap<>();
    for (RecordedEvent span : run.spans()) {
      List<RecordedEvent> samples = run.samplesIn(span);
      long whole = samples.stream().filter(StacksSuite::isWhole).count();
      shares.put(span.getString("tag"), new Share(whole, samples.size()));
    }
    if (shares.size() != PROGRAMS.size()) {
      throw new IOException(product.name() + " recorded only the spans " + shares.keySet());
    }
    return shares;
  }

  private static boolean isWhole(RecordedEvent sample) {
    return Sampled.framesOf(sample, RealPrograms.class, "main").findAny().isPresent()
        && !sample.getStackTrace().isTruncated();
  }
}
