package spanprof.workloads;

import java.io.IOException;
import java.util.function.Function;
import one.profiler.AsyncProfiler;
import one.profiler.Recording;
import one.profiler.Span;

/** Uses only what our jar and async-profiler's have in common. A request is "verb argument". */
public final class ApiUser implements Function<String, String> {
  @Override
  public String apply(String request) {
    String[] words = request.split(" ", 2);
    try {
      return String.valueOf(run(words[0], words.length > 1 ? words[1] : null));
    } catch (IOException | RuntimeException | UnsatisfiedLinkError failure) {
      return failure.toString();
    }
  }

  private static Object run(String verb, String argument) throws IOException {
    switch (verb) {
      case "spans":
        return spans(argument);
      case "state":
        return Recording.state();
      case "load":
        return AsyncProfiler.getInstance(argument).getVersion();
      case "execute":
        return AsyncProfiler.getInstance().execute(argument).replace('\n', '|');
      case "start":
        AsyncProfiler.getInstance().start(argument, 1_000_000);
        return "";
      case "stop":
        AsyncProfiler.getInstance().stop();
        return AsyncProfiler.getInstance().getSamples();
      default:
        throw new AssertionError(verb);
    }
  }

  /** Returns the first span's length in milliseconds, by the API's clock and frequency. */
  private static long spans(String tag) {
    long start = Span.start();
    Cpu.burn(200);
    long end = Recording.timestamp();
    Span.emit(start, end, tag);

    long sampled = Span.start();
    Cpu.burn(40);
    Span.endIfProfiled(sampled, tag + " kept");
    for (int i = 0; i < 100; i++) {
      Span.endIfProfiled(Span.start(), tag + " brief");
    }
    long waiting = Span.start();
    Sequence.pause(40);
    Span.end(waiting, tag + " wait");
    return (end - start) * 1000 / Recording.clockFrequency();
  }
}
