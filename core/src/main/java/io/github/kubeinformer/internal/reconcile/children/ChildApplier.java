package io.github.kubeinformer.internal.reconcile.children;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.Rights;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.Selectors;
import io.github.kubeinformer.internal.reconcile.write.WriteMemo;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies the children of one run's object. Confined to the run. */
public final class ChildApplier {

  /** An apply creates what is missing whatever version it names, and no object has this one. */
  private static final String ONLY_IF_MISSING = "1";

  private final RunContext run;
  private final Siblings siblings;
  private final Writer writer;
  private final Set<Address> wanted = new HashSet<>();
  private final Set<Address> applied = new HashSet<>();

  public ChildApplier(RunContext run, Siblings siblings) {
    this.siblings = siblings;
    this.run = run;
    this.writer = run.writer();
  }

  /** Tells whether the run has asked for a child, whatever came of that. */
  public boolean wants(Address child) {
    return wanted.contains(child.anyVersion());
  }

  @SuppressWarnings("unchecked") // It is bound to the argument's own class.
  public <C extends HasMetadata> C apply(
      String cluster, Tie tie, C child, Set<ApplyOption> options) {
    ObjectNode json = run.binding().toJson(child);
    String apiVersion = json.path("apiVersion").asString("");
    String kind = json.path("kind").asString("");
    if (apiVersion.isEmpty() || kind.isEmpty() || Json.metadata(json, "name").isEmpty()) {
      throw new TerminalReconcileException("A child needs an apiVersion, a kind and a name.");
    }

    List<CachedInformer<?>> ofKind = run.lookup().ofKind(cluster, apiVersion, kind);
    Address address =
        Desired.addressOf(
            json, cluster, run.lookup().typeOf(cluster, ofKind, json), writer.primary());
    wanted.add(address.anyVersion());
    Desired desired =
        Desired.of(json, address, tie, options, writer.primary(), writer.primaryUid());
    List<CachedInformer<?>> covering =
        ofKind.stream()
            .filter(informer -> Selectors.covers(informer, desired.json(), false))
            .toList();
    if (covering.isEmpty()) {
      throw run.lookup().uncovered(address);
    }
    CachedInformer<?> informer = covering.get(0);
    Rights rights = run.rights();
    if (tie == Tie.REFERENCE) {
      rights.need(informer, "", "create", "get", "patch");
      if (!desired.has(ApplyOption.RETAIN)) {
        // The API server may be set to ask this of whoever blocks an owner's deletion.
        rights.need(run.lookup().ofOwner(), "finalizers", "update");
      }
    } else {
      rights.needInAnyCluster(informer, "create", "delete", "get", "patch");
      run.refuseIfUnreachable(informer, address.key().namespace());
    }
    if (desired.has(ApplyOption.RECREATE)) {
      rights.need(informer, "", "delete");
    }
    JsonNode result =
        current(address, informer)
            .map(existing -> release(desired, update(desired, existing, covering)))
            .orElseGet(() -> create(desired, covering));
    applied.add(address);
    return (C) run.binding().bind(result, child.getClass());
  }

  /** Returns the latest state that the run could see. */
  private Optional<Provenance> current(Address address, CachedInformer<?> informer) {
    Optional<StoredObject> cached = informer.cache().get(address.key());
    if (writer.hasRemoved(address)) {
      return Optional.empty();
    }
    return writer
        .lastReply(address)
        .filter(reply -> cached.isPresent() || applied.contains(address))
        .map(reply -> Provenance.of(run, address, reply))
        .or(
            () ->
                cached.map(object -> Provenance.of(run, address, object.tree(), object.applied())));
  }

  private JsonNode create(Desired unmarked, List<CachedInformer<?>> covering) {
    Desired desired = marked(unmarked, false);
    Reply reply = send(desired, Map.of("resourceVersion", ONLY_IF_MISSING));
    if (reply.code() == 409) {
      // It exists, but is too new for the cache or lacks the labels.
      revealAndEnd(desired, covering, true);
    }
    return accept(desired, reply, covering.get(0));
  }

  private JsonNode update(Desired unmarked, Provenance existing, List<CachedInformer<?>> covering) {
    Address address = unmarked.address();
    CachedInformer<?> informer = covering.get(0);
    boolean guest = existing.isAnotherControllers() && !unmarked.has(ApplyOption.ADOPT);
    Desired desired =
        marked(
            guest ? unmarked.withReferenceOf(existing.object(), writer.primaryUid()) : unmarked,
            guest);
    claim(desired, existing, informer);
    FieldManagers managers = new FieldManagers(run, existing);
    List<Mark> earlier = earlierNames(existing);
    if (desired.has(ApplyOption.ONCE)) {
      return keep(desired, existing, earlier, informer);
    } else if (desired.has(ApplyOption.RECREATE) && Json.isDeleting(existing.object())) {
      throw new Recreation(run, existing, earlier).awaitItsEnd();
    }
    if (earlier.isEmpty() && !existing.applied().has(Applier.SHARED_MANAGER)) {
      Optional<JsonNode> unchanged = ifUnchanged(desired, existing, informer);
      if (unchanged.isPresent()) {
        return unchanged.get();
      }
    }
    List<CachedInformer<?>> blind =
        covering.stream()
            .filter(other -> !applied.contains(address) && other.cache().isFilled(address.key()))
            .filter(other -> run.reads().missed(other, address))
            .toList();
    if (!blind.isEmpty()) {
      revealAndEnd(desired, blind, blind.contains(informer));
    }

    JsonNode base = writer.keep(address, managers.takeOver(earlier));
    Map<String, String> conditions = new HashMap<>(Map.of("uid", Json.metadata(base, "uid")));
    // A first apply may change nothing, and its reply would then pass a change that the cache
    // lacks off as our own.
    if (existing.tie().isEmpty() || !run.memos().knows(address)) {
      conditions.put("resourceVersion", Json.metadata(base, "resourceVersion"));
    }
    Reply reply = send(desired, conditions);
    if (reply.code() == 422 && desired.has(ApplyOption.RECREATE)) {
      Recreation recreation = new Recreation(run, existing, earlier);
      if (recreation.isOnlyCompletedByAdmission(unmarked, reply)) {
        return remember(desired, writer.fetch(address).orElse(base), informer);
      }
      recreation.makeRoomFor(desired, base);
      return create(unmarked, covering);
    }
    JsonNode result = accept(desired, reply, informer);
    return managers.dropMarks(result, earlier.stream().map(Mark::applier).toList());
  }

  /**
   * Leaves a child's content as it is. Its owner may have a new UID, or this reconciler a new name.
   */
  private JsonNode keep(
      Desired desired, Provenance existing, List<Mark> earlier, CachedInformer<?> informer) {
    Address address = desired.address();
    FieldManagers managers = new FieldManagers(run, existing);
    JsonNode base = managers.takeOver(earlier);
    ObjectNode tied = desired.tied(base, writer.primaryUid());
    if (!tied.equals(base)) {
      base = writer.patch(address, writer.keep(address, base), (ObjectNode) Json.patch(base, tied));
    }
    JsonNode kept = managers.dropMarks(base, earlier.stream().map(Mark::applier).toList());
    return Selectors.keepsWhole(informer, address.type().apiVersion()) || writer.hasReply(address)
        ? kept
        : fetchOrEnd(address);
  }

  private JsonNode fetchOrEnd(Address address) {
    return writer
        .fetch(address)
        .orElseThrow(() -> run.next().repeatInstead(address.toString(), "has just been deleted"));
  }

  /**
   * An apply removes only a reference that its own manager has set, but any would have the child
   * collected.
   */
  private JsonNode release(Desired desired, JsonNode child) {
    if (!desired.has(ApplyOption.RETAIN) || !desired.changesReference(child, writer.primaryUid())) {
      return child;
    }
    return writer.patch(
        desired.address(),
        child,
        (ObjectNode) Json.patch(child, desired.tied(child, writer.primaryUid())));
  }

  /** Until a rival has applied its own fields, taking over the earlier name's would remove them. */
  private List<Mark> earlierNames(Provenance existing) {
    List<Mark> all = siblings.earlierNames(existing);
    List<Mark> certain =
        all.stream().filter(mark -> siblings.awaitedRival(mark).isEmpty()).toList();
    if (certain.size() < all.size()) {
      run.next().poll();
    }
    return certain;
  }

  private Desired marked(Desired desired, boolean guest) {
    return desired.with(
        siblings.mark(desired.address(), writer.primary(), desired.tie(), desired.terms(guest)));
  }

  /** Returns the child, if applying it is known to change nothing. */
  private Optional<JsonNode> ifUnchanged(
      Desired desired, Provenance existing, CachedInformer<?> informer) {
    Address address = desired.address();
    boolean whole = Selectors.keepsWhole(informer, address.type().apiVersion());
    boolean fromServer = writer.hasReply(address);
    JsonNode owned = existing.applied().path(run.applier().manager());
    WriteMemo memo = desired.memo(existing.object(), owned, whole);
    if (run.memos().holds(address, memo)) {
      // The cache of a metadata-only informer has nothing to return.
      return whole || fromServer ? Optional.of(existing.object()) : writer.fetch(address);
    } else if (whole && !fromServer && FieldSet.isApplied(desired, owned, existing.object())) {
      run.memos().put(address, memo);
      return Optional.of(existing.object());
    }
    return Optional.empty();
  }

  /**
   * Refuses an existing object that is not the owner's, and prepares to tie an untied one to it.
   */
  private void claim(Desired desired, Provenance existing, CachedInformer<?> informer) {
    if (!existing.isOwners()) {
      Optional<String> other = existing.otherOwner();
      if (other.isPresent() || !desired.has(ApplyOption.ADOPT)) {
        if (informer.cache().find(desired.address().key()).isEmpty()) {
          run.next().poll();
        }
        throw new TerminalReconcileException(refusal(desired.address(), other));
      }
    }
    // The API server may be set to ask this of whoever changes an object's owner references.
    if (desired.changesReference(existing.object(), writer.primaryUid())) {
      run.rights().need(informer, "", "delete");
    }
    if (existing.tie().isEmpty() && !(existing.isRetained() && desired.has(ApplyOption.RETAIN))) {
      // It may have just been orphaned, or be the child of the owner's successor.
      run.owner().checkLives();
    }
  }

  private String refusal(Address child, Optional<String> otherOwner) {
    return otherOwner
        .map(
            other ->
                "%s is controlled by %s, not by %s with UID %s. Give the child another name, or wait for it to be deleted. Not even ApplyOption.ADOPT takes it, unless you remove that annotation, label or reference first."
                    .formatted(child, other, writer.primary(), printable(writer.primaryUid())))
        .orElse(
            "%s exists, and was not made for %s, so it is left as it is. Give the child another name, delete that object, or take it over with ApplyOption.ADOPT."
                .formatted(child, writer.primary()));
  }

  /**
   * The run has built a child as if there were none, perhaps with a new password. So this restores
   * only what the informers select on, and ends the run, unless none of them could show the child.
   *
   * @param needed the first informer is the one that has to show it
   */
  private void revealAndEnd(Desired desired, List<CachedInformer<?>> blind, boolean needed) {
    Address address = desired.address();
    JsonNode live = fetchOrEnd(address);
    claim(desired, Provenance.of(run, address, live), blind.get(0));
    ObjectNode revealed = (ObjectNode) live.deepCopy();
    blind.forEach(informer -> Selectors.copySelectedFields(informer, desired.json(), revealed));
    List<CachedInformer<?>> showing =
        blind.stream().filter(informer -> Selectors.covers(informer, revealed, true)).toList();
    if (needed && !showing.contains(blind.get(0))) {
      throw run.lookup().uncovered(address);
    } else if (showing.isEmpty()) {
      return;
    } else if (revealed.equals(live)) {
      showing.forEach(informer -> run.waits().awaitVersion(informer, address, Json.version(live)));
    } else {
      writer.patch(address, live, (ObjectNode) Json.patch(live, revealed));
    }
    throw run.next().repeatInstead(address.toString(), "exists, but was not in the cache");
  }

  /** The conditions make sure that the object is the one whose owner was looked at. */
  private Reply send(Desired desired, Map<String, String> conditions) {
    ObjectNode body = desired.json().deepCopy();
    conditions.forEach(body.withObjectProperty("metadata")::put);
    Reply reply =
        writer.write(desired.address(), Request.forcedApply(desired.address().path(), body));
    // Another object has taken the name.
    return reply.faults("metadata.uid") ? Reply.conflict() : reply;
  }

  private JsonNode accept(Desired desired, Reply reply, CachedInformer<?> informer) {
    Address address = desired.address();
    JsonNode result = writer.accept(address, "apply", reply);
    if (!Selectors.covers(informer, result, true)) {
      throw run.lookup().uncovered(address);
    }
    return remember(desired, result, informer);
  }

  /** Notes that applying this would leave the child as the server has just given it. */
  private JsonNode remember(Desired desired, JsonNode result, CachedInformer<?> informer) {
    Address address = desired.address();
    JsonNode owned = writer.lastApplied(address).path(run.applier().manager());
    run.memos()
        .put(
            address,
            desired.memo(
                result, owned, Selectors.keepsWhole(informer, address.type().apiVersion())));
    return result;
  }
}
