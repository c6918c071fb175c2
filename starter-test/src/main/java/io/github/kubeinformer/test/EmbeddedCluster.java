package io.github.kubeinformer.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.internal.testcluster.Entry;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.watch.Clusters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.Assert;

/**
 * A test's handle on its cluster, injected by {@link InformerTest} and {@link
 * AutoConfigureEmbeddedCluster}. The API server is in memory, unless the test asks for a real
 * server.
 *
 * <p>Each method that writes or waits returns once the application is idle: every informer has seen
 * every write, no handler or reconciler is running or has a call waiting, and the children of
 * deleted objects have been garbage-collected. A failed call is not retried until {@link #advance}.
 * If a reconciler keeps triggering itself, or the application is not idle within 30 seconds, the
 * method throws an {@link AssertionError} that says why.
 *
 * <p>After each test all objects and CRDs are deleted, and handlers get those deletions. No
 * controller runs, and the in-memory server has no defaults, validation or access control. Call
 * these methods from one thread at a time, and never from a handler.
 */
public final class EmbeddedCluster {
  private final Harness harness;
  private final TestCluster cluster;

  EmbeddedCluster(Harness harness, String name) {
    this.harness = harness;
    this.cluster = harness.clusters.get(name);
  }

  /**
   * Returns the handle on the named cluster. The application's own cluster is {@code local}.
   *
   * <p>Each cluster has its own server in the test, so the server that the settings or a Secret
   * name is never contacted. An unknown name gets an empty server, which a test may fill before it
   * applies the cluster's Secret. Writes and {@link #client} go to the handle's cluster. Waiting,
   * time and {@link #assertNothingFailing} cover all clusters, from any handle.
   *
   * @throws IllegalArgumentException if the name is not a valid cluster name
   */
  public EmbeddedCluster in(String cluster) {
    return new EmbeddedCluster(harness, Clusters.checkName(cluster));
  }

  /**
   * Creates an object or replaces all of it, including its status, whatever its resource version.
   * The namespace defaults to the application's own. A custom resource needs no CRD, and a
   * namespace or an owner that the test has not created is assumed to exist.
   *
   * @return the object as it was written, with its UID and resource version
   * @throws IllegalArgumentException if the object has no name, or the cluster refuses the object
   *     or its kind
   */
  @SuppressWarnings("unchecked") // It is read as the argument's own class.
  public <T extends HasMetadata> T apply(T object) {
    return (T)
        apply(List.of(new Manifest.Item(harness.binding.toJson(object), object.getClass()))).get(0);
  }

  /**
   * Applies each object of a YAML or JSON manifest in turn, and returns the objects as written.
   *
   * @throws IllegalArgumentException if the text is malformed, or looks like a file name rather
   *     than a manifest
   */
  public List<HasMetadata> applyManifest(String manifest) {
    Assert.isTrue(
        manifest.contains("\n") || manifest.contains("kind"),
        "This text is no manifest. For a file, pass a Resource such as a ClassPathResource.");
    return applyManifest(new ByteArrayResource(manifest.getBytes(UTF_8)));
  }

  /**
   * Applies each object of a YAML or JSON file in turn, and returns the objects as written. It
   * reads the file as {@code kubectl apply} does.
   *
   * @throws IllegalArgumentException if any object is malformed. The message names the line, and
   *     nothing is applied.
   */
  public List<HasMetadata> applyManifest(Resource manifest) {
    return apply(Manifest.read(manifest));
  }

  /**
   * Deletes an object. An object with finalizers stays until they are removed. Deleting an owner, a
   * namespace or a CRD also deletes its objects.
   *
   * @throws IllegalArgumentException if there is no such object
   */
  public void delete(HasMetadata object) {
    harness.drive(
        () -> {
          harness.settling.inOrder(() -> cluster.delete(object));
          awaitIdle();
        });
  }

  /** Waits until the application is idle, as after writes through {@link #client}. */
  public void awaitIdle() {
    harness.drive(harness.pace()::rest);
  }

  /**
   * Advances the time of the {@link java.time.Clock} bean and of retries, resyncs and {@code
   * againAfter}, and runs each call that becomes due. That time otherwise stands still. The first
   * retry is due within 125 ms.
   *
   * @throws IllegalArgumentException if the time is negative
   */
  public void advance(Duration time) {
    Assert.isTrue(!time.isNegative(), "Time cannot go back.");
    harness.drive(() -> harness.pace().advance(time));
  }

  /**
   * Waits until the application is idle. Fails if the last call of any handler, reconciler or
   * finalizer for any object threw, or if a handler has given up an event during this test. It also
   * fails if the function of a view or an index threw on a cached object. A call that threw and has
   * since succeeded does not count.
   *
   * @throws AssertionError that names each failure, and has the first failure's exception as its
   *     cause
   */
  public void assertNothingFailing() {
    awaitIdle();
    List<HandlerFailures.Failing> found = harness.failures.list();
    if (!found.isEmpty()) {
      throw HandlerFailures.withCauses(
          new AssertionError(
              found.stream()
                  .map(HandlerFailures.Failing::sentence)
                  .collect(Collectors.joining(" "))),
          found);
    }
  }

  /** Returns a client of this cluster, to see what handlers wrote. Do not close it. */
  public KubernetesClient client() {
    return cluster.client();
  }

  private List<HasMetadata> apply(List<Manifest.Item> items) {
    List<HasMetadata> applied = new ArrayList<>();
    harness.drive(
        () -> {
          for (Manifest.Item item : items) {
            if (!applied.isEmpty()) {
              harness.pace().restBetweenObjects();
            }
            Entry written = harness.settling.atOnce(() -> cluster.put(item.json(), item.model()));
            applied.add(harness.binding.bind(written.json(), item.model()));
          }
          awaitIdle();
        });
    return List.copyOf(applied);
  }
}
