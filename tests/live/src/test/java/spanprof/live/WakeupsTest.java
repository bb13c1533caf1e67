package spanprof.live;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import spanprof.live.harness.Jdk;
import spanprof.live.harness.Jvm;
import spanprof.live.harness.LiveTest;
import spanprof.live.readers.Profile;
import spanprof.live.readers.Profile.Span;
import spanprof.workloads.Wakers;

/** The JDK's reader finds who ended each long wait, and who was waited for. */
class WakeupsTest extends LiveTest {
  static Stream<Arguments> jdksAndThreads() {
    return Stream.concat(Jdk.all().map(jdk -> Arguments.of(jdk, "platform")),
        Jdk.all().filter(jdk -> jdk.version() >= 21).map(jdk -> Arguments.of(jdk, "virtual")));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("jdksAndThreads")
  void eachWaitNamesItsWaker(Jdk jdk, String kind) throws Exception {
    Jvm jvm = start(jdk, "-Xcheck:jni", "-Djdk.virtualThreadScheduler.parallelism=2");
    jvm.call("Wakers.prepare");
    jvm.command(startWith("wall=10ms,lock=10ms,auto"));
    jvm.call("Wakers.each", kind);
    Profile profile = jvm.finish();
    assertEquals(List.of(), jvm.strayOutput());

    RecordedEvent released = assertWoken(profile, "semaphore", "giveBack");
    RecordedEvent expired = onlyWakeup(profile, "expired");
    assertNull(expired.getThread());
    assertNull(expired.getStackTrace());
    assertEquals(released.getLong("resource"), expired.getLong("resource"));
    assertEquals(List.of(), wakeups(profile, "sleep"));
    // From JDK 26, a virtual thread also waits on a monitor to join another, and leaves its carrier
    // to wait for a class.
    boolean hasNewerWaits = kind.equals("virtual") && jdk.version() >= 26;
    if (!hasNewerWaits) {
      assertWoken(profile, "join", null);
    }
    assertWoken(profile, "future", "finishCompletion");
    assertHeld(profile, "future");
    RecordedEvent unlocked = assertWoken(profile, "reader", "releaseShared");
    assertHeld(profile, "reader");
    assertNotEquals(released.getLong("resource"), unlocked.getLong("resource"));
    if (kind.equals("platform")) {
      assertHeld(profile, "join");
    }
    if (jdk.version() >= 17 && !hasNewerWaits) {
      assertHeld(profile, "class");
    }
    // From JDK 24, a virtual thread leaves its carrier to wait on a monitor.
    if (kind.equals("platform") || jdk.version() < 24) {
      assertWoken(profile, "notify", jdk.version() == 8 ? null : "tell");
    }
  }

  private static RecordedEvent assertWoken(Profile profile, String tag, String method) {
    RecordedEvent wakeup = onlyWakeup(profile, tag);
    assertEquals(wakerIn(profile, tag), idOf(wakeup, "eventThread"), tag);
    assertTrue(method == null
            || wakeup.getStackTrace().getFrames().stream().anyMatch(
                frame -> frame.getMethod().getName().equals(method)),
        tag + ": " + wakeup);
    return wakeup;
  }

  private static void assertHeld(Profile profile, String tag) {
    assertEquals(List.of(wakerIn(profile, tag)),
        during(profile, tag, "spanprof.LockHolder", "eventThread")
            .map(held -> idOf(held, "holder"))
            .distinct()
            .toList(),
        tag);
  }

  private static long wakerIn(Profile profile, String tag) {
    Span span = span(profile, tag);
    return profile.spans("waker")
        .stream()
        .filter(mark -> mark.start() >= span.start() && mark.end() <= span.end())
        .findFirst()
        .orElseThrow()
        .thread()
        .getJavaThreadId();
  }

  private static RecordedEvent onlyWakeup(Profile profile, String tag) {
    List<RecordedEvent> found = wakeups(profile, tag);
    assertEquals(1, found.size(), tag + ": " + found);
    assertNotEquals(0, found.get(0).getLong("resource"), tag);
    return found.get(0);
  }

  /** On a busy machine, the thread may also wait briefly for something else. */
  private static List<RecordedEvent> wakeups(Profile profile, String tag) {
    return during(profile, tag, "spanprof.Wakeup", "wokenThread")
        .filter(wakeup -> wakeup.getDuration().toMillis() > Wakers.MILLIS / 2)
        .toList();
  }

  /** The events that begin within the span, and have its thread in that field. */
  private static Stream<RecordedEvent> during(
      Profile profile, String tag, String type, String field) {
    Span span = span(profile, tag);
    return profile.events(type)
        .stream()
        .filter(event -> idOf(event, field) == span.thread().getJavaThreadId())
        .filter(event -> event.getLong("startTime") >= span.start())
        .filter(event -> event.getLong("startTime") <= span.end());
  }

  private static Span span(Profile profile, String tag) {
    return profile.spans(tag).stream().max(Comparator.comparing(Span::duration)).orElseThrow();
  }

  private static long idOf(RecordedEvent event, String field) {
    return event.getThread(field).getJavaThreadId();
  }
}
