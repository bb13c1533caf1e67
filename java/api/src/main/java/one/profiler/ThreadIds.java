package one.profiler;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Reads a thread's id from its field, which compiles to one load. {@link Thread#getId()} will not
 * do: a subclass can make it lie, block or throw. Loaded only once there is an agent.
 */
final class ThreadIds {
  private static final MethodHandle ID_OF = findGetter();

  private ThreadIds() {}

  static long current() {
    return of(Thread.currentThread());
  }

  static long of(Thread thread) {
    try {
      return (long) ID_OF.invokeExact(thread);
    } catch (Throwable failure) {
      // Reading a field fails only as any call can, such as with a StackOverflowError.
      throw (Error) failure;
    }
  }

  private static MethodHandle findGetter() {
    try {
      return MethodHandles.lookup().unreflectGetter(AgentLink.threadIdField());
    } catch (IllegalAccessException refused) {
      throw new IllegalStateException(refused);
    }
  }
}
