package shop;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Scope;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;

/** Each route is slow for every tenth id, and answers with its trace id and sampling decision. */
public final class Shop {
  private static final long SLOW_MILLIS = 80;

  private static long rank;

  private Shop() {}

  /** For the OpenTelemetry Java agent, which names the spans itself. */
  public static void main(String[] args) {
    serve(new VertxOptions(), false);
  }

  static void serve(VertxOptions options, boolean namesSpans) {
    Vertx vertx = Vertx.vertx(options);
    Router router = Router.router(vertx);
    if (namesSpans) {
      router.get("/:route/:id").handler(request -> {
        Span.current().updateName("GET /" + request.pathParam("route") + "/:id");
        request.next();
      });
    }
    router.get("/loop/:id").handler(Shop::loop);
    router.get("/worker/:id").handler(Shop::worker);
    router.get("/timer/:id").handler(Shop::timer);
    router.get("/stuck/:id").handler(Shop::stuck);
    router.get("/unanswered/:id").handler(request -> {});
    vertx.createHttpServer()
        .requestHandler(router)
        .listen(0, "127.0.0.1")
        .onSuccess(
            server -> System.out.println("Listening on: http://127.0.0.1:" + server.actualPort()));
  }

  private static void loop(RoutingContext request) {
    if (isSlow(request)) {
      rankOffers();
    }
    request.end(trace());
  }

  private static void worker(RoutingContext request) {
    String trace = trace();
    request.vertx()
        .executeBlocking(
            ()
                -> {
              if (isSlow(request)) {
                askWarehouse();
              }
              return trace;
            },
            false)
        .onSuccess(request::end);
  }

  private static void timer(RoutingContext request) {
    String trace = trace();
    request.vertx().setTimer(isSlow(request) ? SLOW_MILLIS : 1, timer -> request.end(trace));
  }

  private static void stuck(RoutingContext request) {
    request.vertx().executeBlocking(() -> {
      askForever();
      return null;
    }, false);
  }

  private static boolean isSlow(RoutingContext request) {
    return Integer.parseInt(request.pathParam("id")) % 10 == 0;
  }

  /** Keeps the thread on a CPU, or ready for one. */
  private static void rankOffers() {
    long end = System.nanoTime() + SLOW_MILLIS * 1_000_000;
    while (System.nanoTime() < end) {
      for (int i = 0; i < 10_000; i++) {
        rank = rank * 31 + i;
      }
    }
  }

  /** Half of it is in many child spans, each too short for polling to see. */
  private static void askWarehouse() throws InterruptedException {
    long end = System.nanoTime() + SLOW_MILLIS * 1_000_000;
    Thread.sleep(SLOW_MILLIS / 2);
    while (System.nanoTime() < end) {
      Span query = GlobalOpenTelemetry.getTracer("shop").spanBuilder("query").startSpan();
      Scope scope = query.makeCurrent();
      Thread.sleep(1);
      scope.close();
      query.end();
    }
  }

  private static void askForever() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  private static String trace() {
    SpanContext ids = Span.current().getSpanContext();
    return ids.getTraceId() + " " + ids.isSampled();
  }
}
