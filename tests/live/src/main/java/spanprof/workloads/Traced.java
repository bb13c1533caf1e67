package spanprof.workloads;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import one.profiler.AsyncProfiler;
import one.profiler.opentelemetry.SpanprofSpanProcessor;

/** Uses the OpenTelemetry SDK, with no exporter. The first argument names the scenario. */
public final class Traced {
  public static final int LEAKED = 300_000;
  public static final int REPEATS = 300_000;

  private static SdkTracerProvider provider;
  private static Tracer tracer;

  private Traced() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("late")) {
      Context.current();
    }
    provider =
        SdkTracerProvider.builder().addSpanProcessor(SpanprofSpanProcessor.install()).build();
    tracer = provider.get("test");
    Traced.class.getDeclaredMethod(args[0]).invoke(null);
  }

  static void fanOut() {
    ExecutorService handlers = Executors.newFixedThreadPool(3);
    ExecutorService pool = Context.taskWrapping(Executors.newFixedThreadPool(2));
    CompletableFuture
        .allOf(IntStream.rangeClosed(1, FanOut.REQUESTS)
                .mapToObj(
                    request -> CompletableFuture.runAsync(() -> serve(request, pool), handlers))
                .toArray(CompletableFuture<?>[] ::new))
        .join();
    handlers.shutdown();
    pool.shutdown();
  }

  static void corners() throws Exception {
    Span early = start("early");
    AsyncProfiler.getInstance().execute(System.getProperty("start"));
    visit(early);
    early.end();

    Span parent = start("parent");
    Scope outer = parent.makeCurrent();
    visit(parent);
    request("child");
    outer.close();
    outer.close();
    parent.end();
    visit(parent);

    Span outlived = start("draft");
    Scope scope = outlived.makeCurrent();
    outlived.updateName("outlived").end();
    scope.close();

    Instant then = Instant.now().minusSeconds(1);
    Thread.sleep(50);
    tracer.spanBuilder("dated").setStartTimestamp(then).startSpan().end(then.plusMillis(20));

    Scope remote = caller(7, TraceFlags.getDefault()).makeCurrent();
    Scope unsampled = start("dropped").makeCurrent();
    request("dropped too");
    unsampled.close();
    remote.close();

    visit(start("never ended"));
    provider.shutdown();
  }

  /** More activations than the bridge holds, and more spans than the test's heap would. */
  static void leak() {
    Span endless = start("endless");
    for (int i = 0; i < REPEATS; i++) {
      visit(endless);
    }
    for (int i = 0; i < LEAKED; i++) {
      start("leaked");
    }
    request("afterwards");
    provider.shutdown();
  }

  /** A request that works, in ways that tie no thread to it, and one that truly waits. */
  static void unseen() throws Exception {
    Span neverCurrent = start("never current");
    Cpu.burn(50);
    neverCurrent.end();

    Span queued = start("queued");
    Thread.sleep(50);
    visit(queued);
    queued.end();

    Span handedOn = start("handed on");
    visit(handedOn);
    CompletableFuture<Scope> scope = new CompletableFuture<>();
    new Thread(() -> scope.complete(handedOn.makeCurrent())).start();
    scope.join();
    Cpu.burn(50);
    scope.join().close();
    handedOn.end();
  }

  static void late() {
    request("first");
    request("second");
  }

  private static void serve(int request, ExecutorService pool) {
    Context caller = caller(request, TraceFlags.getSampled());
    Span span = tracer.spanBuilder("GET").setParent(caller).startSpan();
    Scope scope = span.makeCurrent();
    FanOut.serve(request, pool);
    scope.close();
    span.updateName("GET /orders").end();
  }

  private static Context caller(int request, TraceFlags flags) {
    return Context.root().with(Span.wrap(SpanContext.createFromRemoteParent(
        FanOut.traceId(request), "00f067aa0ba902b7", flags, TraceState.getDefault())));
  }

  private static Span start(String name) {
    return tracer.spanBuilder(name).startSpan();
  }

  private static void visit(Span span) {
    span.makeCurrent().close();
  }

  private static void request(String name) {
    Span span = start(name);
    visit(span);
    span.end();
  }
}
