package spanprof.live.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** async-profiler, as Maven has fetched it. */
public final class Peer {
  public static final Path JAR = Build.PROJECT.resolve("target/peer/async-profiler.jar");

  private Peer() {}

  /** Unpacks its agent into the folder. */
  public static Path libraryIn(Path folder) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(JAR)) {
      return Files.copy(
          zip.getPath("linux-x64/libasyncProfiler.so"), folder.resolve("libasyncProfiler.so"));
    }
  }
}
