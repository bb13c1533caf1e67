package one.profiler.opentelemetry;

import one.profiler.Span;
import one.profiler.Traces;

/** An activation that has begun on the current thread. */
class Stay {
  final Operation operation;
  final long thread = Traces.currentThread();
  final long start = Span.start();

  Stay(Operation operation) {
    this.operation = operation;
  }

  /** Much cheaper than the identity's. */
  @Override
  public int hashCode() {
    return Long.hashCode(start);
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }
}
