package spanprof.live.reading;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import spanprof.live.harness.Build;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Spanprof;

/** Builds and records the programs in tests/programs, whose packages and packaging matter. */
record Programs(Path folder) {
  private static final Path SOURCES = Build.PROJECT.resolve("../programs").normalize();

  static Path jarOf(String className) throws Exception {
    return Path.of(
        Class.forName(className).getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  static String classPath(Path... entries) {
    return Stream.concat(Stream.of(entries), Stream.of(Build.JAR))
        .map(Path::toString)
        .collect(Collectors.joining(":"));
  }

  /** Gives the folder of its classes. */
  Path compile(String program, Path... needed) throws IOException {
    Path classes = folder.resolve(program);
    List<Object> line = new ArrayList<>(List.of("--release", 8, "-Xlint:all,-options,-path",
        "-Werror", "-cp", classPath(needed), "-d", classes));
    try (Stream<Path> files = Files.walk(SOURCES.resolve(program))) {
      files.filter(Files::isRegularFile).forEach(line::add);
    }
    runTool("javac", line);
    return classes;
  }

  /** Copies `base` if there is one, and adds the folders' classes. */
  Path jar(String name, Path base, String mainClass, Path... folders) throws IOException {
    Path jar = folder.resolve(name);
    Files.createDirectories(jar.getParent());
    if (base != null) {
      Files.copy(base, jar);
    }
    List<Object> line = new ArrayList<>(List.of(base == null ? "-c" : "-u", "-f", jar));
    if (mainClass != null) {
      line.addAll(List.of("-e", mainClass));
    }
    for (Path classes : folders) {
      line.addAll(List.of("-C", classes, "."));
    }
    runTool("jar", line);
    return jar;
  }

  /** Runs a JVM under `spanprof run`, which must succeed. */
  Path record(String name, Jdk jdk, Object... arguments) throws Exception {
    Path recording = folder.resolve(name + ".jfr");
    Spanprof.Result result =
        Spanprof.run("run", "-o", recording, "--", jdk.tool("java"), "-Xmx256m", List.of(arguments))
            .assertSuccess();
    Files.writeString(folder.resolve(name + ".out"), result.stdout());
    return recording;
  }

  String outputOf(String name) throws IOException {
    return Files.readString(folder.resolve(name + ".out"));
  }

  private static void runTool(String tool, List<Object> line) {
    String[] words = line.stream().map(Object::toString).toArray(String[] ::new);
    assertEquals(0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words));
  }
}
