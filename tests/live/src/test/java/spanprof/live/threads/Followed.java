package spanprof.live.threads;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static spanprof.workloads.HandOffs.REQUESTS;
import static spanprof.workloads.HandOffs.SLOW_REQUESTS;
import static spanprof.workloads.HandOffs.STALL_MILLIS;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;

/** What `spanprof why` and the JDK's reader make of a recording of HandOffs. */
public record Followed(JsonNode why, Profile profile) {
  /** At 10 ms, a slow machine cannot afford every sample, and six slow requests are too few. */
  public static final String CAPTURE = "wall=20ms,lock=10ms,auto";

  public static Followed finish(Jvm jvm) throws Exception {
    Profile profile = jvm.finish();
    return new Followed(Spanprof.run("why", "--json", jvm.recording()).json(), profile);
  }

  /** For tags with commas between. */
  public void assertBlamesTheStall(String tags) {
    assertAll(Stream.of(tags.split(",")).map(tag -> () -> {
      assertEquals(REQUESTS, summary(tag).get("count").asInt(), summary(tag)::toString);
      JsonNode cause = firstCause(tag);
      assertEquals("spanprof.workloads.HandOffs.stall", cause.get("frame").asText(), tag + cause);
      assertTrue(cause.get("total_excess_ms").asDouble() > 0.7 * SLOW_REQUESTS * STALL_MILLIS,
          cause::toString);
    }));
  }

  /** Other tools see each request's work as a span with its tag, on the thread that did it. */
  void assertHasSpansOfWorkers(String tags) {
    assertAll(Stream.of(tags.split(",")).map(tag -> () -> {
      List<Profile.Span> spans = profile.spans(tag);
      Profile.Span first = spans.stream().min(Comparator.comparing(Profile.Span::start)).get();
      List<Profile.Span> ofWorkers =
          spans.stream().filter(span -> span.thread().getId() != first.thread().getId()).toList();
      assertEquals(REQUESTS, spans.size() - ofWorkers.size(), tag);
      assertTrue(ofWorkers.size() >= REQUESTS, tag + " has " + ofWorkers.size());
      assertTrue(ofWorkers.stream().filter(Followed::isLong).count() >= SLOW_REQUESTS, tag);
    }));
  }

  /** For {@code tag=milliseconds}, with commas between. */
  void assertBlamesTheQueue(String waits) {
    assertAll(Stream.of(waits.split(",")).map(wait -> () -> {
      String tag = wait.split("=")[0];
      double waited = Double.parseDouble(wait.split("=")[1]);
      assertEquals(REQUESTS, summary(tag).get("count").asInt(), summary(tag)::toString);
      JsonNode cause = firstCause(tag);
      assertEquals("queue", cause.get("kind").asText(), cause::toString);
      assertEquals(waited, cause.get("total_excess_ms").asDouble(), 0.2 * waited, cause::toString);
      assertQueueIsInNoWorkersSpan(tag);
    }));
  }

  private void assertQueueIsInNoWorkersSpan(String tag) {
    List<Profile.Span> spans = profile.spans(tag);
    assertTrue(spans.size() >= 2 * REQUESTS, tag + " has " + spans.size());
    long longOnes = spans.stream().filter(Followed::isLong).count();
    assertTrue(longOnes < 2 * SLOW_REQUESTS, tag + " has long spans: " + longOnes);
  }

  JsonNode summary(String tag) {
    return of("tags", tag).findFirst().orElseGet(() -> fail("no tag " + tag + " in " + why));
  }

  Stream<JsonNode> causes(String tag) {
    return of("causes", tag);
  }

  JsonNode firstCause(String tag) {
    return causes(tag).findFirst().orElseGet(() -> fail("no cause in " + summary(tag)));
  }

  private Stream<JsonNode> of(String list, String tag) {
    return StreamSupport.stream(why.get(list).spliterator(), false)
        .filter(entry -> entry.get("tag").asText().equals(tag));
  }

  private static boolean isLong(Profile.Span span) {
    return span.duration().toMillis() > STALL_MILLIS * 2 / 3;
  }
}
