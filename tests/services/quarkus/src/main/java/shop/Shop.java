package shop;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.time.Duration;

/** Each route is slow for every tenth id, and answers with its trace id and sampling decision. */
@Path("/")
public class Shop {
  private static final long SLOW_MILLIS = 80;

  private static long rank;

  @GET
  @Path("loop/{id}")
  @NonBlocking
  public String loop(int id) {
    if (id % 10 == 0) {
      rankOffers();
    }
    return trace();
  }

  @GET
  @Path("worker/{id}")
  public String worker(int id) throws InterruptedException {
    if (id % 10 == 0) {
      askWarehouse();
    }
    return trace();
  }

  @GET
  @Path("timer/{id}")
  public Uni<String> timer(int id) {
    Duration delay = Duration.ofMillis(id % 10 == 0 ? SLOW_MILLIS : 1);
    return Uni.createFrom().item(trace()).onItem().delayIt().by(delay);
  }

  @GET
  @Path("stuck/{id}")
  public String stuck(int id) throws InterruptedException {
    askForever();
    return trace();
  }

  @GET
  @Path("unanswered/{id}")
  public Uni<String> unanswered(int id) {
    return Uni.createFrom().nothing();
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

  private static void askWarehouse() throws InterruptedException {
    Thread.sleep(SLOW_MILLIS);
  }

  private static void askForever() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  private static String trace() {
    SpanContext ids = Span.current().getSpanContext();
    return ids.getTraceId() + " " + ids.isSampled();
  }
}
