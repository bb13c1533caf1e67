package spanprof.live.stacks;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.harness.OnEveryJdk;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Sample;
import spanprof.live.readers.Wall;

/** Stacks go on into native code, and the JVM's own threads have stacks too. */
class NativeFramesTest extends LiveTest {
  @OnEveryJdk
  void nativeCodeShowsWithItsLibraryAndName(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=1ms", "-XX:+UseParallelGC");
    String maps = Files.readString(Path.of("/proc/" + jvm.pid() + "/maps"));
    assertFalse(maps.contains("libmanagement"), "the library must be loaded after the start");
    for (String work : List.of("countFiles", "deflate", "read", "nanoTime")) {
      jvm.call("NativeWork." + work);
    }
    jvm.call("JvmWork.collectGarbage", 5);
    jvm.call("JvmWork.feedCompiler");

    Profile profile = jvm.finish();
    assertAll(()
                  -> assertMost("in zlib", inSpan("deflate", profile),
                      frames -> frames.get(0).isIn("libz") && passes(frames, "libzip", "Deflater")),
        ()
            -> assertMost("in libc", inSpan("read", profile),
                frames -> frames.get(0).isIn("libc") && passes(frames, "libjava", "readBytes")),
        ()
            -> assertMost("in the late library", inSpan("countFiles", profile),
                frames -> passes(frames, "libmanagement", "getOpenFileDescriptorCount")),
        ()
            -> assertMost("from the vDSO to main",
                inSpan("nanoTime", profile)
                    .stream()
                    .filter(sample -> Frame.of(sample).get(0).isIn("vdso"))
                    .toList(),
                frames -> frames.get(1).isIn("") && reachesMain(frames)),
        ()
            -> assertMost("in a compiler", onThreads("CompilerThre", profile),
                frames -> has(frames, "CompileBroker::compiler_thread_loop")),
        ()
            -> assertMost("in the collector", onThreads("GC", profile),
                frames -> has(frames, "Thread::run") || has(frames, "Thread::call_run")),
        () -> assertNothingUnderJava(profile));
  }

  @OnEveryJdk
  void aMethodHasTheSameCallersRunningOrWaiting(Jdk jdk) throws Exception {
    Jvm jvm = profile(jdk, "interval=1ms,wall=1ms");
    jvm.call("NativeWork.initialize");

    Map<String, Set<List<String>>> callersByState = new HashMap<>();
    for (Wall wall : Wall.in(jvm.finish())) {
      List<String> callers = Frame.of(wall.sample())
                                 .stream()
                                 .map(Frame::name)
                                 .dropWhile(name -> !name.endsWith("SlowToInitialize.<clinit>"))
                                 .toList();
      if (!callers.isEmpty()) {
        callersByState.computeIfAbsent(wall.state(), state -> new HashSet<>()).add(callers);
      }
    }
    Set<List<String>> waiting = callersByState.get("STATE_SLEEPING");
    assertEquals(callersByState.get("STATE_RUNNABLE"), waiting);
    assertTrue(waiting.iterator().next().stream().anyMatch(name -> name.startsWith("libjvm")));
  }

  @Test
  void cstackNoLeavesNativeFramesOut() throws Exception {
    Jvm jvm = profile("interval=1ms,cstack=no");
    jvm.call("NativeWork.deflate");

    List<Sample> samples = inSpan("deflate", jvm.finish());
    assertMost("at the native method", samples,
        frames -> frames.get(0).type().equals("Native") && reachesMain(frames));
    assertEquals(List.of(),
        samples.stream()
            .flatMap(sample -> Frame.of(sample).stream())
            .filter(frame -> !frame.isJava() && !frame.isMarker())
            .distinct()
            .toList());
  }

  @OnEveryJdk
  void theJvmStillGetsItsOwnFaultsAndFindsNothingAmiss(Jdk jdk) throws Exception {
    // C2 would soon replace a null check that keeps faulting with an explicit one.
    Jvm jvm = profile(jdk, "interval=1ms,quiet", "-Xcheck:jni", "-XX:TieredStopAtLevel=1");
    assertEquals(30_000, jvm.callLong("Faults.dereferenceNull", 30_000));
    assertEquals(200, jvm.callLong("Faults.overflowStack", 200));
    jvm.call("ClassChurn.unload", 20);
    if (jdk.version() >= 21) {
      jvm.call("VirtualThreads.churn", 1);
    }
    jvm.command("stop"); // Names are looked up by now, and any complaint precedes the next reply.
    jvm.call("Cpu.burn", 1);

    List<Sample> samples = jvm.finish().samplesOn("main");
    assertEquals(List.of(), jvm.strayOutput());
    assertEquals("", jvm.stderr());
    for (String method : List.of("dereferenceNull", "recurse")) {
      assertTrue(
          samples.stream().anyMatch(each -> each.hasFrame("spanprof.workloads.Faults." + method)),
          "no sample in " + method);
    }
  }

  private static void assertNothingUnderJava(Profile profile) {
    Findings under = new Findings("stacks with native frames under the outermost Java frame");
    for (Sample sample : profile.samplesOn("main")) {
      List<Frame> frames = Frame.of(sample);
      Frame end = Frame.outermost(frames);
      if (!end.isJava() && !end.isMarker() && frames.stream().anyMatch(Frame::isJava)) {
        under.add(end);
      }
    }
    under.assertNone();
  }

  private static void assertMost(String what, List<Sample> samples, Predicate<List<Frame>> test) {
    Findings others = new Findings("samples not " + what);
    samples.stream()
        .map(Frame::of)
        .filter(test.negate())
        .forEach(frames -> others.add(frames.stream().limit(6).toList()));
    assertTrue(2 * others.count() < samples.size(), () -> "of " + samples.size() + ", " + others);
  }

  /** Whether the stack goes from main through a native method into the library's JNI function. */
  private static boolean passes(List<Frame> frames, String library, String function) {
    return reachesMain(frames)
        && frames.stream().filter(Frame::isJava).findFirst().orElseThrow().type().equals("Native")
        && frames.stream().anyMatch(each -> each.isIn(library) && each.method().contains(function));
  }

  private static boolean reachesMain(List<Frame> frames) {
    return Frame.outermost(frames).name().equals("spanprof.workloads.Driver.main");
  }

  private static boolean has(List<Frame> frames, String function) {
    return frames.stream().anyMatch(
        each -> each.isIn("libjvm") && each.method().contains(function));
  }

  private static List<Sample> inSpan(String tag, Profile profile) {
    return profile.samplesIn(span -> span.tag().equals(tag));
  }

  /** JDK 8 gives its own threads no kernel names, so there this picks them by their frames. */
  private static List<Sample> onThreads(String name, Profile profile) {
    String function = name.equals("GC") ? "GCTask" : "CompileBroker";
    return profile.samples()
        .stream()
        .filter(each -> each.thread().getOSName().contains(name) || has(Frame.of(each), function))
        .toList();
  }
}
