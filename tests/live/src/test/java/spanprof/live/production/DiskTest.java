package spanprof.live.production;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Build;
import spanprof.live.harness.Command;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Reader;

/** The disk fails in each way: one warning, a readable file, exact counts, and a recovery. */
@Tag("slow")
class DiskTest extends ProductionTest {
  private static final String FILE = "disk/app.jfr";
  private static final int BURST = 50_000;

  /** How many spans the JVM has ended that must be in the file, or counted there. */
  private long ended;

  @Test
  void fullDisk() throws Exception {
    assumeTrue(Command.run("unshare", "-m", "true").status() == 0, "mounting needs root");
    Jvm jvm = record(List.of("unshare", "-m"), "mount -t tmpfs -o size=4m tmpfs disk", "");
    awaitRecording(jvm, "before");
    Path ballast = inside(jvm, "disk/ballast");
    assertThrows(IOException.class, () -> Files.write(ballast, new byte[5 << 20]));
    overflow(jvm);
    Files.delete(ballast);
    assertRecovers(jvm, "No space left");
  }

  @Test
  void theRecordingLeavesRoomForTheApplication() throws Exception {
    assumeTrue(Command.run("unshare", "-m", "true").status() == 0, "mounting needs root");
    Jvm jvm = record(List.of("unshare", "-m"), "mount -t tmpfs -o size=4m tmpfs disk", "");
    await("a full disk", () -> {
      end(jvm, "during", 2 * BURST);
      return !jvm.messages().problems().isEmpty();
    });
    jvm.messages().assertOne("warning", "No space left");
    Files.write(inside(jvm, "disk/log"), new byte[32 << 10]);
  }

  @Test
  void fileSizeLimit() throws Exception {
    Jvm jvm = record(List.of(), "true", "");
    awaitRecording(jvm, "before");
    limitFileSize(jvm, "100001");
    overflow(jvm);
    limitFileSize(jvm, "unlimited");
    assertRecovers(jvm, "File too large");
  }

  @Test
  void fileThatStaysFullStillHoldsTheCounts() throws Exception {
    Jvm jvm = profile(FULL_CAPTURE);
    limitFileSize(jvm, "100001");
    overflow(jvm);
    end(jvm, "during", BURST);
    jvm.exit();
    jvm.messages().assertOne("warning", "File too large");
    assertKeptOrCounted(ended, Reader.loadInAllAndJfrTool(jvm.recording()));
  }

  @Test
  void jvmStartsWithNoRoomAtAll() throws Exception {
    Jvm jvm = record(List.of(), "ulimit -S -f 1", "");
    awaitWarning(jvm);
    limitFileSize(jvm, "unlimited");
    assertRecovers(jvm, "File too large");
  }

  @Test
  void deletedFolder() throws Exception {
    Jvm jvm = record(List.of(), "true", "");
    Files.delete(jvm.file(FILE));
    Files.delete(jvm.file("disk"));
    awaitWarning(jvm);
    end(jvm, "during", BURST);
    jvm.refusedCommand("dump").assertOne("error", "No such file");
    Files.createDirectory(jvm.file("disk"));
    assertEquals(BURST, assertRecovers(jvm, "was deleted").losses().get("spans_write_failed"));
  }

  /** As `> app.jfr` and logrotate's copytruncate do. A write in flight restores the length. */
  @ParameterizedTest(name = "to {0} zeros")
  @ValueSource(ints = {0, 1 << 20})
  void emptiedFile(int length) throws Exception {
    Jvm jvm = record(List.of(), "true", "");
    Object emptied = Files.getAttribute(jvm.file(FILE), "unix:ino");
    // Held open, so that the next file cannot get its number.
    try (RandomAccessFile file = new RandomAccessFile(jvm.file(FILE).toFile(), "rw")) {
      file.setLength(0);
      file.setLength(length);
      await("a new file", () -> !Files.getAttribute(jvm.file(FILE), "unix:ino").equals(emptied));
    }
    assertRecovers(jvm, "was cut short");
  }

  @Test
  void stalledDisk() throws Exception {
    Jvm jvm = record(List.of(), preloadStall(), ",memlimit=1m");
    awaitRecording(jvm, "before");
    Files.createFile(jvm.file("stalled"));
    awaitWarning(jvm);
    // The writer stays stuck throughout, so anything that waited for it would hang here.
    end(jvm, "during", BURST);
    jvm.call("Growth.shortThreads", 100);
    ended += 100;
    jvm.call("Cpu.burn", 50);
    jvm.refusedCommand("dump").assertOne("error", "stalled");
    assertFalse(Reader.loadInAll(jvm.snapshot()).spans("before").isEmpty());
    Files.delete(jvm.file("stalled"));
    assertTrue(assertRecovers(jvm, "stalled").losses().get("spans_buffer_full") > 0);
  }

  @Test
  void stalledDiskWithTheLogOnItDoesNotHangTheExit() throws Exception {
    Jvm jvm = record(List.of(), preloadStall(), ",log=disk/log.txt");
    awaitRecording(jvm, "before");
    Files.createFile(jvm.file("stalled"));
    long begun = System.nanoTime();
    jvm.exit();
    report("exit behind a stalled disk and log: %.1f s", (System.nanoTime() - begun) / 1e9);
    assertFalse(Reader.loadInAll(jvm.file(FILE)).spans("before").isEmpty());
  }

  @Test
  void jvmStartsOnAStalledDisk() throws Exception {
    Jvm jvm = record(List.of(), "touch stalled && " + preloadStall(), "");
    Files.delete(jvm.file("stalled"));
    await("the recording to begin", () -> jvm.callLong("Spans.start") != 0);
    assertRecovers(jvm, "stalled");
  }

  /** Records to {@link #FILE}, to which the JVM's usual recording is a link. */
  private Jvm record(List<String> launcher, String setUp, String options) throws Exception {
    List<String> line = new ArrayList<>(launcher);
    line.addAll(List.of("sh", "-c", "mkdir disk && " + setUp + " && exec \"$@\"", "sh"));
    Jvm jvm = startUnder(line, Jdk.newest(), "-XX:-UsePerfData",
        agent("start,quiet,file=" + FILE + "," + FULL_CAPTURE + options));
    Files.createSymbolicLink(jvm.recording(), inside(jvm, FILE));
    return jvm;
  }

  /** Reaches a file through the JVM's own mounts. */
  private static Path inside(Jvm jvm, String name) {
    return Path.of("/proc/" + jvm.pid(), "cwd", name);
  }

  private String preloadStall() throws Exception {
    Path library = folder.resolve("stall.so");
    Command.outputOf(
        "cc", "-shared", "-fPIC", "-o", library, Build.PROJECT.resolve("src/test/c/stall.c"));
    return "export LD_PRELOAD='" + library + "'";
  }

  private static void limitFileSize(Jvm jvm, String bytes) throws Exception {
    Command.outputOf("prlimit", "--pid", jvm.pid(), "--fsize=" + bytes + ":");
  }

  private void end(Jvm jvm, String tag, int spans) throws Exception {
    jvm.call("Spans.repeat", tag, spans);
    ended += spans;
  }

  private void awaitRecording(Jvm jvm, String tag) throws Exception {
    await("spans to reach the file", () -> {
      end(jvm, tag, 1);
      return Files.exists(jvm.recording()) && !Profile.read(jvm.snapshot()).spans(tag).isEmpty();
    });
  }

  private static void awaitWarning(Jvm jvm) throws Exception {
    await("a warning", () -> !jvm.messages().problems().isEmpty());
  }

  /** Writes more than fits. The file then admits to the gap, while it is still full. */
  private void overflow(Jvm jvm) throws Exception {
    end(jvm, "during", BURST);
    await("the file to count a loss", () -> !Reader.loadInAll(jvm.snapshot()).losses().isEmpty());
  }

  private Profile assertRecovers(Jvm jvm, String cause) throws Exception {
    awaitRecording(jvm, "probe");
    end(jvm, "after", 1000);
    jvm.call("Spans.burn", "work", 50);
    ended++;
    jvm.command("stop");
    Profile profile = Reader.loadInAll(jvm.snapshot());
    jvm.exit();
    jvm.messages().assertOne("warning", "app.jfr", cause);
    assertEquals(1000, profile.spans("after").size());
    assertTrue(profile.samplesIn(span -> span.tag().equals("work"))
            .stream()
            .anyMatch(sample -> sample.hasFrame("spanprof.workloads.Spans.burn")));
    assertKeptOrCounted(ended, profile);
    return profile;
  }
}
