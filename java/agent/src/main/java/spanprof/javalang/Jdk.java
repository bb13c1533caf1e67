package spanprof.javalang;

import spanprof.hook.StandsFor;

/** What this package calls of the JDK's internals. The build moves the package into java.lang. */
final class Jdk {
  /** From JDK 11. */
  @StandsFor("jdk.internal.misc.Unsafe")
  static final class Unsafe {
    static native Unsafe getUnsafe();

    native long objectFieldOffset(Class<?> type, String name);

    native long objectFieldOffset(java.lang.reflect.Field field);

    /** From JDK 12. */
    native Object getReferenceVolatile(Object base, long offset);

    /** Its name before that. */
    native Object getObjectVolatile(Object base, long offset);

    native int getInt(Object base, long offset);

    native long getLong(Object base, long offset);

    native long getLongAcquire(Object base, long offset);

    native void putLong(Object base, long offset, long value);

    native void putIntRelease(Object base, long offset, int value);

    native void putLongRelease(Object base, long offset, long value);
  }

  @StandsFor("java.lang.Thread")
  static final class Threads {
    /** From JDK 19. */
    static native Thread currentCarrierThread();
  }

  @StandsFor("jdk.jfr.internal.JVM")
  static final class Jfr {
    static native long counterTime();
  }

  private Jdk() {}
}
