package one.profiler.opentelemetry;

import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.sdk.trace.ReadableSpan;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import one.profiler.Traces;

/** One OpenTelemetry span, with the activations that wait for its final name. For any thread. */
final class Operation {
  /** The SDK keeps no name for a span that its sampler drops. */
  private static final String NOT_SAMPLED = "[not sampled]";

  /** The longs of one activation: its thread, start and end. */
  private static final int STRIDE = 3;

  /** The room that each operation has without drawing on {@link #SHARED_ROOM}. */
  private static final int OWN_ROOM = 2 * STRIDE;

  /** In longs: 6 MB. It is only ever tried, never waited for. */
  private static final Semaphore SHARED_ROOM = new Semaphore(STRIDE << 18);

  final Traces.Id id;

  /** When the bridge first saw it. */
  final long since;

  /** False if it began before the recording did. */
  final boolean seenStarting;

  /** Its outermost ancestor that was open when it started, if any. */
  private volatile Operation root;

  /** Null unless it had no open parent. */
  private final WeakReference<ReadableSpan> request;

  /** Whether the recording has yet to be told that it may run unseen. */
  private boolean elusive;

  private String name;
  private volatile boolean ended;
  private boolean holding = true;
  private long[] held;
  private int used;

  /** The parent is null unless it is open. An elusive span can become current unnoticed. */
  Operation(
      ReadableSpan span, Operation parent, long since, boolean seenStarting, boolean elusive) {
    this.id = idOf(span);
    this.name = span.getName();
    this.root = parent == null ? null : parent.outermost();
    this.request = parent == null ? new WeakReference<>(span) : null;
    this.since = since;
    this.seenStarting = seenStarting;
    this.elusive = elusive;
  }

  /** For a span of which only the ids are known. Its end is never reported, so it holds nothing. */
  Operation(SpanContext ids) {
    id = idOf(ids, 0);
    name = ids.isSampled() ? null : NOT_SAMPLED;
    request = null;
    since = 0;
    seenStarting = false;
    holding = false;
  }

  static Traces.Id idOf(ReadableSpan span) {
    SpanContext parent = span.getParentSpanContext();
    return idOf(span.getSpanContext(),
        parent.isValid() && !parent.isRemote() ? parseHex(parent.getSpanId(), 0) : 0);
  }

  boolean hasEnded() {
    return ended;
  }

  /** The request that it is part of, while that lasts; otherwise itself. */
  Operation outermost() {
    Operation outer = root;
    return outer == null || outer.ended ? this : outer;
  }

  /** Whether the application has let go of it, so that it can never end. */
  boolean isAbandoned() {
    return request != null && request.get() == null;
  }

  void reportIfOpenRequest(long now) {
    if (!seenStarting || outermost() != this) {
      return;
    }
    // Not under this lock: the span has its own, which it holds while it calls processors.
    ReadableSpan span = request == null ? null : request.get();
    String presentName = span == null ? null : span.getName();
    synchronized (this) {
      if (!ended) {
        name = presentName == null ? name : presentName;
        Traces.stillOpen(id, since, now, name);
      }
    }
  }

  /** It may have run where the bridge cannot see. */
  synchronized void loseSight() {
    elusive = false;
    Traces.unseen(id, since, name);
  }

  /** Takes a finished activation. The span's present name is null if unknown. */
  synchronized void add(long thread, long start, long end, String presentName) {
    if (presentName != null && !ended) {
      name = presentName;
    }
    // One with no activation needs no telling: nothing of it is taken for idle.
    if (elusive) {
      loseSight();
    }
    if (!holding) {
      Traces.activation(id, thread, start, end, name);
      return;
    }
    makeRoom();
    held[used] = thread;
    held[used + 1] = start;
    held[used + 2] = end;
    used += STRIDE;
  }

  synchronized void end(String finalName) {
    name = finalName;
    ended = true;
    root = null; // Or a task that keeps scheduling itself would keep a chain of them alive.
    stopHolding();
  }

  /** From now on, each activation is recorded at once, under the name that the span then has. */
  synchronized void stopHolding() {
    holding = false;
    flush();
  }

  synchronized void flush() {
    if (held == null) {
      return;
    }
    for (int i = 0; i < used; i += STRIDE) {
      Traces.activation(id, held[i], held[i + 1], held[i + 2], name);
    }
    if (held.length > OWN_ROOM) {
      SHARED_ROOM.release(held.length - OWN_ROOM);
    }
    held = null;
    used = 0;
  }

  private void makeRoom() {
    if (held != null && used == held.length) {
      if (SHARED_ROOM.tryAcquire(held.length)) {
        held = Arrays.copyOf(held, 2 * held.length);
      } else {
        flush();
      }
    }
    if (held == null) {
      held = new long[OWN_ROOM];
    }
  }

  private static Traces.Id idOf(SpanContext ids, long parent) {
    String trace = ids.getTraceId();
    return new Traces.Id(
        parseHex(trace, 0), parseHex(trace, 16), parseHex(ids.getSpanId(), 0), parent);
  }

  /** Reads 16 digits without a branch, which random digits would mispredict. */
  private static long parseHex(String digits, int from) {
    long value = 0;
    for (int i = from; i < from + 16; i++) {
      char digit = digits.charAt(i);
      value = value << 4 | (digit & 15) + 9 * (digit >> 6);
    }
    return value;
  }
}
