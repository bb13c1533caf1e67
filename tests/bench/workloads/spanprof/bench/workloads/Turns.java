package spanprof.bench.workloads;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;

/**
 * Runs a load in windows that follow the wall clock, recording in every other one. Two such JVMs
 * run side by side, in opposite phase, and report their work per second of process CPU time.
 *
 * <p>A workload's first arguments are FIRST_WINDOW WINDOW_LENGTH WINDOWS PHASE FILE, with times in
 * milliseconds. Until the first window it warms up. FILE gets all recordings, concatenated.
 */
public final class Turns {
  /** The start of each window is not timed: both JVMs switch, and refill their caches. */
  private static final long SETTLE_MILLIS = 300;

  private static final OperatingSystemMXBean PROCESS =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  /** Returns how much it got done. */
  interface Load {
    long runUntil(long deadlineMillis, boolean recording) throws Exception;
  }

  private final long firstWindow;
  private final long windowMillis;
  private final int windows;
  private final int phase;
  private final Path allRecordings;
  private boolean recording;
  private long recordedCalls;

  Turns(String[] args) {
    firstWindow = Long.parseLong(args[0]);
    windowMillis = Long.parseLong(args[1]);
    windows = Integer.parseInt(args[2]);
    phase = Integer.parseInt(args[3]);
    allRecordings = Paths.get(args[4]);
  }

  long endMillis() {
    return firstWindow + windows * windowMillis;
  }

  /** Whether a load that runs until then is being timed. */
  boolean isTimed(long deadlineMillis) {
    return deadlineMillis > firstWindow && (deadlineMillis - firstWindow) % windowMillis == 0;
  }

  void run(Load load) throws Exception {
    run(load, () -> 0L);
  }

  /** Also reports the work per CPU second of a client that does the same for each call. */
  void run(Load load, Callable<Long> clientCpuNanos) throws Exception {
    // The warm-up switches too, so that both paths of Span are compiled before timing starts.
    while (System.currentTimeMillis() < firstWindow) {
      setRecording(!recording);
      runUntil(load, Math.min(System.currentTimeMillis() + SETTLE_MILLIS, firstWindow));
    }
    for (int window = 0; window < windows; window++) {
      long start = firstWindow + window * windowMillis;
      setRecording(window % 2 == phase);
      runUntil(load, start + SETTLE_MILLIS);
      long cpuBefore = PROCESS.getProcessCpuTime();
      long clientBefore = clientCpuNanos.call();
      long calls = runUntil(load, start + windowMillis);
      long cpu = PROCESS.getProcessCpuTime() - cpuBefore;
      long client = clientCpuNanos.call() - clientBefore;
      String state = recording ? "on" : "off";
      Results.add(state, calls * 1e9 / cpu);
      Results.add("client-" + state, client == 0 ? 1 : calls * 1e9 / client);
    }
    setRecording(false);
    Results.add("calls", recordedCalls);
  }

  private long runUntil(Load load, long deadline) throws Exception {
    long calls = load.runUntil(deadline, recording);
    recordedCalls += recording ? calls : 0;
    return calls;
  }

  private void setRecording(boolean wanted) throws IOException, InterruptedException {
    boolean changes = wanted != recording;
    recording = wanted;
    boolean byJdk = AgentSwitch.hasJdkRecorder();
    if (!changes || !(byJdk || AgentSwitch.hasAgent())) {
      return;
    }
    Path part = allRecordings.resolveSibling("part.jfr");
    if (recording && byJdk) {
      AgentSwitch.startJdkRecorder(part.toString());
    } else if (recording) {
      AgentSwitch.start(part.toString());
    } else {
      if (byJdk) {
        AgentSwitch.stopJdkRecorder();
      } else {
        AgentSwitch.stop();
      }
      Files.write(allRecordings, Files.readAllBytes(part), StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      Files.delete(part);
    }
  }
}
