package spanprof.workloads;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.internal.ExtendedSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import io.opentelemetry.sdk.trace.samplers.SamplingResult;
import java.util.List;
import one.profiler.opentelemetry.SpanprofSpanProcessor;

/**
 * Makes one span of each sampling decision, and prints what the application's processor and other
 * services get to see of them. With an argument, it installs the bridge.
 */
public final class Sampled {
  private Sampled() {}

  public static void main(String[] args) {
    SdkTracerProviderBuilder builder =
        SdkTracerProvider.builder().setSampler(new ByName()).addSpanProcessor(new Printer());
    if (args.length > 0) {
      SpanprofSpanProcessor.installInto(builder);
    }
    Tracer tracer = builder.build().get("test");
    for (SamplingDecision decision : SamplingDecision.values()) {
      Span span = tracer.spanBuilder(decision.name()).startSpan();
      span.makeCurrent().close();
      span.updateName("final " + decision).end();
      System.out.println("passes on " + span.getSpanContext().getTraceFlags() + " "
          + span.getSpanContext().getTraceState().asMap());
    }
  }

  private static final class ByName implements Sampler {
    @Override
    public SamplingResult shouldSample(Context parent, String traceId, String name, SpanKind kind,
        Attributes attributes, List<LinkData> links) {
      return new SamplingResult() {
        @Override
        public SamplingDecision getDecision() {
          return SamplingDecision.valueOf(name);
        }

        @Override
        public Attributes getAttributes() {
          return Attributes.empty();
        }

        @Override
        public TraceState getUpdatedTraceState(TraceState state) {
          return state.toBuilder().put("decided", name).build();
        }
      };
    }

    @Override
    public String getDescription() {
      return "by name";
    }
  }

  private static final class Printer implements ExtendedSpanProcessor {
    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
      System.out.println("starts " + span.getName());
    }

    @Override
    public void onEnding(ReadWriteSpan span) {
      System.out.println("is ending " + span.getName());
    }

    @Override
    public void onEnd(ReadableSpan span) {
      System.out.println("ends " + span.getName() + " " + span.getAttributes());
    }

    @Override
    public boolean isStartRequired() {
      return true;
    }

    @Override
    public boolean isOnEndingRequired() {
      return true;
    }

    @Override
    public boolean isEndRequired() {
      return true;
    }
  }
}
