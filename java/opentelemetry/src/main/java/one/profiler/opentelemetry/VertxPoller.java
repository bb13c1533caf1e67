package one.profiler.opentelemetry;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadableSpan;
import java.util.IdentityHashMap;
import java.util.Map;
import one.profiler.Recording;
import one.profiler.Traces;

/**
 * Finds activations by looking at Vert.x's threads again and again. Each runs from the first look
 * that saw its span to the last, so it may be too short, but takes no time from a neighbour.
 * For one thread.
 */
final class VertxPoller implements AutoCloseable {
  static final long PERIOD_NANOS = 2_000_000;
  private static final int POLLS_PER_SEARCH = 10;

  private final VertxContexts contexts;
  private final OpenOperations operations;
  private final Map<Thread, Watch> watches = new IdentityHashMap<>();
  private long polls;

  VertxPoller(VertxContexts contexts, OpenOperations operations) {
    this.contexts = contexts;
    this.operations = operations;
  }

  void poll() {
    if (polls++ % POLLS_PER_SEARCH == 0) {
      search();
    }
    long before = Recording.timestamp();
    for (Watch watch : watches.values()) {
      watch.see(operationOn(watch.thread), before);
    }
  }

  @Override
  public void close() {
    watches.values().forEach(watch -> watch.see(null, 0));
  }

  private void search() {
    watches.values().removeIf(watch -> watch.outer.operation == null && !watch.thread.isAlive());
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    Thread[] threads = new Thread[group.activeCount() + 16];
    for (int i = group.enumerate(threads) - 1; i >= 0; i--) {
      if (contexts.runs(threads[i])) {
        watches.computeIfAbsent(threads[i], Watch::new);
      }
    }
  }

  /** Null unless a span is current there, and has not ended. */
  private Operation operationOn(Thread thread) {
    Context context = contexts.currentOn(thread);
    Span span = context == null ? Span.getInvalid() : Span.fromContext(context);
    if (!span.getSpanContext().isValid()) {
      return null;
    }
    Operation operation = operations.find(
        span.getSpanContext(), span instanceof ReadableSpan ? (ReadableSpan) span : null);
    return operation == null || operation.hasEnded() ? null : operation;
  }

  /** One thread. Its request is followed apart, since its children may be too short to see. */
  private final class Watch {
    final Thread thread;
    final Stretch outer = new Stretch();
    final Stretch inner = new Stretch();

    /** The thread's handle, once it has been marked. */
    private long handle;

    private boolean linked;

    Watch(Thread thread) {
      this.thread = thread;
    }

    /** The thread was in this operation, or in none, at some time after {@code before}. */
    void see(Operation current, long before) {
      Operation outermost = current == null ? null : current.outermost();
      inner.see(current == outermost ? null : current, before, handle);
      if (outer.see(outermost, before, handle)) {
        handle = Traces.mark(thread, outermost == null ? 0 : outer.first);
        linked = false;
      } else if (outermost != null && !linked && operations.isLong(outer.first, before)) {
        Traces.takenUp(outermost.id, handle, outer.first);
        linked = true;
      }
    }
  }

  private static final class Stretch {
    Operation operation;
    long first;
    private long last;

    /** Returns whether the operation has changed. */
    boolean see(Operation current, long before, long thread) {
      if (current == operation) {
        last = before;
        return false;
      }
      if (operation != null && last > first && thread != 0) {
        operation.add(thread, first, last, null);
      }
      operation = current;
      first = last = Recording.timestamp();
      return true;
    }
  }
}
