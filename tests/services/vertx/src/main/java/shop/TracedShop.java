package shop;

import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.vertx.core.VertxOptions;
import io.vertx.tracing.opentelemetry.OpenTelemetryOptions;
import one.profiler.opentelemetry.SpanprofSpanProcessor;

/** The shop under vertx-opentelemetry. The argument says who builds the SDK. */
public final class TracedShop {
  private TracedShop() {}

  public static void main(String[] args) {
    if (args[0].equals("autoconfigured")) {
      AutoConfiguredOpenTelemetrySdk.initialize();
    } else {
      SdkTracerProvider provider = SdkTracerProvider.builder()
                                       .setSampler(Sampler.traceIdRatioBased(0.1))
                                       .addSpanProcessor(SpanprofSpanProcessor.install())
                                       .build();
      OpenTelemetrySdk.builder().setTracerProvider(provider).buildAndRegisterGlobal();
    }
    Shop.serve(new VertxOptions().setTracingOptions(new OpenTelemetryOptions()), true);
  }
}
