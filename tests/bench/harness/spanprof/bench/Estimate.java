package spanprof.bench;

import org.openjdk.jmh.util.ListStatistics;

/** A mean, and the half-width of its 95% confidence interval (Student's t). */
public record Estimate(double mean, double error) {
  public static Estimate of(double[] values) {
    ListStatistics statistics = new ListStatistics(values);
    return new Estimate(statistics.getMean(), statistics.getMeanErrorAt(0.95));
  }

  /** Whether the whole interval lies under the limit, over it, or neither. */
  public Verdict under(double limit) {
    if (mean + error < limit) {
      return Verdict.MET;
    }
    return mean - error >= limit ? Verdict.MISSED : Verdict.UNSETTLED;
  }

  public Verdict over(double limit) {
    return new Estimate(-mean, error).under(-limit);
  }

  public String format(String unit) {
    return String.format("%.2f +- %.2f%s", mean, error, unit);
  }
}
