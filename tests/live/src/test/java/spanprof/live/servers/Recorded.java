package spanprof.live.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import spanprof.live.harness.Spanprof;

/** What the command says about a service's recording, set against what the clients saw. */
public record Recorded(Path file) {
  /** The rows of `spanprof spans`, by tag. */
  public Map<String, JsonNode> spans() throws Exception {
    Map<String, JsonNode> rows = new TreeMap<>();
    for (JsonNode row : Spanprof.run("spans", "--json", file).json().get("tags")) {
      rows.put(row.get("tag").asText(), row);
    }
    return rows;
  }

  /** The number of requests with each tag, but for the ignored tags. */
  public Map<String, Long> counts(String... ignored) throws Exception {
    Map<String, Long> counts = new TreeMap<>();
    spans().forEach((tag, row) -> counts.put(tag, row.get("count").asLong()));
    counts.keySet().removeAll(List.of(ignored));
    return counts;
  }

  public JsonNode why(String... options) throws Exception {
    return Spanprof.run("why", "--json", List.of(options), file).json();
  }

  /**
   * The tags and their counts are the clients', but for the ignored tags, and each median and p99
   * is within 10% or 1 ms of theirs. Prints the figures under the name.
   */
  public void assertAgreesWith(String name, List<Call> calls, String... ignored) throws Exception {
    Map<String, Long> expected =
        calls.stream().collect(Collectors.groupingBy(Call::tag, Collectors.counting()));
    assertEquals(new TreeMap<>(expected), counts(ignored), name);
    Map<String, JsonNode> rows = spans();
    for (String tag : expected.keySet()) {
      for (int percent : new int[] {50, 99}) {
        double theirs = percentile(calls, tag, percent, Call::millis);
        double least = percentile(calls, tag, percent, Call::leastMillis);
        double ours = rows.get(tag).get("p" + percent + "_ms").asDouble();
        String figures = String.format(Locale.ROOT,
            "%s, %s: p%d %.2f ms, at the client %.2f ms, or %.2f without its own stalls", name, tag,
            percent, ours, theirs, least);
        System.out.println("measured: " + figures);
        double nearest = Math.max(least, Math.min(ours, theirs));
        assertEquals(nearest, ours, Math.max(1, nearest / 10), figures);
      }
    }
  }

  /** The first cause that `why` gives is in the method, for requests with the tag. */
  public void assertBlames(String tag, String method) throws Exception {
    JsonNode why = why();
    assertEquals(tag, why.at("/causes/0/tag").asText(), why::toString);
    assertEquals(method, why.at("/causes/0/frame").asText(), why::toString);
  }

  /** The timeline of the tag's slowest request has a piece in the method. */
  public void assertPassesThrough(String tag, String method) throws Exception {
    JsonNode show = Spanprof.run("show", "--json", "--tag", tag, file).json();
    assertTrue(show.get("pieces").findValuesAsText("frame").contains(method), show::toString);
  }

  /** No request was still open when the recording ended. */
  public void assertAllEnded() throws Exception {
    JsonNode why = why();
    for (JsonNode tag : why.get("tags")) {
      assertEquals(0, tag.path("open_count").asInt(), why::toString);
    }
  }

  /** The file's bytes hold none of the texts. */
  public void assertOmits(String... texts) throws IOException {
    String bytes = Files.readString(file, ISO_8859_1);
    for (String text : texts) {
      assertFalse(bytes.contains(text), text + " is in " + file);
    }
  }

  /** By nearest rank, in milliseconds. */
  private static double percentile(
      List<Call> calls, String tag, int percent, ToDoubleFunction<Call> millis) {
    double[] sorted = calls.stream()
                          .filter(call -> call.tag().equals(tag))
                          .mapToDouble(millis)
                          .sorted()
                          .toArray();
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }
}
