package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * One run of a reconciler or finalizer. What is written through it causes no further run of the
 * same object, and the next run waits until the caches have it.
 *
 * <p>A write that the server refuses throws a {@link KubernetesClientException} that quotes no
 * content. One that is tried after the method has returned or timed out, or the replica has lost
 * its Lease or shard, throws {@link IllegalStateException}. Use it from one thread at a time.
 */
public interface Reconciliation {

  /**
   * Makes a child of the run's object so, by a forced server-side apply, unless that would change
   * nothing. The child gets the object's namespace if it has none, and the object as its
   * controller. Fields that an earlier run set and this one leaves out are removed. A change or
   * deletion of the child causes a run.
   *
   * @return the child as the server has it
   * @throws TerminalReconcileException if no informer covers the child, it cannot have this owner,
   *     or an object of its name exists that is not this owner's
   * @throws KubernetesClientException also, as a conflict, if the child exists although the run
   *     could not see it. It is not overwritten, and another run follows.
   */
  <C extends HasMetadata> C apply(C child, ApplyOption... options);

  /**
   * Deletes the children of a type that this reconciler has applied for the run's object, except
   * those that this run has applied so far. {@code GenericKubernetesResource} stands for every
   * informer of that type.
   *
   * <p>It deletes nothing if an earlier read of this run was incomplete, or the server has a newer
   * state of the object. Another run follows when that has passed.
   *
   * @throws TerminalReconcileException if there is no informer for the type
   */
  void prune(Class<? extends HasMetadata> type);

  /**
   * Does as {@link #apply}, for a child in any namespace of any cluster, the object's own included.
   * No owner reference reaches that far, so the child gets the label {@code
   * kubeinformer.github.io/owner-uid} instead, and a {@linkplain InformerFinalizer finalizer} must
   * delete it with {@link #pruneIn}.
   *
   * @throws TerminalReconcileException also if the reconciler has no finalizer, unless the child is
   *     retained
   * @throws KubernetesClientException at once, while the cluster is known not to answer
   */
  <C extends HasMetadata> C applyIn(String cluster, C child, ApplyOption... options);

  /**
   * Does as {@link #prune}, for the children in one cluster that {@link #applyIn} has made. In a
   * finalizer it asks the server for them, and the finalizer stays until all are deleted.
   *
   * @throws KubernetesClientException at once, while the cluster is known not to answer
   */
  void pruneIn(String cluster, Class<? extends HasMetadata> type);

  /**
   * Writes how an object's status differs from the one that was read, if it does. It is a conflict
   * if the object has been replaced, has a new generation, or has had the same fields changed
   * since. If nothing else has changed, the object is given its new resource version.
   *
   * @throws TerminalReconcileException if no informer keeps the whole object, or its kind has no
   *     status subresource
   */
  void updateStatus(HasMetadata object);

  /**
   * Tells whether a child has reached the state that its spec asks for. If not, this does as {@link
   * #notReady}, with the child's name and the cause. A status from an older generation is not
   * ready.
   *
   * @param child as {@link #apply} or an informer has returned it
   * @throws TerminalReconcileException if it has only metadata
   */
  boolean ready(HasMetadata child);

  /**
   * Makes the reconciler's {@linkplain InformerReconciler#condition condition} false after this
   * run. The run goes on, and does not count as failing. The first call counts. In a finalizer it
   * means "not yet".
   *
   * @param reason one word in CamelCase; other text is turned into that
   * @param message for people; it is cut at 1,000 characters
   */
  void notReady(String reason, String message);

  /**
   * Records a Kubernetes Event on the run's object. It is sent in the background, and never fails
   * the run. Repeats are counted into one Event. The reason and the message are as for {@link
   * #notReady}.
   */
  void event(String reason, String message);

  /** Does as {@link #event}, with the type {@code Warning}. */
  void warning(String reason, String message);

  /**
   * Asks for another run after a delay, unless one comes sooner. The earliest call counts. In a
   * finalizer it means "not yet": the finalizer stays on the object.
   *
   * @throws IllegalArgumentException if the delay is longer than 365 days
   */
  void againAfter(Duration delay);

  /**
   * Reads from informers without depending on the answers. An incomplete read of objects still
   * holds {@link #prune} back, but a look at an informer's status does not.
   */
  <R> R untracked(Supplier<R> reads);

  /** Returns the number of this try, from 1. A new cause starts again at 1. */
  int attempt();

  /** Returns the name of the object's cluster, which is {@code local} for the application's own. */
  String cluster();
}
