package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Build;
import spanprof.live.harness.Command;

/** The agent can be copied into any container that has glibc, and clashes with nothing there. */
class LibraryTest {
  @Test
  void needsOnlyLibcsOwnLibraries() throws Exception {
    List<String> needed = Pattern.compile("\\(NEEDED\\).*\\[(.*)]")
                              .matcher(Command.outputOf("readelf", "--dynamic", Build.AGENT))
                              .results()
                              .map(match -> match.group(1))
                              .toList();
    assertTrue(needed.contains("libc.so.6"), needed.toString());
    for (String library : needed) {
      assertTrue(library.matches("(lib(c|m|dl|rt|pthread)|ld-linux[-\\w]*)\\.so\\.\\d"), library);
    }
  }

  @Test
  void exportsOnlyItsEntryPoints() throws Exception {
    String symbols =
        Command.outputOf("nm", "--dynamic", "--defined-only", "--just-symbols", Build.AGENT);
    assertEquals(List.of("Agent_OnAttach", "Agent_OnLoad", "JNI_OnLoad", "JVM_OnLoad"),
        symbols.lines().toList());
  }
}
