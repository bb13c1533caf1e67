package spanprof.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What `spanprof why` says of a recording with one tag. */
public record Answer(JsonNode json) {
  public static Answer of(Path recording) throws IOException, InterruptedException {
    Path file = recording.resolveSibling("why.json");
    Command.output(List.of("sh", "-c", "\"$0\" why --json \"$1\" >\"$2\"",
        Jdks.project().resolve("build/bin/spanprof").toString(), recording.toString(),
        file.toString()));
    return new Answer(new ObjectMapper().readTree(file.toFile()));
  }

  /** The share of a usual request's time that is of this kind, from 0 to 1. */
  public double usualShare(String kind) {
    double share = 0;
    for (JsonNode part : json.at("/tags/0/usual")) {
      share += part.get("kind").asText().equals(kind) ? part.get("share").asDouble() : 0;
    }
    return share;
  }
}
