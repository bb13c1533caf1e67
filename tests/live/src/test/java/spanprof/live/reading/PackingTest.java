package spanprof.live.reading;

import static java.util.zip.ZipEntry.DEFLATED;
import static java.util.zip.ZipEntry.STORED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static spanprof.live.reading.Bytes.gzip;
import static spanprof.live.reading.Bytes.join;
import static spanprof.live.reading.Bytes.lz4;
import static spanprof.live.reading.Bytes.zip;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Command;
import spanprof.live.harness.Spanprof;

/** However a recording was saved, it gives what the plain file gives. */
class PackingTest extends ReadingTest {
  private static final byte[] NOTES = Bytes.of("FLR is how a recording begins\n");

  enum Packing {
    GZIP,
    GZIP_MEMBERS,
    LZ4,
    LZ4_FRAMES,
    ZIP_STORED,
    ZIP_DEFLATED,
    ZIP_STORED_AMONG_OTHERS,
    ZIP_DEFLATED_AMONG_OTHERS,
    ZIP_WITH_A_PACKED_LOG,
    GZIP_IN_ZIP,
    TWICE,
    PLAIN_THEN_GZIP;

    byte[] pack(byte[] plain) throws Exception {
      // Parallel compressors end their members anywhere, also inside a chunk.
      byte[] head = Arrays.copyOf(plain, 1000);
      byte[] tail = Arrays.copyOfRange(plain, head.length, plain.length);
      return switch (this) {
        case GZIP -> gzip(plain);
        case GZIP_MEMBERS -> join(gzip(head), gzip(new byte[0]), gzip(tail));
        case LZ4 -> lz4(plain);
        case LZ4_FRAMES -> join(lz4(head), lz4(tail));
        case ZIP_STORED -> zip(STORED, plain);
        case ZIP_DEFLATED -> zip(DEFLATED, plain);
        case ZIP_STORED_AMONG_OTHERS -> zip(STORED, new byte[0], NOTES, plain, NOTES);
        case ZIP_DEFLATED_AMONG_OTHERS -> zip(DEFLATED, new byte[0], NOTES, plain, NOTES);
        case ZIP_WITH_A_PACKED_LOG -> zip(DEFLATED, plain, gzip(NOTES));
        case GZIP_IN_ZIP -> zip(DEFLATED, gzip(plain));
        case TWICE -> join(plain, plain);
        case PLAIN_THEN_GZIP -> join(plain, gzip(plain));
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void contentTellsThePacking(Packing packing) throws Exception {
    assertSameAsPlain(write("packed.jfr", packing.pack(bytesOf(Fresh.OURS))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.jfr.gz", "a.zip", "a.LZ4", "no extension", "a.json"})
  void nameDoesNotMatter(String name) throws Exception {
    assertSameAsPlain(write(name, bytesOf(Fresh.OURS)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"$@\" - <input", "cat input | \"$@\" -", "gzip <input | \"$@\" -",
                   "\"$@\" <(cat input)"})
  void
  standardInputAndPipes(String script) throws Exception {
    write("input", bytesOf(Fresh.OURS));
    for (String command : List.of("info", "spans", "tree")) {
      ProcessBuilder piped = Spanprof.inShell(script, command, "--json").directory(folder.toFile());
      assertEquals(json(command, Fresh.OURS.file()), Spanprof.run(piped).json(), command);
    }
  }

  /** Packed by the real tools. The folder has the chunks, among files that are no recordings. */
  @ParameterizedTest
  @ValueSource(strings = {"xz <whole.jfr", "zstd <whole.jfr", "zstd --long=31 <whole.jfr",
                   "pzstd <whole.jfr", "head -c 1000 whole.jfr | xz; tail -c +1001 whole.jfr | xz",
                   "head -c 1000 whole.jfr | zstd; tail -c +1001 whole.jfr | zstd", "tar -c parts",
                   "tar -cz parts", "tar -cJ --format=pax parts", "tar -c --zstd parts",
                   "tar -c parts/notes.txt; tar -c parts"})
  void
  packedByTools(String script) throws Exception {
    spreadOverFolder();
    Command.outputOf("bash", "-ec", "cd \"$0\"; (" + script + ") >packed", folder);
    assertSameAsPlain(folder.resolve("packed"));
  }

  @Test
  void aFolderStandsForTheRecordingsInIt() throws Exception {
    Path parts = spreadOverFolder();
    write("parts/.hidden.jfr", bytesOf(Fresh.ASYNC_PROFILER));
    Files.createSymbolicLink(parts.resolve("loop"), parts);
    assertSameAsPlain(parts);

    write("parts/empty.JFR", new byte[0]);
    Spanprof.run("info", parts).assertSuccess().messages().assertOne("warning", "empty.JFR");
    Spanprof.run("report", parts, "-o", parts.resolve("0")).assertError("is a recording");
    assertEquals(eventCountsByJdk(Fresh.OURS.file()), eventCounts(json("info", parts)));
  }

  @Test
  void moreFilesThanMayBeOpenAtFirst() throws Exception {
    Path parts = spreadOverFolder();
    for (int i = 0; i < 100; i++) {
      Files.createLink(parts.resolve("copy" + i), parts.resolve("0"));
    }
    ProcessBuilder limited =
        Spanprof.inShell("ulimit -Sn 32 && exec \"$@\"", "info", "--json", parts);
    assertEquals(json("info", Fresh.OURS.file()), Spanprof.run(limited).json());
  }

  @ParameterizedTest
  @ValueSource(strings = {"xz <whole.jfr", "zstd <whole.jfr", "tar -c whole.jfr"})
  void aCutIsNamed(String script) throws Exception {
    chunksOf(Fresh.OURS);
    // From the shorter, not a byte can be unpacked.
    for (String size :
        List.of("$(($(wc -c <packed) / 2))", script.startsWith("tar") ? "512" : "20")) {
      Command.outputOf("bash", "-ec",
          "cd \"$0\"; " + script + " >packed; truncate -s " + size + " packed", folder);
      String messages = Spanprof.run("info", folder.resolve("packed")).stderr();
      assertTrue(messages.contains("packed: the compressed data is cut or damaged"), messages);
    }
  }

  private Path spreadOverFolder() throws Exception {
    Path parts = Files.createDirectories(folder.resolve("parts/older")).getParent();
    List<byte[]> chunks = chunksOf(Fresh.OURS);
    for (int i = 0; i < chunks.size(); i++) {
      write(i % 2 == 0 ? "parts/" + i : "parts/older/" + i,
          i % 2 == 0 ? chunks.get(i) : gzip(chunks.get(i)));
    }
    write("parts/notes.txt", NOTES);
    write("parts/app.log.gz", gzip(NOTES));
    write("parts/app.jar", zip(DEFLATED, NOTES));
    return parts;
  }

  @Test
  void chunksMayComeApartInAnyOrderAndTwice() throws Exception {
    List<byte[]> chunks = chunksOf(Fresh.OURS);
    assertTrue(chunks.size() > 1, "the recording has several chunks");
    chunks.add(chunks.get(0));
    Collections.reverse(chunks);
    assertSameAsPlain(write("reversed.jfr", join(chunks)));
    assertSameAsPlain(write("chunks.zip", zip(DEFLATED, chunks.toArray(byte[][] ::new))));
    List<Path> files = new ArrayList<>();
    for (byte[] chunk : chunks) {
      files.add(write("part" + files.size(), chunk));
    }
    assertSameAsPlain(files);
  }

  @Test
  void earlierCopyAddsNothing() throws Exception {
    assertSameAsPlain(List.of(Fresh.OURS.growing(), Fresh.OURS.file()));
  }

  @Test
  void recordingsOfDifferentWritersAddUp() throws Exception {
    Path first = Fresh.OURS.file();
    Path second = Fresh.ASYNC_PROFILER.file();
    Path both = write("both.jfr", join(bytesOf(Fresh.OURS), bytesOf(Fresh.ASYNC_PROFILER)));
    Map<String, Long> counts = eventCountsByJdk(first);
    eventCountsByJdk(second).forEach((type, count) -> counts.merge(type, count, Long::sum));
    assertEquals(counts, eventCounts(json("info", both)));
    assertEquals(outputs(List.of(second, first)), outputs(both));
    assertSelects(foldedTotal(first, "--tag", "query") + foldedTotal(second, "--tag", "query"),
        both, "--tag", "query");
  }

  private static void assertSameAsPlain(Object input) throws Exception {
    assertEquals(outputs(Fresh.OURS.file()), outputs(input));
  }

  /** The JSON includes any warnings. */
  private static List<Object> outputs(Object input) throws Exception {
    return List.of(json("info", input), json("spans", input), folded(input, "--tag", "GET *"));
  }
}
