package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile;

/** A JVM whose fields are not where it says gets true stacks all the same. */
class LayoutCheckTest extends LiveTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({"ConstMethod::_name_index,frames", "JavaThread::_anchor,frames",
      "nmethod::_scopes_data_offset,compiled code", "PcDesc::_scope_decode_offset,compiled code"})
  void
  aWrongLayoutIsNotUsed(String field, String part) throws Exception {
    Jvm jvm = start(Jdk.newest(), "-agentpath:" + Build.MISLEADING_AGENT + "=" + field);
    jvm.call("Database.query");
    jvm.command(startWith("interval=1ms"));
    jvm.messages().assertOne("warning", part + " ", "not laid out");
    jvm.call("Threads.burn", "worker", 200);
    jvm.exit();
    assertTrue(Profile.read(jvm.recording())
                   .samplesOn("worker")
                   .stream()
                   .filter(sample -> sample.hasFrame("java.lang.Thread.run"))
                   .count()
        > 100);
  }
}
