package one.profiler.opentelemetry;

import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.sdk.trace.ReadableSpan;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import one.profiler.Recording;
import one.profiler.Traces;

/**
 * The spans that have not ended. It has a fixed limit and keeps none of them alive, so those that
 * never end do no harm. For any thread, but for the sweeps, which are the {@link Watcher}'s.
 */
final class OpenOperations {
  private static final int MAX_OPEN = 1 << 15;

  /** How long after its start a span's activations still wait for its final name. */
  private static final int HOLD_SECONDS = 10;

  private final ConcurrentHashMap<SpanContext, Operation> open = new ConcurrentHashMap<>();

  /** Activations under way, until they are long enough to be linked to their operation. */
  private final Set<Stay> stays = ConcurrentHashMap.newKeySet();

  private long nextLinking;
  private long nextSweep;

  /** Whether a span that started in this recording may be missing from {@link #open}. */
  private volatile boolean overflowed;

  /** 0 until the first use: an agent that is attached later brings its own clock. */
  private volatile long ticksPerSecond;

  /** Whether spans can become current without the context storage that the bridge wraps. */
  private final boolean elusive;

  OpenOperations(boolean elusive) {
    this.elusive = elusive;
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void start(ReadableSpan span) {
    admit(span.getSpanContext(), create(span, Recording.timestamp(), true));
  }

  void enter(Stay stay) {
    if (stays.size() < MAX_OPEN) {
      stays.add(stay);
    }
  }

  void leave(Stay stay) {
    stays.remove(stay);
  }

  /** Whether an activation that began then may turn out to hang. */
  boolean isLong(long start, long now) {
    return now - start >= ticksPerSecond() / 10;
  }

  /** The span is null if it is not the SDK's. The result is null if its name is then unknown. */
  Operation find(SpanContext ids, ReadableSpan span) {
    Operation operation = open.get(ids);
    if (operation != null || span == null) {
      return operation;
    }
    operation = create(span, Recording.timestamp(), false);
    if (!span.hasEnded()) {
      operation = admit(ids, operation);
    }
    // Asked again, since it may have ended just before it was admitted.
    if (span.hasEnded()) {
      open.remove(ids, operation);
      operation.end(span.getName());
    }
    return operation;
  }

  void end(ReadableSpan span) {
    long now = Recording.timestamp();
    String name = span.getName();
    Operation operation = open.remove(span.getSpanContext());
    if (operation != null) {
      operation.end(name);
    }
    boolean seenStarting = operation != null && operation.seenStarting;
    if (seenStarting || overflowed) {
      // The duration is OpenTelemetry's own, which honours times that the application supplies.
      long duration = (long) (span.getLatencyNanos() * (ticksPerSecond() / 1e9));
      long start = seenStarting ? Math.min(operation.since, now - duration) : now - duration;
      Traces.operation(
          operation != null ? operation.id : Operation.idOf(span), start, start + duration, name);
    }
  }

  void flush() {
    open.values().forEach(Operation::flush);
  }

  /** For when the recording has stopped. */
  void clear() {
    if (!stays.isEmpty()) {
      stays.clear();
    }
    if (!open.isEmpty()) {
      open.forEach(this::evict);
      overflowed = false;
    }
  }

  void sweepIfDue() {
    long now = Recording.timestamp();
    if (now >= nextLinking) {
      nextLinking = now + ticksPerSecond() / 20;
      for (Stay stay : stays) {
        if (isLong(stay.start, now) && stays.remove(stay)) {
          Traces.takenUp(stay.operation.outermost().id, stay.thread, stay.start);
        }
      }
    }
    if (now >= nextSweep) {
      nextSweep = now + ticksPerSecond();
      sweep(now);
    }
  }

  /** Reports requests that are still open, gives up waiting for old spans, and forgets some. */
  private void sweep(long now) {
    boolean crowded = open.size() > MAX_OPEN / 2;
    open.forEach((ids, operation) -> {
      long seconds = (now - operation.since) / ticksPerSecond();
      if (operation.isAbandoned()) {
        evict(ids, operation);
      } else if (seconds >= HOLD_SECONDS && crowded) {
        overflowed = true;
        evict(ids, operation);
      } else if (seconds >= 1) {
        operation.reportIfOpenRequest(now);
        if (seconds >= HOLD_SECONDS) {
          operation.stopHolding();
        }
      }
    });
  }

  private Operation create(ReadableSpan span, long now, boolean seenStarting) {
    SpanContext parentIds = span.getParentSpanContext();
    Operation parent = parentIds.isValid() ? open.get(parentIds) : null;
    return new Operation(span, parent, now, seenStarting, elusive);
  }

  /** Returns the operation that now stands for these ids. */
  private Operation admit(SpanContext ids, Operation operation) {
    if (open.size() >= MAX_OPEN) {
      overflowed = true;
      operation.stopHolding();
      return operation;
    }
    Operation earlier = open.putIfAbsent(ids, operation);
    return earlier != null ? earlier : operation;
  }

  private void evict(SpanContext ids, Operation operation) {
    open.remove(ids, operation);
    operation.stopHolding();
  }

  private long ticksPerSecond() {
    if (ticksPerSecond == 0) {
      ticksPerSecond = Recording.clockFrequency();
    }
    return ticksPerSecond;
  }
}
