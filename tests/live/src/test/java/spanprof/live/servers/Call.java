package spanprof.live.servers;

/**
 * A request as the client saw it.
 *
 * @param stalledMillis how long the client itself could not run meanwhile
 */
public record Call(String tag, double millis, double stalledMillis) {
  /** If all of the client's stall kept it from sending, or from reading the response. */
  public double leastMillis() {
    return Math.max(0, millis - stalledMillis);
  }
}
