package spanprof.request;

import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Reads from objects whose classes are not known here, whatever their access and module. Each step
 * costs 5 to 20 ns, and no class is kept alive.
 *
 * <p>A path has steps with dots between. A step is a field, {@code name}; a call, {@code name()};
 * or alternatives for different versions, {@code getPath()|path}. The last may be a call with a
 * parameter, named by its simple type or {@code int}: {@code getAttribute(String)}.
 */
public final class Member {
  /** The class has no such member, so it is a version that we do not know. */
  public static final class Missing extends RuntimeException {
    private static final long serialVersionUID = 1;

    Missing(Class<?> type, String step) {
      super(type.getName() + " has no " + step, null, false, false);
    }
  }

  private static final Object[] NO_ARGUMENTS = {};

  /** A step in one class, which holds it. */
  private static final class Accessor {
    final Class<?> type;
    final Field field;
    final Method method;

    /** Of a reference that the FieldReader can read, or else 0. */
    final long offset;

    final WeakReference<Accessor> weakly = new WeakReference<>(this);

    Accessor(Class<?> type, Object member) {
      this.type = type;
      field = member instanceof Field ? (Field) member : null;
      method = member instanceof Method ? (Method) member : null;
      FieldReader reader = FieldReader.installed;
      boolean isDirect = reader != null && field != null && !field.getType().isPrimitive();
      offset = isDirect ? reader.offsetOf(field) : 0;
    }

    boolean exists() {
      return field != null || method != null;
    }

    Object read(Object target, Object[] arguments) {
      if (offset != 0) {
        return FieldReader.installed.readReference(target, offset);
      }
      try {
        return field != null ? field.get(target) : method.invoke(target, arguments);
      } catch (IllegalAccessException | InvocationTargetException failure) {
        throw new IllegalStateException(failure);
      }
    }
  }

  private final Step step;
  private final Member rest;

  /** That of the first class. A ClassValue takes several more cache misses. */
  private WeakReference<Accessor> usual;

  private Member(String path) {
    int dot = path.indexOf('.');
    step = new Step(dot < 0 ? path : path.substring(0, dot));
    rest = dot < 0 ? null : new Member(path.substring(dot + 1));
  }

  public static Member of(String path) {
    return new Member(path);
  }

  /** Null if the target or any step is. Throws {@link Missing}. */
  public Object get(Object target) {
    return follow(target, NO_ARGUMENTS, true);
  }

  /** Passes the argument to the last step. */
  public Object get(Object target, Object argument) {
    return follow(target, new Object[] {argument}, true);
  }

  /** Null also if a step is missing. */
  public Object find(Object target) {
    return follow(target, NO_ARGUMENTS, false);
  }

  /** Whether the target has the first step. */
  public boolean isIn(Object target) {
    return target != null && accessorOf(target).exists();
  }

  private Object follow(Object target, Object[] arguments, boolean required) {
    Object value = target;
    for (Member member = this; member != null && value != null; member = member.rest) {
      Accessor accessor = member.accessorOf(value);
      if (!accessor.exists()) {
        if (required) {
          throw new Missing(accessor.type, member.step.text);
        }
        return null;
      }
      value = accessor.read(value, member.rest == null ? arguments : NO_ARGUMENTS);
    }
    return value;
  }

  private Accessor accessorOf(Object target) {
    WeakReference<Accessor> known = usual;
    Accessor first = known == null ? null : known.get();
    if (first != null && first.type == target.getClass()) {
      return first;
    }
    Accessor accessor = step.get(target.getClass());
    if (first == null) {
      usual = accessor.weakly;
    }
    return accessor;
  }

  private static final class Step extends ClassValue<Accessor> {
    final String text;

    Step(String text) {
      this.text = text;
    }

    @Override
    protected Accessor computeValue(Class<?> type) {
      Object found = null;
      for (String choice : text.split("\\|")) {
        found = found != null ? found : search(type, choice);
      }
      return new Accessor(type, found);
    }

    private static Object search(Class<?> type, String choice) {
      if (type == null) {
        return null;
      }
      Object found = declared(type, choice);
      found = found != null ? found : search(type.getSuperclass(), choice);
      for (Class<?> implemented : type.getInterfaces()) {
        found = found != null ? found : search(implemented, choice);
      }
      return found;
    }

    private static Object declared(Class<?> type, String choice) {
      int open = choice.indexOf('(');
      if (open < 0) {
        return Natives.field(type, choice);
      }
      String parameter = choice.substring(open + 1, choice.length() - 1);
      String descriptor =
          parameter.isEmpty() ? "" : (parameter.equals("int") ? "I" : parameter + ";");
      return Natives.method(type, choice.substring(0, open), descriptor);
    }
  }
}
