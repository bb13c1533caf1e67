package spanprof.live.release;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;
import spanprof.live.readers.Profile;

/**
 * The promises to the users of earlier releases: their recordings open whole and give the same
 * answers, and their programs keep working. {@code scripts/fixtures} makes a release's folder.
 */
class FixturesTest extends LiveTest {
  private static final Path FIXTURES = Build.PROJECT.resolve("../fixtures").normalize();
  /** Wording, and estimates that a better analysis may change. The keys must stay all the same. */
  private static final Set<String> JUDGEMENTS =
      Set.of("causes", "pieces", "kinds", "threshold_ms", "notes", "note");
  /** How far the size of a planted cause may move. */
  private static final double ESTIMATE = 0.1;

  static List<String> releases() throws IOException {
    try (Stream<Path> folders = Files.list(FIXTURES)) {
      return folders.map(path -> path.getFileName().toString()).sorted().toList();
    }
  }

  static List<Arguments> questions() throws IOException {
    List<Arguments> questions = new ArrayList<>();
    for (String release : releases()) {
      for (String line : Files.readAllLines(FIXTURES.resolve(release + "/questions.tsv"))) {
        List<String> words = List.of(line.split("\t"));
        questions.add(Arguments.of(release, words.get(0), words.subList(1, words.size())));
      }
    }
    return questions;
  }

  @ParameterizedTest
  @MethodSource("releases")
  void theRecordingOpensWhole(String release) throws Exception {
    Path recording = FIXTURES.resolve(release + "/recording.jfr");
    Map<String, Integer> counts = new TreeMap<>();
    RecordingFile.readAllEvents(recording).forEach(
        event -> counts.merge(event.getEventType().getName(), 1, Integer::sum));
    try (RecordingFile file = new RecordingFile(recording)) {
      file.readEventTypes().forEach(
          type -> assertTrue(counts.containsKey(type.getName()), "no " + type.getName()));
    }
    JsonNode info = ask(release, List.of("info", "recording.jfr"));
    assertEquals(Spanprof.JSON.valueToTree(counts), info.get("events"));
    assertEquals(0, info.get("warnings").size(), info::toString);
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("questions")
  void theAnswerIsTheSame(String release, String name, List<String> command) throws Exception {
    JsonNode then =
        Spanprof.JSON.readTree(FIXTURES.resolve(release + "/answers/" + name + ".json").toFile());
    JsonNode now = ask(release, command);
    Set<String> missing = keysOf(then, "");
    missing.removeAll(keysOf(now, ""));
    assertEquals(Set.of(), missing, "keys that are gone");
    assertSameFacts(then, now, "");

    for (JsonNode tag : then.path("tags")) {
      JsonNode today = firstOfTag(now.get("tags"), tag);
      if (command.get(0).equals("why")) {
        assertSameCause(firstOfTag(then.get("causes"), tag), firstOfTag(now.get("causes"), tag),
            "total_excess_ms");
      } else if (command.get(0).equals("diff")) {
        assertSameCause(tag.at("/causes/0"), today.at("/causes/0"), "change_ms");
      }
    }
    for (Map.Entry<String, JsonNode> kind : then.path("kinds").properties()) {
      assertEquals(kind.getValue().asDouble(), now.get("kinds").get(kind.getKey()).asDouble(),
          ESTIMATE * then.get("duration_ms").asDouble(), kind.getKey());
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void theProgramRecordsWithItsJarAndWithThisOne(String release) throws Exception {
    Jdk jdk = new Jdk(25);
    Path fixture = FIXTURES.resolve(release);
    Command.outputOf(
        jdk.tool("javac"), "-cp", Build.JAR, "-d", folder, fixture.resolve("Service.java"));
    Map<String, Long> then = Profile.read(fixture.resolve("recording.jfr")).spansByTag();
    for (Path jar : List.of(fixture.resolve("spanprof.jar"), Build.JAR)) {
      ProcessBuilder service = Spanprof.inShell("\"${@:2}\" && cat part-*.jfr >recording.jfr",
          jdk.tool("java"), "-Xmx256m", agent(""), "-cp", jar + ":.", "fixture.Service");
      Spanprof.run(service.directory(folder.toFile())).assertSuccess();
      assertEquals(then, Profile.read(folder.resolve("recording.jfr")).spansByTag(), "with " + jar);
    }
  }

  private static JsonNode ask(String release, List<String> command) throws Exception {
    ProcessBuilder builder = Spanprof.command(command, "--json");
    builder.environment().put("TZ", "UTC");
    return Spanprof.run(builder.directory(FIXTURES.resolve(release).toFile())).json();
  }

  /** Each key with those above it; the elements of an array count as one. */
  private static Set<String> keysOf(JsonNode node, String path) {
    Set<String> keys = new TreeSet<>(Set.of(path));
    if (node.isArray()) {
      node.forEach(element -> keys.addAll(keysOf(element, path)));
    }
    node.properties().forEach(
        field -> keys.addAll(keysOf(field.getValue(), path + "/" + field.getKey())));
    return keys;
  }

  private static void assertSameFacts(JsonNode then, JsonNode now, String path) {
    assertEquals(then.getNodeType(), now.getNodeType(), path);
    if (then.isObject()) {
      for (Map.Entry<String, JsonNode> field : then.properties()) {
        String key = field.getKey();
        if (!JUDGEMENTS.contains(key)) {
          assertSameFacts(field.getValue(), now.path(key), path + "/" + key);
        }
      }
    } else if (then.isArray()) {
      assertEquals(then.size(), now.size(), "the length of " + path);
      for (int i = 0; i < then.size(); i++) {
        // The order of tags follows from estimates.
        JsonNode today = path.equals("/tags") ? firstOfTag(now, then.get(i)) : now.get(i);
        assertSameFacts(then.get(i), today, path + "/" + i);
      }
    } else if (then.isNumber()) {
      assertEquals(then.asDouble(), now.asDouble(), 1e-9, path);
    } else {
      assertEquals(then, now, path);
    }
  }

  private static void assertSameCause(JsonNode then, JsonNode now, String size) {
    for (String key : List.of("kind", "frame", "holder_thread")) {
      if (then.has(key)) {
        assertEquals(then.get(key), now.path(key), () -> key + " of " + now);
      }
    }
    double expected = then.get(size).asDouble();
    assertEquals(expected, now.get(size).asDouble(), ESTIMATE * expected, now::toString);
  }

  private static JsonNode firstOfTag(JsonNode list, JsonNode other) {
    JsonNode found = null;
    for (JsonNode element : list) {
      if (found == null && element.get("tag").equals(other.get("tag"))) {
        found = element;
      }
    }
    assertNotNull(found, () -> "nothing for " + other.get("tag") + " in " + list);
    return found;
  }
}
