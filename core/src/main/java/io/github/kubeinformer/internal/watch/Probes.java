package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.resource.ResourceType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Lets the watches of one resource share the answers to their probes. A busy server answers only
 * about 36 probes a second, and its version is the same for every namespace and selector. Failures
 * are not shared, since they may be about one namespace. Thread-safe.
 */
final class Probes {
  /** One watch's wish to know the server's version, which any probe that is sent later can meet. */
  final class Question {
    private final ResourceType type;
    private final Consumer<String> whenAnswered;

    // Guarded by the lock of Probes.
    private final long askedAt = ++clock;
    private long sentAt;

    private Question(ResourceType type, Consumer<String> whenAnswered) {
      this.type = type;
      this.whenAnswered = whenAnswered;
    }

    /** Says that this watch's own probe is being sent. */
    void sent() {
      synchronized (Probes.this) {
        sentAt = clock;
      }
    }

    /** Gives the answer to this watch's own probe to all who had asked before it was sent. */
    void share(String version) {
      List<Question> answered;
      synchronized (Probes.this) {
        withdraw();
        answered =
            open.stream()
                .filter(other -> other.type.equals(type) && other.askedAt <= sentAt)
                .toList();
        answered.forEach(open::remove);
      }
      answered.forEach(other -> other.whenAnswered.accept(version));
    }

    void withdraw() {
      synchronized (Probes.this) {
        open.remove(this);
      }
    }
  }

  // Guarded by this.
  private final Set<Question> open = new LinkedHashSet<>();
  private long clock;

  /** {@code whenAnswered} gets the version from another watch's probe, on that watch's thread. */
  synchronized Question ask(ResourceType type, Consumer<String> whenAnswered) {
    Question question = new Question(type, whenAnswered);
    open.add(question);
    return question;
  }
}
