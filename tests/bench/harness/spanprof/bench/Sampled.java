package spanprof.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** The samples and spans in one run of a workload. Times are the file's ticks. */
public record Sampled(List<RecordedEvent> samples, List<RecordedEvent> spans) {
  /** CPU timers fire on the kernel's ticks, commonly this far apart; less only repeats samples. */
  public static final int INTERVAL_MILLIS = 4;

  /** Runs the workload under the product, and keeps the spans whose tag passes the test. */
  public static Sampled run(Bench bench, Product product, int intervalMillis,
      List<String> jvmOptions, Predicate<String> tags, Class<?> workload, Object... arguments)
      throws IOException, InterruptedException {
    Path file = bench.scratch().resolve("sampled.jfr");
    List<String> options = new ArrayList<>(jvmOptions);
    options.add("-agentpath:%s=start,jfr,event=%s,interval=%dms%s,file=%s".formatted(
        product.agent(), product.event(), intervalMillis, product.moreOptions(), file));
    try (Fork fork = new Fork(bench, product, Fork.Agent.NONE, options.toArray(String[] ::new))) {
      fork.runMain(workload, arguments);
    }
    Sampled sampled = new Sampled(new ArrayList<>(), new ArrayList<>());
    try (RecordingFile recording = new RecordingFile(file)) {
      while (recording.hasMoreEvents()) {
        sampled.add(recording.readEvent(), tags);
      }
    }
    Files.delete(file);
    return sampled;
  }

  /** The samples of the span's own thread that lie within it. */
  public List<RecordedEvent> samplesIn(RecordedEvent span) {
    long start = span.getLong("startTime");
    long end = start + span.getLong("duration");
    long thread = span.getThread().getId();
    return samples.stream()
        .filter(
            sample -> start <= sample.getLong("startTime") && sample.getLong("startTime") <= end)
        .filter(sample -> sample.getThread("sampledThread").getId() == thread)
        .toList();
  }

  /** The sample's frames that run this method of the class. */
  public static Stream<RecordedFrame> framesOf(RecordedEvent sample, Class<?> type, String method) {
    return Stream.ofNullable(sample.getStackTrace())
        .flatMap(stack -> stack.getFrames().stream())
        .filter(frame -> frame.getMethod().getName().equals(method))
        .filter(frame -> frame.getMethod().getType().getName().equals(type.getName()));
  }

  private void add(RecordedEvent event, Predicate<String> tags) {
    String type = event.getEventType().getName();
    if (type.equals("jdk.ExecutionSample")) {
      samples.add(event);
    } else if (type.equals("profiler.Span") && tags.test(event.getString("tag"))) {
      spans.add(event);
    }
  }
}
