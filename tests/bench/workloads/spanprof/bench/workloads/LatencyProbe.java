package spanprof.bench.workloads;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Times a light stream of requests beside the main load, with recording on and off. */
final class LatencyProbe {
  private static final long PAUSE_MILLIS = 4;

  private final URL url;
  private final List<Long> on = new ArrayList<>();
  private final List<Long> off = new ArrayList<>();

  LatencyProbe(URL url) {
    this.url = url;
  }

  void runUntil(long deadlineMillis, boolean recording, boolean timed)
      throws IOException, InterruptedException {
    byte[] body = new byte[1 << 16];
    while (System.currentTimeMillis() < deadlineMillis) {
      long began = System.nanoTime();
      try (InputStream in = url.openStream()) {
        while (in.read(body) >= 0) {
          // The connection is kept only once all has been read.
        }
      }
      // At the timed pace, this client would be compiled all through the measurement.
      if (timed) {
        (recording ? on : off).add(System.nanoTime() - began);
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }

  void report() {
    Results.add(SwitchedService.P99_ON, p99Millis(on));
    Results.add(SwitchedService.P99_OFF, p99Millis(off));
  }

  private static double p99Millis(List<Long> nanos) {
    Collections.sort(nanos);
    return nanos.get(nanos.size() * 99 / 100) / 1e6;
  }
}
