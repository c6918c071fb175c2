package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceGoneException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.ObjectFeeds;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * One call of {@link Informer#whenMatches}. Its state is confined to the waiter's strand.
 *
 * @param <T> the bound type
 */
final class MatchWait<T extends HasMetadata> implements ObjectFeeds.Follower {
  private static final Duration PATIENCE_WITH_SERVER = Duration.ofSeconds(2);

  private final CachedInformer<T> informer;
  private final Predicate<? super T> condition;
  private final Waiter<T> waiter;
  private final ResourceKey key;
  private final String uid;

  /** The version that the caller gave. Older states are history, and are not tested. */
  private final long given;

  private long newest;

  /** The last state that was tested. Once it is cached, the wait keeps only its compressed form. */
  private Supplier<T> last;

  private volatile boolean newestIsMisfit;

  private MatchWait(
      CachedInformer<T> informer, T object, Predicate<? super T> condition, Waiter<T> waiter) {
    this.informer = informer;
    this.condition = condition;
    this.waiter = waiter;
    this.key = ResourceKey.of(object);
    this.uid = object.getMetadata().getUid();
    this.given = Text.number(object.getMetadata().getResourceVersion());
    this.newest = given;
    this.last = () -> object;
  }

  static <T extends HasMetadata> CompletionStage<T> begin(
      CachedInformer<T> informer,
      T object,
      Predicate<? super T> condition,
      Duration timeout,
      Callbacks callbacks,
      Timer clock) {
    try {
      check(informer, Objects.requireNonNullElseGet(object.getMetadata(), ObjectMeta::new));
    } catch (IllegalArgumentException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
    Waiter<T> waiter = new Waiter<>(callbacks);
    MatchWait<T> wait = new MatchWait<>(informer, object, condition, waiter);
    waiter.step(() -> wait.test(object));
    waiter.whenEnded(informer.objectFeeds().follow(wait.key, wait.given, wait));
    return waiter.limit(
        timeout,
        clock,
        wait::shortcoming,
        () -> informer.cache().gapIn(new Read(new Selection.Key(wait.key), Lens.KEYS)));
  }

  private static void check(CachedInformer<?> informer, ObjectMeta object) {
    Assert.isTrue(
        StringUtils.hasText(object.getName())
            && StringUtils.hasText(object.getUid())
            && Text.number(object.getResourceVersion()) >= 0,
        () ->
            Text.quoted(object.getName())
                + " has no UID or no numeric resourceVersion. Pass the object as the server"
                + " returned it.");
    ResourceKey key = new ResourceKey(object.getNamespace(), object.getName());
    informer.objectFeeds().checkScope(key);
    String selector = informer.definition().filter().labelSelector();
    Assert.isTrue(
        LabelSelector.parse(selector)
            .matches(Objects.requireNonNullElse(object.getLabels(), Map.of())),
        () ->
            "%s would never see %s, which does not match its label selector %s."
                .formatted(informer, Text.quoted(key), Text.quoted(selector)));
  }

  @Override
  public void changed(Change change, EventCause cause) {
    waiter.step(
        () -> {
          StoredObject state = change.after();
          if (!change.deleted()) {
            see(state);
          } else if (state.hasUid(uid) && state.version() >= given && !see(state)) {
            gone(isFinalState(change, cause));
          }
        });
  }

  /** Tells whether the change that takes the object out of the cache has brought its last state. */
  private boolean isFinalState(Change change, EventCause cause) {
    // Only the event of a deletion brings a state of its own.
    boolean told = cause == EventCause.WATCH && !change.after().equals(change.before());
    // The very change that takes an object out of a field selector may have met the condition.
    return told
        && !newestIsMisfit
        && informer.definition().filter().fieldSelector().isEmpty()
        && (!hasSelectors() || isOnServer().equals(Optional.of(false)));
  }

  @Override
  public void found(@Nullable StoredObject state, boolean reached) {
    waiter.step(
        () -> {
          if (state != null && state.hasUid(uid)) {
            see(state);
          } else if (reached && !mayEnterLater()) {
            gone(false);
          }
        });
  }

  @Override
  public void failed(RuntimeException why) {
    waiter.step(() -> waiter.fail(why));
  }

  /** Returns whether the state has ended the wait. */
  private boolean see(StoredObject state) {
    if (state.version() <= newest) {
      if (state.version() == newest
          && state.hasUid(uid)
          && informer.cache().decoder().tryDecode(state).isPresent()) {
        keep(state);
      }
      return false;
    } else if (!state.hasUid(uid)) {
      gone(false);
      return true;
    }
    newest = state.version();
    Optional<T> bound = informer.cache().decoder().tryDecode(state);
    newestIsMisfit = bound.isEmpty();
    if (bound.isEmpty()) {
      return false;
    }
    keep(state);
    return test(bound.get());
  }

  private void keep(StoredObject state) {
    last = () -> informer.cache().decoder().decode(state);
  }

  private boolean test(T state) {
    boolean matches = condition.test(state);
    if (matches) {
      waiter.complete(state);
    }
    return matches;
  }

  private boolean hasSelectors() {
    Definition.Filter filter = informer.definition().filter();
    return !filter.labelSelector().isEmpty() || !filter.fieldSelector().isEmpty();
  }

  /** A field selector may pick the object only later, as when a pod is given its node. */
  private boolean mayEnterLater() {
    return !informer.definition().filter().fieldSelector().isEmpty() && isOnServer().orElse(true);
  }

  /**
   * A watch does not say whether an object was deleted or has only left a selector, so this asks.
   * It lists, since an informer has no right to get. Returns nothing if the server does not answer.
   */
  private Optional<Boolean> isOnServer() {
    Target target =
        new Target(
            informer.id().cluster(),
            requireNonNull(informer.cache().type()),
            key.namespace(),
            "",
            FieldSelector.parse("").andName(key.name()).toString(),
            Content.METADATA);
    Request list = Request.get(target.path(), target.query()).with("Accept", target.accept("List"));
    try {
      Reply reply = informer.cluster().server().callInBackground(list, PATIENCE_WITH_SERVER);
      return reply.isSuccess()
          ? Optional.of(uid.equals(reply.body().at("/items/0/metadata/uid").asString("")))
          : Optional.empty();
    } catch (KubernetesClientException unanswered) {
      return Optional.empty();
    }
  }

  private void gone(boolean isFinal) {
    String how =
        isFinal
            ? " was deleted without meeting the condition."
            : " has left the cache. Its final state is not known, so it may have met the"
                + " condition.";
    waiter.fail(
        new ResourceGoneException(informer + ": " + Text.quoted(key) + how, last.get(), isFinal));
  }

  private String shortcoming() {
    return "%s: %s%s has not met the condition"
        .formatted(
            informer, Text.quoted(key), newestIsMisfit ? ", which does not fit its class," : "");
  }
}
