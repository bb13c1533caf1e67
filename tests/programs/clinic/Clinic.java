import one.profiler.Span;
import org.apache.clinic.Visits;

/** Serves 200 requests, of which every 20th is slow. */
public final class Clinic {
  public static void main(String[] arguments) throws InterruptedException {
    for (int request = 0; request < 200; request++) {
      long start = Span.start();
      Visits.list(request);
      Span.end(start, "visits");
    }
  }

  private Clinic() {}
}
