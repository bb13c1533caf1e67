package one.profiler.opentelemetry;

import io.opentelemetry.context.Context;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Reads the OpenTelemetry context of a Vert.x thread, from any thread. Quarkus and
 * vertx-opentelemetry keep it in the request's Vert.x context, so it becomes current on a thread
 * with no call to OpenTelemetry.
 */
final class VertxContexts {
  /** The class and the static field that hold the key under which each library keeps it. */
  private static final String[][] KEYS = {
      {"io.quarkus.opentelemetry.runtime.QuarkusContextStorage", "OTEL_CONTEXT"},
      {"io.vertx.tracing.opentelemetry.VertxContextStorageProvider", "ACTIVE_CONTEXT"}, // Vert.x 4
      {"io.vertx.tracing.opentelemetry.OpenTelemetryTracingFactory", "ACTIVE_CONTEXT"}, // Vert.x 5
  };

  private final Field vertxContext;
  private final Method getLocal;
  private final Object key;

  private VertxContexts(Field keyField) throws ReflectiveOperationException {
    vertxContext = field("io.vertx.core.impl.VertxThread", "context");
    Class<?> keyType = keyField.getType() == String.class ? Object.class : keyField.getType();
    getLocal = vertxContext.getType().getMethod("getLocal", keyType);
    key = keyField.get(null);
  }

  /** Null if the application has none of these libraries, in a version that is known. */
  static VertxContexts find() {
    for (String[] key : KEYS) {
      try {
        return new VertxContexts(field(key[0], key[1]));
      } catch (ReflectiveOperationException | RuntimeException | LinkageError absent) {
        // Perhaps the next.
      }
    }
    return null;
  }

  boolean runs(Thread thread) {
    return vertxContext.getDeclaringClass().isInstance(thread);
  }

  /** Null if it has none, or is no thread of Vert.x. */
  Context currentOn(Thread thread) {
    try {
      Object context = runs(thread) ? vertxContext.get(thread) : null;
      return context == null ? null : (Context) getLocal.invoke(context, key);
    } catch (ReflectiveOperationException notItsKey) {
      return null; // Vert.x 5 knows only the keys that were there when it started.
    }
  }

  private static Field field(String type, String name) throws ReflectiveOperationException {
    Field field =
        Class.forName(type, false, VertxContexts.class.getClassLoader()).getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
