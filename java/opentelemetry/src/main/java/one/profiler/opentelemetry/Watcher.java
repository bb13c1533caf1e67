package one.profiler.opentelemetry;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import one.profiler.Recording;

/**
 * The bridge's thread, for what no call of the application's can do: a request that hangs makes
 * none. It exists only while a recording runs and spans are in use.
 */
final class Watcher {
  private static final long PERIOD_NANOS = 100_000_000;
  private static final long IDLE_NANOS = 2_000_000_000;

  private final OpenOperations operations;
  private final AtomicBoolean running = new AtomicBoolean();

  /** Null without Vert.x. */
  private final VertxContexts vertx;

  /** Whether a span was used since the last round, in case it has ended again. */
  private volatile boolean used;

  Watcher(OpenOperations operations, VertxContexts vertx) {
    this.operations = operations;
    this.vertx = vertx;
  }

  /** For any thread, whenever a span is used. */
  void wake() {
    if (!used) {
      used = true;
    }
    if (!running.get() && running.compareAndSet(false, true)) {
      Thread thread = new Thread(this::run, "spanprof-bridge");
      thread.setDaemon(true);
      thread.setContextClassLoader(null);
      thread.start();
    }
  }

  private void run() {
    try {
      try (VertxPoller poller = vertx == null ? null : new VertxPoller(vertx, operations)) {
        watchWhileUsed(poller);
      }
      if (Recording.state() != Recording.RUNNING) {
        operations.clear();
      }
      running.set(false);
      if (used && Recording.state() == Recording.RUNNING) {
        wake();
      }
    } catch (Throwable ignored) {
      // It never runs again. Spans that end are still recorded.
    }
  }

  private void watchWhileUsed(VertxPoller poller) {
    long period = poller == null ? PERIOD_NANOS : VertxPoller.PERIOD_NANOS;
    for (long idle = 0; idle < IDLE_NANOS && Recording.state() == Recording.RUNNING;) {
      idle = used || !operations.isEmpty() ? 0 : idle + period;
      used = false;
      if (poller != null) {
        poller.poll();
      }
      operations.sweepIfDue();
      LockSupport.parkNanos(period);
    }
  }
}
