package one.profiler.opentelemetry;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import io.opentelemetry.sdk.trace.samplers.SamplingResult;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import one.profiler.Recording;

/**
 * The SDK keeps neither the name nor the end of a span that its sampler drops. While a recording
 * runs, this has it keep them for the bridge alone: such a span stays unsampled, here and
 * downstream, and the application's processors never see it.
 */
final class DroppedSpans {
  private static final AttributeKey<Boolean> DROPPED = AttributeKey.booleanKey("spanprof.dropped");
  private static final Attributes MARK = Attributes.of(DROPPED, true);

  private DroppedSpans() {}

  /** Wraps the sampler and the processors that the builder has by now, or else changes nothing. */
  static void keep(SdkTracerProviderBuilder builder) throws ReflectiveOperationException {
    Sampler sampler = read(builder, "sampler");
    List<SpanProcessor> processors = read(builder, "spanProcessors");
    SpanProcessor others = hideFrom(processors);
    builder.setSampler(new KeepingSampler(sampler));
    processors.clear();
    processors.add(others);
  }

  /** The builder has no getters. */
  @SuppressWarnings("unchecked")
  private static <T> T read(SdkTracerProviderBuilder builder, String name)
      throws ReflectiveOperationException {
    Field field = SdkTracerProviderBuilder.class.getDeclaredField(name);
    field.setAccessible(true);
    return (T) field.get(builder);
  }

  /** A proxy, since a processor's callbacks differ between versions of the SDK. */
  private static SpanProcessor hideFrom(List<SpanProcessor> processors) {
    List<SpanProcessor> others = new ArrayList<>(processors);
    others.removeIf(SpanprofSpanProcessor.class ::isInstance);
    // With this empty one, the composite is of the SDK's own class, and has all the callbacks.
    others.add(SpanProcessor.composite());
    SpanProcessor all = SpanProcessor.composite(others);
    return (SpanProcessor) Proxy.newProxyInstance(all.getClass().getClassLoader(),
        all.getClass().getInterfaces(), (proxy, method, arguments) -> {
          if (arguments != null && isDropped(arguments[arguments.length - 1])) {
            return null;
          }
          try {
            return method.invoke(all, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        });
  }

  private static boolean isDropped(Object argument) {
    ReadableSpan span = argument instanceof ReadableSpan ? (ReadableSpan) argument : null;
    return span != null && !span.getSpanContext().isSampled() && span.getAttribute(DROPPED) != null;
  }

  private static final class KeepingSampler implements Sampler {
    private final Sampler sampler;

    KeepingSampler(Sampler sampler) {
      this.sampler = sampler;
    }

    @Override
    public SamplingResult shouldSample(Context parent, String traceId, String name, SpanKind kind,
        Attributes attributes, List<LinkData> links) {
      SamplingResult result = sampler.shouldSample(parent, traceId, name, kind, attributes, links);
      return result.getDecision() == SamplingDecision.DROP && Recording.state() == Recording.RUNNING
          ? new Kept(result)
          : result;
    }

    @Override
    public String getDescription() {
      return sampler.getDescription();
    }
  }

  private static final class Kept implements SamplingResult {
    private final SamplingResult dropped;

    Kept(SamplingResult dropped) {
      this.dropped = dropped;
    }

    @Override
    public SamplingDecision getDecision() {
      return SamplingDecision.RECORD_ONLY;
    }

    @Override
    public Attributes getAttributes() {
      return MARK;
    }

    @Override
    public TraceState getUpdatedTraceState(TraceState parent) {
      return dropped.getUpdatedTraceState(parent);
    }
  }
}
