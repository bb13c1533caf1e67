package spanprof.live.reading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.workloads.Market;

/** The filters other than those on spans, and what is said when a filter matches nothing. */
class FiltersTest extends ReadingTest {
  @ParameterizedTest
  @MethodSource(WRITERS)
  void threadsByNameGlobOrId(Fresh recording) throws Exception {
    Path file = recording.file();
    List<Sample> first = profileOf(recording).samplesOn("clerk-1");
    assertSelects(first.size(), file, "--thread", "clerk-1");
    assertSelects(first.size(), file, "--thread", first.get(0).thread().getOSThreadId());
    long both = first.size() + profileOf(recording).samplesOn("clerk-2").size();
    assertSelects(both, file, "--thread", "clerk-*");
    assertSelects(both, file, "--thread", "clerk-1", "--thread", "clerk-2");
  }

  @ParameterizedTest
  @MethodSource(WRITERS)
  void framesIncludedAndExcluded(Fresh recording) throws Exception {
    Path file = recording.file();
    Predicate<Sample> ordering = hasFrame("spanprof.workloads.Market.order:");
    Predicate<Sample> descending = hasFrame("spanprof.workloads.Stacks.descend:");
    assertSelects(count(recording, ordering), file, "--include", "Market.order");
    assertSelects(count(recording, ordering.negate()), file, "--exclude", "Market.order");
    assertSelects(count(recording, ordering.or(descending)), file, "--include",
        "(Market\\.order|\\.descend)$");
    assertSelects(count(recording, ordering.or(descending)), file, "--include", "Market.order",
        "--include", "spanprof/workloads/Stacks.descend");
    assertSelects(count(recording, hasFrame("spanprof.workloads.Cpu.").and(ordering.negate())),
        file, "--include", "workloads.Cpu.", "--exclude", "Market.order");
  }

  @ParameterizedTest
  @MethodSource(WRITERS)
  void timesInEverySpelling(Fresh recording) throws Exception {
    Path file = recording.file();
    List<Instant> times =
        RecordingFile.readAllEvents(file)
            .stream()
            .filter(e -> e.getEventType().getName().equals(Profile.EXECUTION_SAMPLE))
            .map(RecordedEvent::getStartTime)
            .sorted()
            .toList();
    int first = afterWidestGap(times, 1, times.size() / 3);
    int end = afterWidestGap(times, 2 * times.size() / 3, times.size());
    Instant from = justBefore(times, first);
    Instant to = justBefore(times, end);
    assertSelects(times.size() - first, file, "--from", from);
    assertSelects(end, file, "--to", to);

    JsonNode info = json("info", file);
    Instant start = Instant.parse(info.required("start").asText());
    Instant stop = start.plusNanos(Math.round(info.required("duration_ms").doubleValue() * 1e6));
    assertSelects(end - first, file, "--from", millis(start, from), "--to", millis(start, to));
    assertSelects(end - first, file, "--from", millis(stop, from), "--to", millis(stop, to));
  }

  @ParameterizedTest
  @ValueSource(strings = {"info", "spans", "tree", "convert -o -"})
  void unknownTagSuggestsTheNearest(String command) throws Exception {
    for (String typed : List.of("GET /order", "get /orders", "orders")) {
      Spanprof.Result result =
          Spanprof.run(List.of(command.split(" ")), Fresh.OURS.file(), "--tag", typed);
      result.assertError("'" + typed + "'", "nearest are '" + Market.ORDERS + "'");
      assertEquals("", result.stdout());
    }
  }

  @ParameterizedTest
  @CsvSource(textBlock = """
      --latency, 1h,         the slowest takes
      --latency, fast,       20ms
      --thread,  clerk1,     clerk-1
      --include, NoSuchCode, --include
      --include, market.ORDER, Market.order' by its letter case
      --include, (,          regular expression
      --exclude, .*,         --exclude
      --from,    1h,         --from
      --to,      0.001,      --to (1.00 us after the start); the recording lasts
      --to,      noon,       14:30:05
      --event,   alloc,      alloc
      --event,   Execution,  jdk.ExecutionSample
      """)
  void filterThatLeavesNothingSaysWhyAndWritesNoFile(String option, String value, String hint)
      throws Exception {
    Path output = folder.resolve("out.collapsed");
    Spanprof.run("convert", Fresh.OURS.file(), "--thread", "clerk-1", option, value, "-o", output)
        .assertError(hint);
    assertFalse(Files.exists(output));
  }

  @Test
  void letterCaseOfFramesIsHintedAtAndCanBeIgnored() throws Exception {
    Path file = Fresh.OURS.file();
    assertSelects(
        foldedTotal(file, "--include", "Market.order"), file, "--include", "(?i)market.ORDER");
    String stderr =
        Spanprof.run("tree", file, "--exclude", "market.ORDER").assertSuccess().stderr();
    assertTrue(stderr.contains("warning: 'market.ORDER' misses"), stderr);
  }

  @Test
  void tagNeedsSpans() throws Exception {
    Spanprof.run("tree", Fresh.JDK_17.file(), "--tag", Market.ORDERS).assertError("no spans");
  }

  private static Predicate<Sample> hasFrame(String prefix) {
    return sample -> sample.stack() != null && sample.hasFrame(prefix);
  }

  private static long count(Fresh recording, Predicate<Sample> wanted) throws Exception {
    return profileOf(recording).samples().stream().filter(wanted).count();
  }

  /** A bound in a wide gap does not depend on how a reader rounds times. */
  private static int afterWidestGap(List<Instant> times, int from, int to) {
    int best = from;
    for (int i = from; i < to; i++) {
      best = gapBefore(times, i).compareTo(gapBefore(times, best)) > 0 ? i : best;
    }
    return best;
  }

  private static Duration gapBefore(List<Instant> times, int index) {
    return Duration.between(times.get(index - 1), times.get(index));
  }

  private static Instant justBefore(List<Instant> times, int index) {
    return times.get(index).minus(gapBefore(times, index).dividedBy(2));
  }

  private static String millis(Instant origin, Instant time) {
    return Duration.between(origin, time).toNanos() / 1e6 + "ms";
  }
}
