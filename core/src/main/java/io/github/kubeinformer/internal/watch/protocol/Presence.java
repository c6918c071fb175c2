package io.github.kubeinformer.internal.watch.protocol;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.List;

/**
 * Whether the server serves a resource. It is absent only once discovery has said so twice in a
 * row, since a restarting server leaves resources out for a moment. The second look waits, unless
 * the server says that it has finished starting.
 */
public enum Presence {
  ASSUMED,
  DOUBTED,
  ABSENT;

  /** The result of one discovery. */
  public sealed interface Verdict {}

  public record Served(ResourceType type) implements Verdict {}

  /**
   * A valid discovery document lacks the resource. A bare 404, which any proxy can give, is not
   * enough.
   *
   * @param otherVersions the versions of the resource's group, if the requested version is not
   *     among them
   * @param confirmed discovery has said so again, after the server had said that it was ready
   */
  public record NotServed(List<String> otherVersions, boolean confirmed) implements Verdict {
    public Failure failure() {
      return Failure.of(Failure.Kind.NOT_SERVED, printable(String.join(", ", otherVersions)));
    }
  }

  /** The server answers, but has no discovery to speak of, as with fabric8's mock. */
  public record Unknown() implements Verdict {}

  public record Failed(Failure failure) implements Verdict {}

  public Presence after(Verdict verdict) {
    if (verdict instanceof NotServed missing) {
      return this == ASSUMED && !missing.confirmed() ? DOUBTED : ABSENT;
    }
    return verdict instanceof Served ? ASSUMED : unconfirmed();
  }

  /**
   * Returns the presence after a result that shows neither that the resource is served nor that it
   * is not.
   */
  Presence unconfirmed() {
    return this == DOUBTED ? ASSUMED : this;
  }

  /**
   * Returns the wait before the next discovery. It is longer if a second "not served" would empty a
   * cache.
   */
  public Duration nextLook(boolean cacheAtStake) {
    return this == DOUBTED
        ? Duration.ofSeconds(cacheAtStake ? 5 : 1)
        : Timer.between(Duration.ofSeconds(5), Duration.ofSeconds(10));
  }
}
