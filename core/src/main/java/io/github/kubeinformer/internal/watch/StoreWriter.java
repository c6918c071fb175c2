package io.github.kubeinformer.internal.watch;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.wire.ObjectAssembler;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one watch's objects to its store, and warns of objects that are malformed or too large.
 * Confined to the strand.
 */
final class StoreWriter {
  private static final Logger log = LoggerFactory.getLogger(StoreWriter.class);

  private final Target target;
  private final Store store;
  private final LogBudget oddities;
  private final LogBudget refusals;
  private Store.@Nullable Staging list;

  StoreWriter(Target target, Store store, Timer timer) {
    this.target = target;
    this.store = store;
    this.oddities = new LogBudget(timer, 3);
    this.refusals = new LogBudget(timer, 10);
  }

  static ObjectAssembler assembler(Target of) {
    return new ObjectAssembler(of.type().apiVersion(), of.type().kind(), of.content());
  }

  /** Applies an event, and returns whether its type is a known one. */
  boolean event(String type, ScannedObject object) {
    switch (type) {
      case "ADDED", "MODIFIED" -> admit(object, store::put);
      case "DELETED" -> admit(object, store::remove);
      case "BOOKMARK" -> {}
      default -> {
        oddities.spend(
            more -> log.warn("Passing over an event of unknown type among {}.{}", target, more));
        return false;
      }
    }
    return true;
  }

  void beginList() {
    list = store.stage();
  }

  void item(ScannedObject object) {
    admit(object, requireNonNull(list)::add);
  }

  void publishList() {
    Store.Staging whole = requireNonNull(list);
    dropList();
    whole.publish();
  }

  void dropList() {
    list = null;
  }

  private void admit(ScannedObject object, Consumer<ScannedObject> destination) {
    if (object.key().name().isEmpty()) {
      oddities.spend(
          more -> log.warn("Passing over an object with no name among {}.{}", target, more));
      return;
    }
    // Otherwise a class that forgot Namespaced would quietly watch the whole cluster.
    if (!target.type().namespaced() && !object.key().namespace().isEmpty()) {
      throw new Failure.Abort(Failure.Kind.WRONG_SCOPE);
    }
    if (object.refusal() != null) {
      refusals.spend(
          more ->
              log.warn(
                  "Refusing {} among {}: it {}. Its key is cached, but it cannot be read.{}",
                  Text.quoted(object.key()),
                  target,
                  object.refusal(),
                  more));
    }
    destination.accept(object);
  }
}
