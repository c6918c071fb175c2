package io.github.kubeinformer.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.Assert;

/**
 * A test's handle on an in-memory API server, injected by {@link InformerTest} and {@link
 * AutoConfigureEmbeddedCluster}.
 *
 * <p>Each method returns once the application is idle: every informer has seen every write, those
 * of handlers included, and no handler is running or has an event waiting. A failed call waits for
 * {@link #advance}. If the application is not idle within 30 seconds, the method throws an {@link
 * AssertionError} that says what is behind.
 *
 * <p>After each test all objects and CRDs are deleted, and handlers are told so. The server has no
 * controllers, defaults, validation or access control. Call it from one thread at a time, and never
 * from a handler.
 */
public final class EmbeddedCluster {
  /** A handler may answer a deletion with a write. */
  private static final int RESET_ROUNDS = 10;

  private final EmbeddedServer server;
  private final Settling settling;

  EmbeddedCluster(EmbeddedServer server, Settling settling) {
    this.server = server;
    this.settling = settling;
  }

  /**
   * Creates an object or replaces all of it, status included, whatever its version. With no
   * namespace it goes into the application's own. A custom resource needs no CRD.
   *
   * @return the object as it was written, with its UID and version
   */
  @SuppressWarnings("unchecked") // It is read as the argument's own class.
  public <T extends HasMetadata> T apply(T object) {
    KubernetesSerialization json = server.client.getKubernetesSerialization();
    String written = server.put(server.catalog.include(object), json.asJson(object));
    awaitIdle();
    return (T) json.unmarshal(written, object.getClass());
  }

  /** Applies each object of a YAML or JSON manifest in turn, and returns them as written. */
  public List<HasMetadata> applyManifest(String manifest) {
    Assert.isTrue(
        manifest.contains("\n") || manifest.contains("kind"),
        "This text is no manifest. For a file, pass a Resource such as a ClassPathResource.");
    return applyManifest(new ByteArrayResource(manifest.getBytes(UTF_8)));
  }

  /** Applies each object of a YAML or JSON file in turn, and returns them as written. */
  public List<HasMetadata> applyManifest(Resource manifest) {
    try (InputStream content = manifest.getInputStream()) {
      return server.client.load(content).items().stream().map(this::apply).toList();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /**
   * Deletes an object. One with finalizers stays until they are removed, and a CRD takes its
   * objects with it.
   *
   * @throws IllegalArgumentException if there is no such object
   */
  public void delete(HasMetadata object) {
    server.delete(object);
    awaitIdle();
  }

  /** Waits until the application is idle, as after writes through {@link #client}. */
  public void awaitIdle() {
    settling.await();
  }

  /**
   * Moves the clock of retry and resync on, and runs each call that comes due. That clock stands
   * still otherwise. The first retry is due within 125 ms.
   */
  public void advance(Duration time) {
    Assert.isTrue(!time.isNegative(), "Time cannot go back.");
    settling.advance(time);
  }

  /** Returns a client of this cluster, to see what handlers wrote. Do not close it. */
  public KubernetesClient client() {
    return server.client;
  }

  void reset() {
    try {
      for (int round = 0; round < RESET_ROUNDS && server.clear(settling.lease()); round++) {
        awaitIdle();
      }
    } finally {
      settling.restartHandlers();
    }
    awaitIdle();
  }
}
