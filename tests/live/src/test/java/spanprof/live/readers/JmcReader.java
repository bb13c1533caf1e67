package spanprof.live.readers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.jdk.JdkFilters;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ParserExtensionRegistry;
import org.openjdk.jmc.flightrecorder.parser.ValueField;
import org.openjdk.jmc.flightrecorder.stacktrace.FrameSeparator;
import org.openjdk.jmc.flightrecorder.stacktrace.FrameSeparator.FrameCategorization;
import org.openjdk.jmc.flightrecorder.stacktrace.StacktraceModel;

/**
 * JDK Mission Control. A sample counts only if it gets a place in the stack trace view.
 *
 * <p>Spans count as they leave its parser. Its store of overlapping events loses some and repeats
 * others, apparently where two of their times are exactly equal.
 */
final class JmcReader implements Reader {
  @Override
  public Counts count(Path file) throws Exception {
    List<String> tags = Collections.synchronizedList(new ArrayList<>());
    List<IParserExtension> extensions =
        new ArrayList<>(ParserExtensionRegistry.getParserExtensions());
    extensions.add(new IParserExtension() {
      @Override
      public IEventSinkFactory getEventSinkFactory(IEventSinkFactory store) {
        return new TagCollector(store, tags);
      }
    });
    IItemCollection events = JfrLoaderToolkit.loadEvents(List.of(file.toFile()), extensions);
    return new Counts(countInTree(events.apply(JdkFilters.EXECUTION_SAMPLE)),
        countInTree(events.apply(ItemFilters.type(Profile.CPU_TIME_SAMPLE))),
        Counts.tally(tags.stream()));
  }

  private static long countInTree(IItemCollection samples) {
    FrameSeparator byMethod = new FrameSeparator(FrameCategorization.METHOD, false);
    return new StacktraceModel(false, byMethod, samples).getRootFork().getItemsInFork();
  }

  private record TagCollector(IEventSinkFactory store, List<String> tags)
      implements IEventSinkFactory {
    @Override
    public IEventSink create(
        String type, String label, String[] category, String description, List<ValueField> fields) {
      IEventSink sink = store.create(type, label, category, description, fields);
      if (!type.equals(Profile.SPAN)) {
        return sink;
      }
      int tag = fields.stream().map(ValueField::getIdentifier).toList().indexOf("tag");
      return values -> {
        tags.add((String) values[tag]);
        sink.addEvent(values);
      };
    }

    @Override
    public void flush() {
      store.flush();
    }
  }
}
