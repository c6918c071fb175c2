package io.github.kubeinformer.internal.store;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Binds stored objects to one informer's Java type, and notes those that do not fit. Thread-safe.
 *
 * @param <T> the bound type
 */
public final class Decoder<T> {

  private static final Logger log = LoggerFactory.getLogger(Decoder.class);

  private static final String CURE =
      "Correct the object or the class. If the field needs a Jackson module, declare a"
          + " KubernetesSerialization bean that has it.";

  private final String informer;
  private final Class<T> type;
  private final Binding binding;
  private final ObjectFaults misfits = new ObjectFaults();
  private final LogBudget lines;

  /** {@code informer} begins each message, as in "Informer 'pods'". */
  public Decoder(String informer, Class<T> type, Binding binding, Timer timer) {
    this.informer = informer;
    this.type = type;
    this.binding = binding;
    this.lines = new LogBudget(timer, 10);
  }

  public ObjectFaults misfits() {
    return misfits;
  }

  public T decode(StoredObject object) {
    String reason = object.refusal();
    if (reason == null) {
      try {
        return binding.bind(object.json(), type);
      } catch (ResourceBindingException unfit) {
        reason = requireNonNull(unfit.getMessage());
      }
    }
    String message = informer + ": " + Text.quoted(object.key()) + " " + reason + ".";
    if (misfits.add(object, reason) && object.refusal() == null) {
      lines.spend(more -> log.warn("{} {}{}", message, CURE, more));
    }
    throw new ResourceBindingException(message);
  }

  /** See {@link Binding#warmUp}. */
  public void warmUp(Supplier<Stream<StoredObject>> objects) {
    binding.warmUp(type, () -> objects.get().map(StoredObject::json));
  }

  /** Returns nothing if the object does not fit. */
  public Optional<T> tryDecode(StoredObject object) {
    try {
      return Optional.of(decode(object));
    } catch (ResourceBindingException reported) {
      return Optional.empty();
    }
  }
}
