package one.profiler.opentelemetry;

import io.opentelemetry.sdk.autoconfigure.spi.AutoConfigurationCustomizer;
import io.opentelemetry.sdk.autoconfigure.spi.AutoConfigurationCustomizerProvider;

/** Installs the bridge wherever the SDK configures itself, as in the OpenTelemetry Java agent. */
public final class SpanprofCustomizer implements AutoConfigurationCustomizerProvider {
  /** For the service loader. */
  public SpanprofCustomizer() {}

  @Override
  public void customize(AutoConfigurationCustomizer configuration) {
    SpanprofSpanProcessor.install(); // Before anything else uses a context.
    configuration.addTracerProviderCustomizer(
        (builder, properties) -> SpanprofSpanProcessor.installInto(builder));
  }

  /** Last, so that the sampler and the other processors are in place. */
  @Override
  public int order() {
    return Integer.MAX_VALUE;
  }
}
