package io.github.kubeinformer.internal.faults;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.stream.Stream;

/** One thing that goes wrong in one run of a test. Its text is the name of that run. */
public sealed interface Fault {
  /** What can happen to a write. */
  enum Mishap {
    CRASH("crash after"),
    REFUSAL("refused"),
    LOST_REPLY("reply lost");

    private final String words;

    Mishap(String words) {
      this.words = words;
    }
  }

  /** A run to compare the others with. */
  record None(boolean again) implements Fault {
    @Override
    public String toString() {
      return again ? "no fault, again" : "no fault";
    }
  }

  /** Strikes at a write, once so many equal ones have succeeded. */
  record AtWrite(Mishap mishap, Write write, int earlier) implements Fault {
    @Override
    public String toString() {
      return mishap.words + ": " + write + (earlier == 0 ? "" : " #" + (earlier + 1));
    }
  }

  /**
   * The informer gets its events only when all else is idle.
   *
   * @param oneByOne it then gets one event, so that the application sees each state on the way;
   *     otherwise it gets all of them, so that the application sees only the last
   */
  record Late(String informer, String cluster, boolean oneByOne) implements Fault {
    @Override
    public String toString() {
      return (oneByOne ? "slow informer: " : "late informer: ")
          + Text.printable(informer)
          + (cluster.equals(ObjectId.LOCAL) ? "" : " in cluster " + cluster);
    }
  }

  /** The application restarts while it has nothing to do. */
  record Restart() implements Fault {
    @Override
    public String toString() {
      return "restart at rest";
    }
  }

  /** Returns the words with which the name of each fault begins. */
  static List<String> beginnings() {
    return Stream.concat(
            Stream.of(Mishap.values()).map(mishap -> mishap.words),
            Stream.of("late informer", "slow informer", "restart at rest"))
        .toList();
  }
}
