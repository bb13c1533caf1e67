package spanprof.live.readers;

import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import spanprof.live.readers.Profile.Sample;

/** One batch of wall-clock samples. */
public record Wall(Sample sample, String state, int count, long lastTime) {
  public static List<Wall> in(Profile profile) {
    return profile.events("profiler.WallClockSample").stream().map(Wall::of).toList();
  }

  private static Wall of(RecordedEvent event) {
    long time = event.getLong("startTime");
    return new Wall(new Sample(event.getThread("sampledThread"), time, event.getStackTrace()),
        event.getString("state"), event.getInt("samples"), time + event.getLong("timeSpan"));
  }
}
