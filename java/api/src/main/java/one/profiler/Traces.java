package one.profiler;

/**
 * Records work that moves between threads. This is for bridges to tracing libraries; applications
 * use {@link Span}.
 *
 * <p>An <i>operation</i> is what a tracing library calls a span: it has a name, a start and an end,
 * and may run on any number of threads. An <i>activation</i> is one stretch of it on one thread.
 * Times are those of {@link Recording#timestamp()}, and a start of 0 records nothing. As in
 * {@link Span}, no method throws, blocks or allocates.
 */
public final class Traces {
  private static final int ACTIVATION = 0;
  private static final int OPERATION = 1;
  private static final int LINK_OUT = 2;
  private static final int LINK_IN = 3;
  private static final long NO_THREAD = 0;

  private Traces() {}

  /** The ids of an operation. */
  public static final class Id {
    final long traceHigh;
    final long traceLow;
    final long operation;
    final long parent;

    /**
     * Names an operation.
     *
     * @param traceHigh the first half of the trace id
     * @param traceLow its second half
     * @param operation the operation's own id
     * @param parent the id of its parent in this process, or 0
     */
    public Id(long traceHigh, long traceLow, long operation, long parent) {
      this.traceHigh = traceHigh;
      this.traceLow = traceLow;
      this.operation = operation;
      this.parent = parent;
    }
  }

  /**
   * Names the current thread, so that another can record its activations later.
   *
   * @return a handle, or 0 when nothing is recording
   */
  public static long currentThread() {
    return AgentLink.isRecording() ? AgentLink.threadKey(ThreadIds.current()) : 0;
  }

  /**
   * Says, from any thread, that a platform thread is in an activation, so that its waits are
   * sampled. One caller at a time may do so for each thread.
   *
   * @param thread the thread that was seen
   * @param since when the activation began, or 0 once it is over
   * @return a handle like that of {@link #currentThread()}, or 0
   */
  public static long mark(Thread thread, long since) {
    try {
      return thread != null && AgentLink.isConnected() ? AgentLink.mark(ThreadIds.of(thread), since)
                                                       : 0;
    } catch (UnsatisfiedLinkError olderAgent) {
      return 0;
    }
  }

  /**
   * Ends an activation of the current thread, without recording it yet.
   *
   * @param startTime the result of {@link Span#start()} on this thread
   * @return the time, or 0 if the activation cannot be recorded
   */
  public static long leave(long startTime) {
    return AgentLink.endSpan(startTime) ? AgentLink.now() : 0;
  }

  /**
   * Records an activation, from any thread. To other tools it is a span with the given tag.
   *
   * @param id of its operation
   * @param thread from {@link #currentThread()} on the thread where it ran
   * @param startTime from {@link Span#start()}
   * @param endTime from {@link #leave}
   * @param tag the operation's name
   */
  public static void activation(Id id, long thread, long startTime, long endTime, String tag) {
    if (id != null && thread != 0 && endTime != 0) {
      record(ACTIVATION, id, thread, startTime, endTime, tag);
    }
  }

  /**
   * Notes, from any thread, whose an activation is that goes on for long. Should it never end, its
   * thread is then known to hang in this request.
   *
   * @param id of the outermost operation that it is part of
   * @param thread as for {@link #activation}
   * @param startTime when the activation began
   */
  public static void takenUp(Id id, long thread, long startTime) {
    if (id != null && thread != 0) {
      record(LINK_IN, id, thread, startTime, startTime, null);
    }
  }

  /**
   * Notes, from any thread, that an operation may run where the bridge cannot see it. The time
   * between its activations is then not taken for idle.
   *
   * @param id of the operation
   * @param time any time since it started
   * @param tag its name so far
   */
  public static void unseen(Id id, long time, String tag) {
    if (id != null) {
      record(ACTIVATION, id, NO_THREAD, time, time, tag);
    }
  }

  /**
   * Notes, from any thread, that a request has not ended. This holds only if it is repeated every
   * second.
   *
   * @param id of its operation
   * @param startTime when it started
   * @param now a later time
   * @param tag its name so far
   */
  public static void stillOpen(Id id, long startTime, long now, String tag) {
    if (id != null && now > startTime) {
      record(ACTIVATION, id, NO_THREAD, startTime, now, tag);
    }
  }

  /**
   * Records a whole operation, from any thread.
   *
   * @param id of the operation
   * @param startTime when it started
   * @param endTime when it ended
   * @param tag its name
   */
  public static void operation(Id id, long startTime, long endTime, String tag) {
    if (id != null) {
      record(OPERATION, id, currentThread(), startTime, endTime, tag);
    }
  }

  /**
   * Notes that the current thread hands work on.
   *
   * @param link any number, which the receiver passes to {@link #linkIn}
   */
  public static void linkOut(long link) {
    link(LINK_OUT, link);
  }

  /**
   * Notes that the current thread takes work up.
   *
   * @param link as given to {@link #linkOut}
   */
  public static void linkIn(long link) {
    link(LINK_IN, link);
  }

  private static void link(int role, long link) {
    long thread = currentThread();
    if (thread != 0) {
      long now = AgentLink.now();
      AgentLink.emitTraced(role, thread, now, now, null, 0, 0, link, 0);
    }
  }

  private static void record(int role, Id id, long thread, long start, long end, String tag) {
    if (start != 0 && AgentLink.isRecording()) {
      AgentLink.emitTraced(
          role, thread, start, end, tag, id.traceHigh, id.traceLow, id.operation, id.parent);
    }
  }
}
