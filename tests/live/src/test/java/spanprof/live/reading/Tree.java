package spanprof.live.reading;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * A call tree in a form that has no order of ties. A fork's children are the first frames of its
 * branches. A frame's only child is the next frame of its branch, or the fork at the branch's end.
 */
record Tree(String label, double weight, List<Tree> children) {
  static final String FORK = "(fork)";

  Tree {
    // Two libraries can have a function of the same name.
    Comparator<Tree> order =
        Comparator.comparing(Tree::label)
            .thenComparing(Tree::weight)
            .thenComparing(tree -> tree.children.stream().map(Tree::label).toList().toString());
    children = children.stream().sorted(order).toList();
  }

  /** Reads what `tree --json` prints, with the figures under the given key as weights. */
  static Tree parse(JsonNode fork, String key) {
    List<Tree> branches = new ArrayList<>();
    for (JsonNode branch : fork.required("branches")) {
      Tree rest = parse(branch.required("fork"), key);
      JsonNode frames = branch.required("frames");
      for (int i = frames.size() - 1; i >= 0; i--) {
        JsonNode frame = frames.get(i);
        String label = frame.required("name").asText() + frame.path("descriptor").asText();
        rest = new Tree(label, frame.required(key).doubleValue(), List.of(rest));
      }
      assertTrue(branches.isEmpty() || branches.get(branches.size() - 1).weight >= rest.weight,
          rest.label + " comes after a lighter branch");
      branches.add(rest);
    }
    // A tree of no samples has no unit either.
    return new Tree(FORK, fork.path(key).doubleValue(), branches);
  }

  void assertMatchedBy(Tree actual, double relativeError, Supplier<String> place) {
    Supplier<String> here = () -> place.get() + " > " + label;
    assertEquals(labels(), actual.labels(), here);
    assertEquals(weight, actual.weight, weight * relativeError, here);
    for (int i = 0; i < children.size(); i++) {
      children.get(i).assertMatchedBy(actual.children.get(i), relativeError, here);
    }
  }

  private List<String> labels() {
    return children.stream().map(Tree::label).toList();
  }
}
