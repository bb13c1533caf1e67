package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.Scale;
import spanprof.live.readers.Chunks;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Reader;

/** After kill -9 the file opens with no repair, and only the last moments are missing. */
@Tag("slow")
class KillTest extends LiveTest {
  /** The promised second, and room for the writer to be kept waiting on a busy machine. */
  private static final Duration MAY_BE_MISSING = Duration.ofMillis(1500);

  /** One moment in each slice of the first three seconds, so before and after several flushes. */
  static IntStream moments() {
    Random random = new Random(9);
    return IntStream.range(0, 8).map(slice -> slice * 375 + random.nextInt(375));
  }

  static IntStream seeds() {
    return IntStream.range(0, Scale.pick(2, 200));
  }

  /** Chunks rotate many times a second. Odd seeds aim at the moment when the file rotates. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void killDuringRotationLeavesOnlyValidFilesAndNoGap(int seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Jvm jvm = start(
        Jdk.newest(), agent("start,wall=10ms,lock=1ms,chunksize=64k,loop=1s,file=loop-%n.jfr"));
    jvm.call("Sequence.extendForever");
    jvm.call("Growth.floodForever");
    if (seed % 2 == 0) {
      Thread.sleep(random.nextInt(1500));
    } else {
      try (WatchService watcher = folder.getFileSystem().newWatchService()) {
        jvm.file(".").register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
        assertNotNull(watcher.poll(1, TimeUnit.MINUTES), "no next file");
        LockSupport.parkNanos(random.nextInt(300_000));
        jvm.kill();
      }
    }
    jvm.kill();

    assertFalse(jvm.recordings().isEmpty());
    List<Profile.Span> spans = new ArrayList<>();
    for (String name : jvm.recordings()) {
      spans.addAll(Profile.read(jvm.file(name)).spans());
      // Only has to load: of many overlapping spans, JMC 9 may list some twice and omit others.
      JfrLoaderToolkit.loadEvents(jvm.file(name).toFile());
    }
    spans.removeIf(span -> !span.thread().getJavaName().equals("sequence"));
    Sequences.assertUnbroken(spans);
  }

  @ParameterizedTest(name = "after {0} ms")
  @MethodSource("moments")
  void killedRecordingOpensAndLacksOnlyItsEnd(int millis) throws Exception {
    Jvm jvm = profile("interval=4ms,chunksize=64k");
    jvm.call("Sequence.extendForever");

    NavigableMap<Long, Long> countByTime = new TreeMap<>();
    long deadline = System.nanoTime() + Duration.ofMillis(millis).toNanos();
    do {
      long count = jvm.callLong("Sequence.count");
      countByTime.put(System.nanoTime(), count);
      Thread.sleep(10);
    } while (System.nanoTime() < deadline);
    long killed = System.nanoTime();
    jvm.kill();

    Profile profile = Reader.loadInAllAndJfrTool(jvm.recording());
    long found = Sequences.assertUnbroken(profile.spans());
    long firstMissing = countByTime.entrySet()
                            .stream()
                            .filter(progress -> progress.getValue() > found)
                            .mapToLong(Map.Entry::getKey)
                            .findFirst()
                            .orElse(killed);
    Duration missing = Duration.ofNanos(killed - firstMissing);
    report("killed after %d ms: %d chunks, the last %d ms missing", millis,
        Chunks.split(jvm.recording()).size(), missing.toMillis());
    assertTrue(missing.compareTo(MAY_BE_MISSING) <= 0, missing + " is missing");
    if (millis > MAY_BE_MISSING.toMillis() + 500) {
      assertFalse(profile.samplesOn("sequence").isEmpty());
    }
  }
}
