package spanprof.request;

import java.lang.reflect.Field;

/**
 * Reads fields by their offsets, which takes several cache misses less than reflection. Only code
 * in java.lang can, and it must give that power to nobody else.
 */
public abstract class FieldReader {
  /** Null on a JDK that is too old. Set while the agent initializes its classes. */
  static FieldReader installed;

  protected FieldReader() {
    if (installed == null && getClass().getClassLoader() == null) {
      installed = this;
    }
  }

  protected abstract long offsetOf(Field field);

  protected abstract Object readReference(Object target, long offset);

  protected abstract long idOf(Thread thread);
}
