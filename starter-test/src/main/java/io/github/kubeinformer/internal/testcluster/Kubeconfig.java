package io.github.kubeinformer.internal.testcluster;

import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A file with a context for each embedded cluster. Thread-safe. */
public final class Kubeconfig {
  private final Path file;

  // Guarded by this.
  private Set<String> written = Set.of();

  public Kubeconfig(Path file) {
    this.file = file;
  }

  /** Writes it, unless it has these clusters already. */
  public synchronized void write(Map<String, TestCluster> clusters) {
    if (written.equals(clusters.keySet())) {
      return;
    }
    ObjectNode all = JsonMapper.shared().createObjectNode();
    all.put("apiVersion", "v1").put("kind", "Config").put("current-context", ObjectId.LOCAL);
    clusters.forEach(
        (name, cluster) -> {
          Config client = cluster.client().getConfiguration();
          add(all, "cluster", name)
              .put("server", client.getMasterUrl())
              .put("certificate-authority", client.getCaCertFile());
          add(all, "user", name).put("token", client.getOauthToken());
          add(all, "context", name)
              .put("cluster", name)
              .put("user", name)
              .put("namespace", client.getNamespace());
        });
    try {
      // Only its owner can read a temporary file, and nobody sees half of one that is moved.
      Path draft = Files.createTempFile(file.getParent(), "kubeconfig", null);
      Files.move(
          Files.writeString(draft, all.toPrettyString()), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
    written = Set.copyOf(clusters.keySet());
  }

  private static ObjectNode add(ObjectNode all, String section, String name) {
    return all.withArrayProperty(section + "s").addObject().put("name", name).putObject(section);
  }

  public synchronized void delete() throws IOException {
    if (!written.isEmpty()) {
      Files.deleteIfExists(file);
    }
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
