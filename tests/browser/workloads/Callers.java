import java.util.Arrays;
import java.util.List;
import one.profiler.Span;

/** One method that is slow now and then, whichever of six others calls it. */
public final class Callers {
  private Callers() {}

  private interface Step {
    void take(int millis) throws InterruptedException;
  }

  public static void main(String[] args) throws InterruptedException {
    List<Step> steps =
        Arrays.asList(Callers::a, Callers::b, Callers::c, Callers::d, Callers::e, Callers::f);
    for (int i = 0; i < 210; i++) {
      long start = Span.start();
      steps.get(i % steps.size()).take(i % 7 == 3 ? 60 : 1);
      Span.end(start, "GET /any");
    }
  }

  private static void a(int millis) throws InterruptedException {
    query(millis);
  }

  private static void b(int millis) throws InterruptedException {
    query(millis);
  }

  private static void c(int millis) throws InterruptedException {
    query(millis);
  }

  private static void d(int millis) throws InterruptedException {
    query(millis);
  }

  private static void e(int millis) throws InterruptedException {
    query(millis);
  }

  private static void f(int millis) throws InterruptedException {
    query(millis);
  }

  private static void query(int millis) throws InterruptedException {
    Thread.sleep(millis);
  }
}
