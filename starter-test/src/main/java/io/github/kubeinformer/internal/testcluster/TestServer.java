package io.github.kubeinformer.internal.testcluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.util.List;

/** What differs between the API servers that a test's cluster can be on. Thread-safe. */
public interface TestServer extends AutoCloseable {
  /** The owner of the fields that a test applies. */
  String FIELD_MANAGER = "informer-test";

  Catalog catalog();

  /** It starts from an empty configuration, so it knows no kubeconfig, proxy or credentials. */
  KubernetesClient newClient(KubernetesSerialization serialization);

  /** Returns a number that grows with each write. */
  long version();

  /** Returns what tests and the application have made, with at least its metadata. */
  List<Entry> objects();

  /** Tells whether a watch has all that it is to get from the server at this version. */
  boolean hasCaughtUp(SharedWatch watch, long version);

  /**
   * Creates or replaces an object, status included, and returns it as it was written.
   *
   * @throws KubernetesClientException if the server refuses it
   */
  Entry put(Entry object);

  /** Deletes an object, and passes over its finalizers. */
  void remove(Entry object);

  /** Serves just what the catalog has, after that has been changed. */
  void followCatalog();

  /** Lets other tests have the server, while the application is stopped. */
  default void pause() {}

  /** Returns whether other tests have had the server since the last call. */
  default boolean resume() {
    return false;
  }

  @Override
  void close();
}
