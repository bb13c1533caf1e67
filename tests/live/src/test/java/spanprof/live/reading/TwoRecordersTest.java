package spanprof.live.reading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Spanprof;

/** The JDK's recorder traces a method while the agent samples the same JVM. */
class TwoRecordersTest extends LiveTest {
  /** With no settings, the JDK's file does not say which JVM it is of. */
  @ParameterizedTest
  @ValueSource(strings = {"default", "none"})
  void tracedMethodsGetTheAgentsSamples(String settings) throws Exception {
    Programs programs = new Programs(folder);
    Path sorter = programs.compile("sorter");
    Path traces = folder.resolve("jdk.jfr");
    Path samples = programs.record("agent", new Jdk(25),
        "-XX:StartFlightRecording:settings=" + settings + ",+jdk.MethodTrace#enabled=true,"
            + "+jdk.MethodTrace#filter=org.apache.clinic.Visits::sortByOwner,filename=" + traces,
        "-cp", Programs.classPath(programs.compile("clinic", sorter), sorter), "Clinic");

    JsonNode traced = Spanprof.run("spans", "--json", "--tag", "*.sortByOwner", samples, traces)
                          .json()
                          .at("/tags/0");
    assertEquals(10, traced.get("count").asInt());
    int inMethod = Spanprof.run("tree", "--json", "--include", "sortByOwner", samples)
                       .json()
                       .get("count")
                       .asInt();
    assertTrue(inMethod >= 30, inMethod + " samples in 600 ms of CPU time");
    // A sample in the recorder's own code is in the method, but not in its trace.
    assertEquals(inMethod, traced.get("samples").asInt(), inMethod * 0.2);
    assertTrue(traced.has("time_ms"), traced::toString);
    assertEquals(1, Spanprof.run("info", "--json", samples, traces).json().get("jvms").size());
  }
}
