package spanprof.request;

/**
 * When a request came, for {@link Request#begin}. Call once its first bytes have been read.
 *
 * <p>Only the kernel knows how long bytes lay unread. Asking costs as much as all the rest of a
 * request's hooks, so it is done every 1 to 3 ms, and for every request only while they are found
 * to be late. A socket is a channel of java.nio, an Integer descriptor, or null.
 */
public final class Arrival {
  private static final Member DESCRIPTOR = Member.of("fdVal");
  private static final Gauge OF_POOLS = new Gauge();

  /** Threads may race here: that only changes which request is asked about. */
  static final class Gauge {
    private static final long STALL = 4 * Ticks.MILLISECOND;
    private static final long WATCH_AFTER_LATE = 20 * Ticks.MILLISECOND;

    private long lastAsked;
    private long askAllUntil;

    /**
     * The earlier of {@code known} and the kernel's time, where they differ by over {@code slack}.
     */
    long arrival(Object socket, long known, long now, long slack) {
      long silence = now - lastAsked;
      // No wait that is shorter than the slack would count.
      if (silence < Ticks.MILLISECOND + slack / 2 && now >= askAllUntil) {
        return known;
      }
      lastAsked = now;
      Object descriptor = socket instanceof Integer ? socket : DESCRIPTOR.find(socket);
      long age = descriptor == null ? 0 : Natives.ageOfData((Integer) descriptor);
      if (now - age < known - slack) {
        askAllUntil = now + WATCH_AFTER_LATE;
        return Math.max(now - age, 1);
      }
      // The first request after a stall may be one that has only just come.
      if (silence > STALL) {
        askAllUntil = Math.max(askAllUntil, now + Ticks.MILLISECOND);
      }
      return known;
    }
  }

  private Arrival() {}

  /** The time on the recording's clock, which is never 0. */
  public static long now() {
    return Natives.now();
  }

  /** For a thread that reads the sockets itself, and so leaves them unread while it is busy. */
  public static long onEventLoop(Object socket) {
    Current current = Current.get();
    if (current.arrivals == null) {
      current.arrivals = new Gauge();
    }
    long now = now();
    return current.arrivals.arrival(socket, now, now, 0);
  }

  /**
   * For a pool's worker.
   *
   * @param handedOver when the poller gave the connection to the pool, or 0 if that was not seen
   */
  public static long inPool(Object socket, long handedOver) {
    long now = now();
    if (handedOver < Lifecycle.since()) {
      return new Gauge().arrival(socket, now, now, 0);
    }
    return OF_POOLS.arrival(socket, handedOver, now, Gauge.STALL);
  }
}
