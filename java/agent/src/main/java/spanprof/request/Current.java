package spanprof.request;

/**
 * The request that the calling thread works on, which is at most one at a time. Entering another
 * suspends it until the matching {@link #leave}.
 */
public final class Current {
  private static final Member THREAD_ID = Member.of("tid");

  // Tokens, besides a Request to go back to.
  private static final Object NO_REQUEST = new Object();
  private static final Object UNCHANGED = new Object();

  private static final ThreadLocal<Current> OF_THREAD = new ThreadLocal<Current>() {
    @Override
    protected Current initialValue() {
      return new Current();
    }
  };

  final long threadId = idOf(Thread.currentThread());

  /** Null while it is in none. Its request may be over. */
  Stretch stretch;

  Arrival.Gauge arrivals;

  /** Null until there is one. */
  UntoldSpans untoldSpans;

  private long threadKey;

  private Current() {}

  static Current get() {
    return OF_THREAD.get();
  }

  /** Null if there is none, or it is over. */
  public static Request request() {
    return get().liveRequest();
  }

  /**
   * The thread works on this request from now on; with null, or one that is over, on none.
   *
   * @return a token for {@link #leave}, never null
   */
  public static Object enter(Request request) {
    return enter(request, 0);
  }

  /** Likewise, for work that has been in a queue since a time from {@link Arrival#now}. */
  public static Object enter(Request request, long queuedAt) {
    Current current = get();
    Request previous = current.liveRequest();
    if (request != null && request == previous) {
      return UNCHANGED;
    }
    current.switchTo(request == null || request.isOver() ? null : request.addStretch(queuedAt));
    return previous == null ? NO_REQUEST : previous;
  }

  /** Goes back to what the thread did before it got the token. A null token does nothing. */
  public static void leave(Object token) {
    if (token != null && token != UNCHANGED) {
      enter(token == NO_REQUEST ? null : (Request) token);
    }
  }

  /** For the top of a worker's loop, where it is in no request whatever happened before. */
  public static void clear() {
    get().switchTo(null);
  }

  /** Takes up a stretch that was queued. */
  static Object enter(Stretch queued) {
    Current current = get();
    Request previous = current.liveRequest();
    current.switchTo(queued);
    return previous == null ? NO_REQUEST : previous;
  }

  /** Gives the time. */
  static long leaveForGood(Request request) {
    Current current = get();
    Stretch own = current.stretch;
    if (own == null || own.request != request) {
      return Natives.now();
    }
    current.switchTo(null);
    return own.end;
  }

  Request liveRequest() {
    return stretch == null || stretch.request.isOver() ? null : stretch.request;
  }

  long threadKey() {
    if (threadKey == 0) {
      threadKey = Natives.threadKey(threadId);
    }
    return threadKey;
  }

  /** Not from Thread.getId(), which a subclass can make lie or block. */
  private static long idOf(Thread thread) {
    FieldReader reader = FieldReader.installed;
    return reader != null ? reader.idOf(thread) : (Long) THREAD_ID.get(thread);
  }

  private void switchTo(Stretch next) {
    if (stretch != null) {
      stretch.end = Natives.leave(threadId, stretch.start);
      stretch = null;
    }
    if (next != null) {
      next.threadKey = threadKey();
      next.request.noteThread(threadKey);
      next.start = Natives.enter(threadId, Thread.currentThread());
      stretch = next;
    }
  }
}
