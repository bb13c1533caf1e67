package one.profiler;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/**
 * The Java end of the agent's JNI bridge. The agent finds this class by name in every class loader
 * and binds its natives, so the jar never loads a library.
 */
final class AgentLink {
  /** Must equal the agent's SampleHistory::kSlots. */
  private static final int SAMPLE_SLOTS = 1 << 14;

  private static final int RECORDING = 1;

  /** Waits are being sampled, so the agent needs to know which threads are inside a span. */
  private static final int WATCHING = 2;

  /** Written by the agent: 0 without one, odd while recording, raised at each start and stop. */
  private static volatile int generation;

  /** The newest sample time of the threads in each slot. Published by the first generation. */
  private static LongBuffer lastSampleTimes;

  /**
   * The virtual threads whose waits the agent polls, in slots that it hands out. A thread writes
   * its slot only while it has it, and the agent clears a slot only while nobody does.
   */
  private static Object[] polledThreads;

  static {
    try {
      register();
    } catch (UnsatisfiedLinkError noAgent) {
      // An agent that is attached later connects the classes it finds.
    }
  }

  private AgentLink() {}

  static boolean isConnected() {
    return generation != 0;
  }

  static boolean isRecording() {
    return (generation & RECORDING) != 0;
  }

  /** The time, or 0 when nothing is recording. */
  static long startSpan() {
    int gate = generation;
    if ((gate & RECORDING) == 0) {
      return 0;
    }
    return (gate & WATCHING) == 0 ? now() : startWatchedSpan();
  }

  private static long startWatchedSpan() {
    long timeOrSlot = open(ThreadIds.current());
    if (timeOrSlot >= 0) {
      return timeOrSlot;
    }
    int slot = (int) ~timeOrSlot;
    polledThreads[slot] = Thread.currentThread();
    return openedAt(slot);
  }

  /** Whether a span that ends now may be recorded. */
  static boolean endSpan(long start) {
    int gate = start == 0 ? 0 : generation;
    if ((gate & WATCHING) != 0) {
      close(start, ThreadIds.current());
    }
    return (gate & RECORDING) != 0;
  }

  /** Whether a span that is reported afterwards may be recorded. */
  static boolean emitSpan(long start) {
    int gate = start == 0 ? 0 : generation;
    if ((gate & WATCHING) != 0) {
      long thread = ThreadIds.current();
      watch(thread);
      closeIfOpen(start, thread);
    }
    return (gate & RECORDING) != 0;
  }

  /** False is exact. True can come from another thread in the same slot; the agent checks it. */
  static boolean mayHaveSampleSince(long thread, long time) {
    return lastSampleTimes.get((int) thread & (SAMPLE_SLOTS - 1)) >= time;
  }

  /** Called by the agent. Allocates all that the span calls need, so that they cannot fail. */
  private static void connect(ByteBuffer sampleTimes, Object[] threads) {
    TagCache.prepare();
    ThreadIds.current();
    polledThreads = threads;
    lastSampleTimes = sampleTimes.order(ByteOrder.nativeOrder()).asLongBuffer();
  }

  private static native void register();

  /** The time, or the complement of the thread's new slot. */
  private static native long open(long thread);

  /** The time from which the thread in this slot is sampled; a later one would miss samples. */
  private static native long openedAt(int slot);

  /** Always negative. Applications ship their own copies of this class, so signatures are fixed. */
  private static native int close(long start, long thread);

  /** For a start that may as well be a mere timestamp. */
  private static native void closeIfOpen(long start, long thread);

  private static native void watch(long thread);

  /** Thread.tid, made accessible. */
  static native Field threadIdField();

  static native long now();

  static native long frequency();

  /** Returns the tag's id, or a negative number once the agent's table is full. */
  static native int defineTag(String tag);

  static native void end(long start, long thread, int tagId, boolean ifProfiled);

  static native void emit(long start, long end, long thread, int tagId, boolean ifProfiled);

  static native long threadKey(long thread);

  /** Gives the key of that platform thread, or 0. An older agent leaves this unbound. */
  static native long mark(long thread, long since);

  static native void emitTraced(int role, long threadKey, long start, long end, String tag,
      long traceHigh, long traceLow, long id, long parent);

  static native void emitText(
      long start, long end, long thread, String tag, int tagLength, boolean ifProfiled);
}
