import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import one.profiler.Span;

/** Two handlers behind the same frames of the JDK, as behind those of a web framework. */
public final class Framework {
  private Framework() {}

  public static void main(String[] args) {
    // The first time loads and links what a stream needs, which no request should pay for.
    dispatch(Framework::left, 1);
    for (int i = 0; i < 100; i++) {
      int millis = i % 10 == 5 ? 60 : 1;
      serve("GET /left", Framework::left, millis);
      serve("GET /right", Framework::right, millis);
      serve("GET /rare/" + i % 20, Framework::left, 0);
    }
  }

  private static void serve(String tag, Consumer<Integer> handler, int millis) {
    long start = Span.start();
    dispatch(handler, millis);
    Span.end(start, tag);
  }

  private static void dispatch(Consumer<Integer> handler, int millis) {
    Stream.of(millis).map(Integer::valueOf).forEach(handler);
  }

  private static void left(int millis) {
    await(millis);
  }

  private static void right(int millis) {
    await(millis);
  }

  private static void await(int millis) {
    try {
      new SynchronousQueue<>().poll(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
