package one.profiler.opentelemetry;

import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.ContextStorageProvider;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.SpanProcessor;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.logging.Logger;
import one.profiler.Recording;

/**
 * Records OpenTelemetry's spans, and each stretch for which one is current on a thread.
 *
 * <pre>{@code
 * SpanprofSpanProcessor.installInto(builder).build();
 * }</pre>
 *
 * <p>No method throws. While nothing is recording, each returns at once.
 */
public final class SpanprofSpanProcessor implements SpanProcessor {
  private static SpanprofSpanProcessor instance;

  /** Null without Vert.x's OpenTelemetry support. */
  private final VertxContexts vertx = VertxContexts.find();

  private final OpenOperations operations =
      new OpenOperations(vertx != null || hasForeignStorage());
  private final Watcher watcher = new Watcher(operations, vertx);

  /** Set once the context storage is wrapped, or the user has been told that it is not. */
  private volatile boolean storageSettled;

  private SpanprofSpanProcessor() {
    // Quarkus sets its storage up before any bridge can wrap it, and polling does without.
    storageSettled = vertx != null;
  }

  /**
   * Adds the processor, and has it see the spans that the sampler drops too. They stay unsampled,
   * and hidden from the other processors.
   *
   * @param builder with its sampler and its other processors already set
   * @return the builder
   */
  public static SdkTracerProviderBuilder installInto(SdkTracerProviderBuilder builder) {
    SpanprofSpanProcessor processor = install();
    try {
      DroppedSpans.keep(builder);
    } catch (ReflectiveOperationException | RuntimeException unknownSdk) {
      warn("spanprof records only sampled traces, as it does not know this version of the"
          + " OpenTelemetry SDK: " + unknownSdk);
    }
    return builder.addSpanProcessor(processor);
  }

  /**
   * Wraps the context storage. OpenTelemetry allows that only before the first use of a context.
   * Unlike {@link #installInto}, this alone records only the spans that the sampler keeps.
   *
   * @return the only instance, to be added to each tracer provider
   */
  public static synchronized SpanprofSpanProcessor install() {
    if (instance == null) {
      instance = new SpanprofSpanProcessor();
      ContextStorage.addWrapper(instance::wrap);
    }
    return instance;
  }

  @Override
  public boolean isStartRequired() {
    return true;
  }

  @Override
  public void onStart(Context parent, ReadWriteSpan span) {
    try {
      if (Recording.state() == Recording.RUNNING) {
        if (!storageSettled) {
          warnIfTooLate();
        }
        operations.start(span);
        watcher.wake();
      }
    } catch (Throwable ignored) {
      // The profile loses a span; the application must lose nothing.
    }
  }

  @Override
  public boolean isEndRequired() {
    return true;
  }

  @Override
  public void onEnd(ReadableSpan span) {
    try {
      if (Recording.state() == Recording.RUNNING) {
        operations.end(span);
      } else {
        operations.clear();
      }
    } catch (Throwable ignored) {
      // As in onStart.
    }
  }

  /** Records the activations that wait for their spans to end. Shutting down does so too. */
  @Override
  public CompletableResultCode forceFlush() {
    operations.flush();
    return CompletableResultCode.ofSuccess();
  }

  private ContextStorage wrap(ContextStorage storage) {
    storageSettled = true;
    return new RecordingStorage(storage, operations, watcher, vertx);
  }

  private void warnIfTooLate() {
    ContextStorage.get(); // Applies the wrappers, if nothing has yet.
    if (!storageSettled) {
      storageSettled = true;
      warn("spanprof cannot tie samples to spans, because an OpenTelemetry context was used"
          + " before SpanprofSpanProcessor.install(); call that first thing in main");
    }
  }

  private static void warn(String message) {
    Logger.getLogger(SpanprofSpanProcessor.class.getName()).warning(message);
  }

  /** A library that brings its own storage can set the current span behind any wrapper's back. */
  private static boolean hasForeignStorage() {
    try {
      return ServiceLoader.load(ContextStorageProvider.class, ContextStorage.class.getClassLoader())
          .iterator()
          .hasNext();
    } catch (ServiceConfigurationError unreadable) {
      return true;
    }
  }
}
