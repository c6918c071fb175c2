package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One run of a reconciler or finalizer. A write through this interface does not trigger another run
 * of the same object, and the object's next run waits until the caches reflect the write.
 *
 * <p>Writes block until the server has answered. A refused write throws a {@link
 * KubernetesClientException} that quotes none of the object's content. A write throws {@link
 * IllegalStateException} once the method has returned or timed out, or the replica has lost its
 * Lease or shard.
 *
 * <p>A run is thread-safe. Let all of its applies finish before you {@link #prune}.
 */
public interface Reconciliation {

  /**
   * Creates or updates a child of the run's object, by a forced server-side apply. Writes nothing
   * if the apply would change nothing. The child gets a controller owner reference to the object,
   * and the object's namespace if it has none. Fields that an earlier run set and this run leaves
   * out are removed. A later change or deletion of the child triggers a run.
   *
   * @return the child as the server has it
   * @throws TerminalReconcileException if no informer covers the child, the child cannot have this
   *     owner or is a Job with {@code ttlSecondsAfterFinished}, or an object of that name exists
   *     and is not this owner's child
   * @throws KubernetesClientException if the server refuses the write. Also, as a conflict, if the
   *     child exists although the run could not see it in the cache. That child is not overwritten,
   *     and another run follows.
   */
  <C extends HasMetadata> C apply(C child, ApplyOption... options);

  /**
   * Deletes the object's children of one type that this reconciler applied in earlier runs, but has
   * not applied in this run. Call it after the last {@link #apply}.
   *
   * <p>Nothing is deleted if an earlier read of this run was incomplete, or if the server has a
   * newer state of the object. The method then returns normally, and another run follows once the
   * caches are complete and current.
   *
   * @param type the children's class. {@code GenericKubernetesResource} covers every informer that
   *     has that class.
   * @throws TerminalReconcileException if there is no informer for the type, or another reconciler
   *     of the object has the same name
   */
  void prune(Class<? extends HasMetadata> type);

  /**
   * Like {@link #apply}, for a child in any namespace of any cluster, including the object's own.
   * An owner reference cannot cross namespaces or clusters, so the child gets the label {@code
   * kubeinformer.github.io/owner-uid} instead, and a {@linkplain InformerFinalizer finalizer} must
   * delete it with {@link #pruneIn}.
   *
   * @throws TerminalReconcileException as {@link #apply} does, and also if the reconciler has no
   *     finalizer and the options lack {@link ApplyOption#RETAIN}
   * @throws KubernetesClientException as {@link #apply} does, and at once while the cluster is
   *     known to be unreachable
   */
  <C extends HasMetadata> C applyIn(String cluster, C child, ApplyOption... options);

  /**
   * Like {@link #prune}, for the children that {@link #applyIn} has created in one cluster. In a
   * finalizer it lists the children from the server, and the finalizer stays until all are deleted
   * or terminating.
   *
   * @throws TerminalReconcileException if there is no informer for the type in that cluster
   * @throws KubernetesClientException at once, while the cluster is known to be unreachable
   */
  void pruneIn(String cluster, Class<? extends HasMetadata> type);

  /**
   * Changes an object that need not be a child, and may be the run's own. The function gets a copy
   * of the latest state that the run can see. Only the difference is sent, and nothing if there is
   * none. After a conflict the function is called again, on the server's state.
   *
   * <p>The object is never created, owned or marked, and fields that its class lacks are kept. An
   * edit that raises the generation of the run's own object triggers a run.
   *
   * @param object as an informer or this run has returned it; it is left as it is
   * @return the object as the server has it
   * @throws KubernetesClientException as a conflict, if the object has gone or has been replaced
   * @throws TerminalReconcileException if no informer covers the object
   */
  <R extends HasMetadata> R edit(R object, Consumer<R> change);

  /**
   * Like {@link #delete(HasMetadata, DeletionPropagation)}, with the propagation {@code
   * Background}.
   */
  boolean delete(HasMetadata object);

  /**
   * Deletes an object that need not be a child. The deletion is held back as a {@link #prune} is,
   * and also if the object's owners, labels, spec or data have changed since it was read, or may
   * have changed in a part that its class lacks. Another run then follows. A successor of the same
   * name is never deleted.
   *
   * @param object as an informer or this run has returned it
   * @return false if the deletion was held back; true if the object is gone or terminating
   * @throws TerminalReconcileException if no informer covers the object
   */
  boolean delete(HasMetadata object, DeletionPropagation propagation);

  /**
   * Patches the status fields that have been changed since the object was read. Sends nothing if
   * there are none. The argument is given the new resource version, unless somebody else has
   * changed the object meanwhile. It may be any object that an informer holds.
   *
   * <p>What others have changed since the object was read is kept. That includes their entries in a
   * list of conditions, or in a list whose entries have a {@code controllerName}. An entry that you
   * have read and left out is removed, whoever wrote it. A new generation or a deletion is no
   * conflict.
   *
   * @throws KubernetesClientException as a conflict, if the object has been replaced, or if
   *     somebody else has changed the same fields
   * @throws TerminalReconcileException if no informer caches the whole object, or its kind has no
   *     status subresource
   */
  void updateStatus(HasMetadata object);

  /**
   * Tells whether a child has reached the state that its spec asks for. If it has not, this also
   * calls {@link #notReady} with the reason {@code ChildNotReady}. A child is not ready while it is
   * being deleted, or while its status is from an older generation. A custom resource needs a true
   * condition {@code Ready}, or else {@code Available}, unless its kind has no status subresource.
   * The child is not read again.
   *
   * @param child as {@link #apply} or an informer returned it
   * @throws TerminalReconcileException if the child has only metadata
   * @throws IllegalStateException if the reconciler's method has returned
   */
  boolean ready(HasMetadata child);

  /**
   * Makes the reconciler's {@linkplain InformerReconciler#condition condition}, if it has one,
   * false after this run. The run continues, and does not count as failed. If this is called
   * several times, the first call wins. In a finalizer it also keeps the finalizer on the object,
   * and the clean-up runs again later.
   *
   * @param reason one word in CamelCase; other text is converted to that form
   * @param message for people to read; it is cut at 1,000 characters
   * @throws IllegalStateException if the reconciler's method has returned
   */
  void notReady(String reason, String message);

  /**
   * Records a Kubernetes Event of type {@code Normal} on the run's object. The Event is sent in the
   * background, so this never blocks or fails the run. A repeat raises the count of the existing
   * Event. The reason and the message are treated as in {@link #notReady}. Thread-safe.
   */
  void event(String reason, String message);

  /** Like {@link #event}, with the type {@code Warning}. Thread-safe. */
  void warning(String reason, String message);

  /**
   * Schedules another run after a delay, unless something triggers a run sooner. If this is called
   * several times, the earliest time wins. In a finalizer it also keeps the finalizer on the
   * object.
   *
   * <p>The delay replaces the back-off, if the method then throws or a finalizer is not ready.
   *
   * @param delay a negative delay counts as zero
   * @throws IllegalArgumentException if the delay is longer than 365 days
   * @throws IllegalStateException if the reconciler's method has returned
   */
  void againAfter(Duration delay);

  /**
   * Calls the supplier on this thread, and returns its result. The supplier's reads from informers
   * do not trigger later runs. An incomplete read of objects still holds {@link #prune} back, but a
   * call of {@link Informer#status} does not.
   */
  <R> R untracked(Supplier<R> reads);

  /** Returns the number of this try, from 1. A new trigger starts again at 1. */
  int attempt();

  /** Returns the name of the object's cluster, which is {@code local} for the application's own. */
  String cluster();
}
