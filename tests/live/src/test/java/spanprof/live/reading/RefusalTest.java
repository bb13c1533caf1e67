package spanprof.live.reading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static spanprof.live.reading.Bytes.gzip;
import static spanprof.live.reading.Bytes.join;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import spanprof.live.harness.Command;
import spanprof.live.harness.Spanprof;
import spanprof.live.reading.PackingTest.Packing;

/** What is no recording, or claims absurd sizes, is refused with little memory and CPU time. */
class RefusalTest extends ReadingTest {
  /** 512 MB of address space, 5 s of CPU time, and temporary files of 512 MB. */
  private static final String LIMITED = "ulimit -v 524288 -t 5 -f 524288 && exec \"$@\"";
  private static final int HEADER_SIZE = RawEvent.FIRST_OFFSET;
  private static final long HUGE = Integer.MAX_VALUE;

  @Test
  void realRecordingIsReadWithinTheLimits() throws Exception {
    Path file = write("real.gz", gzip(bytesOf(Fresh.OURS)));
    assertEquals(json("info", file), infoWithinLimits(file).json());
  }

  @Test
  void otherFilesAreRefusedByName() throws Exception {
    byte[] text = Bytes.of("main;work 12\n".repeat(20));
    assertRefused(text, "not a JFR");
    assertRefused(gzip(text), "not a JFR");
    assertRefused(Bytes.zip(ZipEntry.DEFLATED, text), "no JFR");
    assertRefused(new byte[0], "empty");
    assertRefused(Bytes.of("FLR\0\0\2"), "cut");
    infoWithinLimits(folder.resolve("missing.jfr")).assertError("missing.jfr");
    infoWithinLimits(folder).assertError(folder.toString());
  }

  @Test
  void otherFormatsAreRefusedByNumber() throws Exception {
    ByteBuffer file = ByteBuffer.wrap(chunksOf(Fresh.OURS).get(0));
    assertRefused(file.putShort(4, (short) 0).putShort(6, (short) 9).array(), "format 0.9");
    assertRefused(file.putShort(4, (short) 3).putShort(6, (short) 0).array(), "format 3.0");
  }

  @Test
  void absurdCountsInMetadata() throws Exception {
    assertRefused(chunkWithMetadata(varints(HUGE)), "metadata");
    // One string, in UTF-8 and then in UTF-16.
    assertRefused(chunkWithMetadata(varints(1, 3, HUGE)), "metadata");
    assertRefused(chunkWithMetadata(varints(1, 4, HUGE)), "metadata");
    // One empty string, then an element's attributes, and its children.
    assertRefused(chunkWithMetadata(varints(1, 1, 0, HUGE)), "metadata");
    assertRefused(chunkWithMetadata(varints(1, 1, 0, 0, HUGE)), "metadata");
  }

  @Test
  void absurdNestingInMetadata() throws Exception {
    byte[] parents = join(Collections.nCopies(1_000_000, varints(0, 0, 1)));
    assertRefused(chunkWithMetadata(join(varints(1, 1), parents, varints(0, 0, 0))), "metadata");
  }

  @Test
  void absurdChunkSizeIsTakenForACut() throws Exception {
    byte[] chunk = chunksOf(Fresh.OURS).get(0);
    var expected = eventCountsByJdk(write("sound.jfr", chunk));
    for (long size : new long[] {1L << 40, Long.MAX_VALUE, -1, 0}) {
      Spanprof.Result result =
          infoWithinLimits(write("absurd.jfr", ByteBuffer.wrap(chunk).putLong(8, size).array()));
      assertEquals(expected, eventCounts(result.json()));
      result.messages().assertOne("warning", "offset");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZIP_DEFLATED"})
  void absurdRatioInOneStream(Packing packing) throws Exception {
    assertRefused(packing.pack(Arrays.copyOf(bytesOf(Fresh.OURS), 64 << 20)), "expands");
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "LZ4"})
  void absurdRatioOverManyStreams(Packing packing) throws Exception {
    // 1 GB in all.
    byte[] zeros = join(Collections.nCopies(256, packing.pack(new byte[4 << 20])));
    byte[] streams = join(packing.pack(bytesOf(Fresh.OURS)), zeros);
    assertRefused(streams, "expands");
    assertRefused(Bytes.zip(ZipEntry.DEFLATED, streams), "expands");
  }

  @ParameterizedTest
  @ValueSource(strings = {"xz -1 <big", "zstd <big", "tar -c --sparse --format=pax big"})
  void absurdRatioByTools(String script) throws Exception {
    write("big", bytesOf(Fresh.OURS));
    // libarchive may leave out a hole that ends a file.
    Command.outputOf("bash", "-ec",
        "cd \"$0\"; truncate -s +100M big; echo >>big; " + script + " >packed", folder);
    assertRefused(Files.readAllBytes(folder.resolve("packed")), "expands");
  }

  @Test
  void absurdlyNestedArchives() throws Exception {
    byte[] packed = bytesOf(Fresh.OURS);
    for (int i = 0; i < 20; i++) {
      packed = gzip(packed);
    }
    assertRefused(packed, "packed too many times");
  }

  private void assertRefused(byte[] content, String reason) throws Exception {
    Spanprof.Result result = infoWithinLimits(write("input.jfr", content));
    assertEquals(1, result.status(), result::toString);
    result.assertError("input.jfr", reason);
    assertEquals("", result.stdout());
  }

  private static Spanprof.Result infoWithinLimits(Path file) throws Exception {
    return Spanprof.run(Spanprof.inShell(LIMITED, "info", "--json", file));
  }

  /** A chunk of one metadata event, whose string table and elements are given. */
  private static byte[] chunkWithMetadata(byte[] content) {
    // The type, start, duration and id.
    byte[] body = join(varints(0, 0, 0, 1), content);
    int eventSize = 4 + body.length;
    ByteBuffer chunk = ByteBuffer.allocate(HEADER_SIZE + eventSize);
    chunk.put(Bytes.of("FLR\0\0\2\0\0")).putLong(chunk.capacity()).putLong(0).putLong(HEADER_SIZE);
    chunk.putLong(1).putLong(1).putLong(1).putLong(1_000_000_000).putInt(1);
    for (int shift = 0; shift < 28; shift += 7) {
      chunk.put((byte) (eventSize >> shift & 0x7f | (shift < 21 ? 0x80 : 0)));
    }
    return chunk.put(body).array();
  }

  private static byte[] varints(long... values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (long value : values) {
      for (; value > 0x7f; value >>= 7) {
        bytes.write((int) value | 0x80);
      }
      bytes.write((int) value);
    }
    return bytes.toByteArray();
  }
}
