package org.apache.clinic;

import net.sorting.Sorter;

/** An application in a namespace that is full of libraries. */
public final class Visits {
  public static void list(int request) throws InterruptedException {
    Thread.sleep(1);
    if (request % 20 == 19) {
      sortByOwner();
    }
  }

  private static void sortByOwner() {
    Sorter.sortFor(60);
  }

  private Visits() {}
}
