package io.github.kubeinformer.internal.reconcile.children;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.Owner;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.WriteLog;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies the children of one run's object. Thread-safe. */
public final class ChildApplier {
  private final RunContext run;
  private final Supplier<Identity> identity;
  private final Set<Address> wanted = ConcurrentHashMap.newKeySet();
  private final Set<Address> applied = ConcurrentHashMap.newKeySet();

  public ChildApplier(RunContext run, Supplier<Identity> identity) {
    this.run = run;
    this.identity = identity;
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
    Owner owner = run.owner();
    List<CachedInformer<?>> ofKind = run.lookup().ofKind(cluster, apiVersion, kind);
    Address address =
        Desired.addressOf(
            json, cluster, run.lookup().typeOf(cluster, ofKind, json), owner.address());
    wanted.add(address.anyVersion());
    Desired desired = Desired.of(json, address, tie, options, owner.address(), owner.uid());
    Sight sight = Sight.of(run, desired, ofKind, applied.contains(address));
    noteRights(desired, sight.informer());
    if (tie == Tie.LABEL) {
      run.refuseIfUnreachable(sight.informer(), address.key().namespace());
    }
    JsonNode result =
        sight
            .current()
            .map(existing -> update(desired, existing, sight))
            .orElseGet(() -> create(desired, sight));
    applied.add(address);
    return (C) run.binding().bind(result, child.getClass());
  }

  private void noteRights(Desired desired, CachedInformer<?> informer) {
    boolean inAnyCluster = desired.tie() == Tie.LABEL;
    run.rights().need(informer, "", inAnyCluster, "create", "get", "patch");
    if (inAnyCluster || desired.has(ApplyOption.RECREATE)) {
      run.rights().need(informer, "", inAnyCluster, "delete");
    }
    if (!inAnyCluster && !desired.has(ApplyOption.RETAIN)) {
      // The API server may be set to ask this of whoever blocks an owner's deletion.
      run.rights().need(run.lookup().ofOwner(), "finalizers", false, "update");
    }
  }

  private JsonNode create(Desired unmarked, Sight sight) {
    Address address = unmarked.address();
    Desired desired = unmarked.with(markFor(unmarked, false), MissingNode.getInstance());
    Optional<JsonNode> created = run.writer().create(address, desired.json());
    if (created.isPresent()) {
      return remember(desired, created.get(), sight);
    }
    // It exists, but is too new for the cache or is outside the selectors.
    Provenance existing = Provenance.of(run, address, run.fetchOrEnd(address));
    claim(unmarked, existing, sight);
    sight.endIfItCanBeShown(existing.object());
    return update(unmarked, existing, sight);
  }

  private JsonNode update(Desired desired, Provenance known, Sight sight) {
    Address address = desired.address();
    return run.writer()
        .retrying(
            address,
            known.object(),
            current -> updateOnce(desired, known.orLater(run, current), sight))
        .orElseThrow(() -> run.writer().conflict(address, "apply", known.object()))
        .orElseGet(() -> create(desired, sight));
  }

  /** Returns nothing if it has deleted the child, which is to be created anew. */
  private Optional<JsonNode> updateOnce(Desired unmarked, Provenance existing, Sight sight) {
    boolean guest = existing.isAnotherControllers() && !unmarked.has(ApplyOption.ADOPT);
    Mark mark = markFor(unmarked, guest);
    Desired desired = unmarked.with(mark, existing.object());
    if (existing.isRetainedByAnotherThan(mark.applier())) {
      desired = desired.retained(run.owner().uid());
    } else if (guest) {
      desired = desired.withReferenceOf(existing.object(), run.owner().uid());
    }
    claim(desired, existing, sight);
    List<Mark> renamed = identity.get().renamedOn(existing, mark.terms());
    FieldManagers managers = new FieldManagers(run.writer(), mark.applier(), existing);
    if (desired.has(ApplyOption.ONCE)) {
      JsonNode base = managers.takeOver(renamed);
      JsonNode kept = tidy(desired, base, desired.tied(base, run.owner().uid()), renamed);
      return Optional.of(sight.hasWhole() ? kept : run.fetchOrEnd(desired.address()));
    } else if (desired.has(ApplyOption.RECREATE) && Json.isDeleting(existing.object())) {
      throw Recreation.awaitEndOf(run, desired.address());
    }

    JsonNode result;
    if (renamed.isEmpty() && isApplied(desired, existing, sight)) {
      result = sight.hasWhole() ? existing.object() : run.fetchOrEnd(desired.address());
    } else {
      sight.endIfTheMethodMissed(existing.object());
      JsonNode base = managers.takeOver(renamed);
      Optional<JsonNode> changed =
          desired.has(ApplyOption.RECREATE)
              ? new Recreation(run, identity.get(), existing, mark, renamed)
                  .applyOrDelete(desired, base)
              : Optional.of(run.writer().apply(desired.address(), base, desired.json()));
      if (changed.isEmpty()) {
        return changed;
      }
      result = remember(desired, changed.get(), sight);
    }
    // An apply removes only a reference that its own manager has set, but any would have the child
    // collected.
    boolean isStillTied =
        desired.has(ApplyOption.RETAIN) && desired.changesReference(result, run.owner().uid());
    return Optional.of(
        tidy(
            desired,
            result,
            isStillTied ? desired.tied(result, run.owner().uid()) : result,
            renamed));
  }

  /** Patches the metadata that no apply can change, and drops the marks of earlier names. */
  private JsonNode tidy(Desired desired, JsonNode base, JsonNode wanted, List<Mark> renamed) {
    return run.writer()
        .patch(
            desired.address(),
            base,
            renamed.isEmpty()
                ? wanted
                : FieldManagers.withoutMarks(wanted, renamed.stream().map(Mark::applier).toList()));
  }

  /**
   * Refuses an object that the run may not change, and prepares to tie an untied one to the owner.
   */
  private void claim(Desired desired, Provenance existing, Sight sight) {
    Ownership ownership = Ownership.of(existing, identity.get(), run.ownerCheck().stage());
    if (ownership == Ownership.FOREIGN
        || (ownership == Ownership.UNOWNED && !desired.has(ApplyOption.ADOPT))) {
      sight.pollIfNotCached();
      throw new TerminalReconcileException(refusal(existing));
    }
    // The API server may be set to ask this of whoever changes an object's owner references.
    if (desired.changesReference(existing.object(), run.owner().uid())) {
      run.rights().need(sight.informer(), "", false, "delete");
    }
    if (existing.tie().isEmpty()
        && !(ownership == Ownership.RETAINED && desired.has(ApplyOption.RETAIN))) {
      // It may have just been orphaned, or be the child of the owner's successor.
      run.ownerCheck().checkLives();
    }
  }

  private static String refusal(Provenance child) {
    return child
        .otherOwner()
        .map(
            other ->
                "%s is controlled by %s, not by %s with UID %s. Give the child another name, or wait for it to be deleted. Not even ApplyOption.ADOPT takes it, unless you remove that annotation, label or reference first."
                    .formatted(child.address(), other, child.owner(), printable(child.ownerUid())))
        .orElse(
            "%s exists, and was not made for %s, so it is left as it is. Give the child another name, or delete that object. ApplyOption.ADOPT would take it over, and it would then be deleted with its owner."
                .formatted(child.address(), child.owner()));
  }

  /** Tells whether applying is known to change nothing. */
  private boolean isApplied(Desired desired, Provenance existing, Sight sight) {
    if (existing.applied().has(Applier.SHARED_MANAGER)) {
      return false;
    }
    JsonNode owned = existing.applied().path(identity.get().applier().manager());
    WriteLog.Digest digest = desired.digest(existing.object(), owned, sight.cachesWhole());
    boolean same =
        run.log().holds(desired.address(), digest)
            || (sight.hasWhole() && FieldSet.isApplied(desired, owned, existing.object()));
    if (same) {
      run.log().remember(desired.address(), digest);
    }
    return same;
  }

  /** Notes that applying this would leave the child as the server has just given it. */
  private JsonNode remember(Desired desired, JsonNode result, Sight sight) {
    sight.checkShows(result);
    JsonNode owned = run.log().applied(desired.address()).path(identity.get().applier().manager());
    run.log().remember(desired.address(), desired.digest(result, owned, sight.cachesWhole()));
    return result;
  }

  private Mark markFor(Desired desired, boolean guest) {
    return identity
        .get()
        .mark(desired.address(), run.owner().address(), desired.tie(), desired.terms(guest));
  }
}
