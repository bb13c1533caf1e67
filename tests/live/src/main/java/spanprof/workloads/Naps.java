package spanprof.workloads;

import one.profiler.Span;

/** A thread that goes from one wait to the next, using next to no CPU time. */
public final class Naps {
  private Naps() {}

  /** Each span is named after the method that it sleeps in. */
  public static void inTurn(int rounds, int millis) {
    for (int i = 0; i < rounds; i++) {
      long start = Span.start();
      first(millis);
      Span.end(start, "first");
      start = Span.start();
      second(millis);
      Span.end(start, "second");
    }
  }

  private static void first(int millis) {
    Sequence.pause(millis);
  }

  private static void second(int millis) {
    Sequence.pause(millis);
  }
}
