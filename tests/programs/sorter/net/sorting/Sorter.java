package net.sorting;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** A library that is on no list. */
public final class Sorter {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static volatile long steps;

  public static void sortFor(long millis) {
    long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000;
    while (++steps % 10_000 != 0 || THREADS.getCurrentThreadCpuTime() < end) {
      continue;
    }
  }

  private Sorter() {}
}
