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
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A test's handle on its cluster, injected by {@link InformerTest} and {@link
 * AutoConfigureEmbeddedCluster}. The API server is in memory, or a real one if they ask for that.
 *
 * <p>Each method returns once the application is idle: every informer has seen every write, those
 * of handlers and reconcilers included, none of those is running or has a call waiting, and what
 * deleted objects owned is collected. A failed call waits for {@link #advance}. If a reconciler
 * keeps causing its own runs, or the application is not idle within 30 seconds, the method throws
 * an {@link AssertionError} that says why.
 *
 * <p>After each test all objects and CRDs are deleted, and handlers are told so. No controller
 * runs, and the server in memory has no defaults, validation or access control. Call it from one
 * thread at a time, and never from a handler.
 */
public final class EmbeddedCluster {
  private final Harness harness;
  private final TestCluster cluster;

  EmbeddedCluster(Harness harness, String name) {
    this.harness = harness;
    this.cluster = harness.clusters.get(name);
  }

  /**
   * Returns the handle on the cluster of this name. That of the application's own is {@code local}.
   *
   * <p>Each cluster has a server of its own in the test, so the one that the settings or a Secret
   * give for it is never reached. Any other name gets an empty one, which a test may fill before it
   * applies the Secret. Writes and {@link #client} go to the handle's cluster; waiting, time and
   * {@link #assertNothingFailing} cover all clusters, from any handle.
   *
   * @throws IllegalArgumentException if no cluster can have this name
   */
  public EmbeddedCluster in(String cluster) {
    return new EmbeddedCluster(harness, Clusters.checkName(cluster));
  }

  /**
   * Creates an object or replaces all of it, status included, whatever its version. With no
   * namespace it goes into the application's own. A custom resource needs no CRD, and a namespace
   * or an owner that the test has not made is taken to exist.
   *
   * @return the object as it was written, with its UID and version
   * @throws IllegalArgumentException if it has no name, or the cluster refuses it or its kind
   */
  @SuppressWarnings("unchecked") // It is read as the argument's own class.
  public <T extends HasMetadata> T apply(T object) {
    String json = client().getKubernetesSerialization().asJson(object);
    return (T)
        apply(
                List.of(
                    new Manifest.Item(
                        (ObjectNode) JsonMapper.shared().readTree(json), object.getClass())))
            .get(0);
  }

  /** Applies each object of a YAML or JSON manifest in turn, and returns them as written. */
  public List<HasMetadata> applyManifest(String manifest) {
    Assert.isTrue(
        manifest.contains("\n") || manifest.contains("kind"),
        "This text is no manifest. For a file, pass a Resource such as a ClassPathResource.");
    return applyManifest(new ByteArrayResource(manifest.getBytes(UTF_8)));
  }

  /**
   * Applies each object of a YAML or JSON file in turn, and returns them as written. It reads the
   * file as {@code kubectl apply} does.
   *
   * @throws IllegalArgumentException with the line, and before any is applied, if one is malformed
   */
  public List<HasMetadata> applyManifest(Resource manifest) {
    return apply(Manifest.read(manifest));
  }

  /**
   * Deletes an object. One with finalizers stays until they are removed, and an owner, a namespace
   * or a CRD takes its objects with it.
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
   * Moves the clock of retry, resync and {@code againAfter} on, and runs each call that comes due.
   * That clock stands still otherwise. The first retry is due within 125 ms.
   */
  public void advance(Duration time) {
    Assert.isTrue(!time.isNegative(), "Time cannot go back.");
    harness.drive(() -> harness.pace().advance(time));
  }

  /**
   * Waits until the application is idle, and fails if the last call of any handler, reconciler or
   * finalizer for any object threw, or a handler has given up an event during this test. A call
   * that threw and has succeeded since does not count.
   *
   * @throws AssertionError that names each that is failing, and has what the first has thrown as
   *     its cause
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
            applied.add(
                client()
                    .getKubernetesSerialization()
                    .unmarshal(written.json().toString(), item.model()));
          }
          awaitIdle();
        });
    return List.copyOf(applied);
  }
}
