package one.profiler.opentelemetry;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.ReadableSpan;
import one.profiler.Recording;
import one.profiler.Traces;

/** Times each stretch for which a span is current on a thread. */
final class RecordingStorage implements ContextStorage {
  private final ContextStorage storage;
  private final OpenOperations operations;
  private final Watcher watcher;

  /** Null without Vert.x. */
  private final VertxContexts vertx;

  RecordingStorage(
      ContextStorage storage, OpenOperations operations, Watcher watcher, VertxContexts vertx) {
    this.storage = storage;
    this.operations = operations;
    this.watcher = watcher;
    this.vertx = vertx;
  }

  @Override
  public Scope attach(Context context) {
    if (Recording.state() != Recording.RUNNING) {
      return storage.attach(context);
    }
    Context previous = storage.current();
    Scope scope = storage.attach(context);
    Activation activation = activate(context, previous, scope);
    return activation == null ? scope : activation;
  }

  @Override
  public Context current() {
    return storage.current();
  }

  @Override
  public Context root() {
    return storage.root();
  }

  /** Null if there is nothing to record. */
  private Activation activate(Context context, Context previous, Scope scope) {
    try {
      Span span = spanOf(context);
      SpanContext ids = span.getSpanContext();
      if (!ids.isValid() || ids.isRemote()) {
        return null;
      }
      SpanContext current = spanOf(previous).getSpanContext();
      if (ids.equals(current)) {
        return null;
      }
      // Such a scope belongs to a request, and may stay open while its thread serves others.
      if (vertx != null && vertx.currentOn(Thread.currentThread()) == context) {
        return null;
      }
      ReadableSpan readable = span instanceof ReadableSpan ? (ReadableSpan) span : null;
      Operation operation = operations.find(ids, readable);
      if (operation == null) {
        // Within its own trace, a span without a name would say nothing new.
        if (!current.isRemote() && ids.getTraceId().equals(current.getTraceId())) {
          return null;
        }
        operation = new Operation(ids);
      }
      watcher.wake();
      Activation activation = new Activation(operation, readable, scope);
      operations.enter(activation);
      return activation;
    } catch (Throwable ignored) {
      return null; // The profile loses a span; the application must lose nothing.
    }
  }

  private static Span spanOf(Context context) {
    return context == null ? Span.getInvalid() : Span.fromContext(context);
  }

  private final class Activation extends Stay implements Scope {
    private final ReadableSpan span;
    private final Scope scope;

    /** Null once closed. */
    private Thread owner = Thread.currentThread();

    Activation(Operation operation, ReadableSpan span, Scope scope) {
      super(operation);
      this.span = span;
      this.scope = scope;
    }

    @Override
    public void close() {
      try {
        if (owner != null) {
          boolean atHome = owner == Thread.currentThread();
          owner = null;
          record(atHome, Traces.leave(start));
        }
      } catch (Throwable ignored) {
        // As in activate.
      }
      scope.close();
    }

    private void record(boolean atHome, long end) {
      operations.leave(this);
      if (!atHome) {
        operation.loseSight(); // Nothing tells when its thread went on to other work.
      } else if (end != 0) {
        operation.add(thread, start, end, span == null ? null : span.getName());
      }
    }
  }
}
