package spanprof.javalang;

import java.lang.reflect.Field;
import spanprof.request.FieldReader;
import spanprof.request.Shared;

/** The one {@link FieldReader}. */
final class DirectFields extends FieldReader {
  private static final Jdk.Unsafe MEMORY = Shared.seats() == 0 ? null : Jdk.Unsafe.getUnsafe();
  private static final long ID = MEMORY == null ? 0 : MEMORY.objectFieldOffset(Thread.class, "tid");
  private static final boolean HAS_OLD_NAMES = MEMORY != null && hasOldNames();

  static {
    if (MEMORY != null) {
      new DirectFields();
    }
  }

  private DirectFields() {}

  @Override
  protected long offsetOf(Field field) {
    return MEMORY.objectFieldOffset(field);
  }

  @Override
  protected Object readReference(Object target, long offset) {
    return HAS_OLD_NAMES ? MEMORY.getObjectVolatile(target, offset)
                         : MEMORY.getReferenceVolatile(target, offset);
  }

  @Override
  protected long idOf(Thread thread) {
    return MEMORY.getLong(thread, ID);
  }

  private static boolean hasOldNames() {
    try {
      MEMORY.getReferenceVolatile("", MEMORY.objectFieldOffset(String.class, "value"));
      return false;
    } catch (NoSuchMethodError olderJdk) {
      return true;
    }
  }
}
