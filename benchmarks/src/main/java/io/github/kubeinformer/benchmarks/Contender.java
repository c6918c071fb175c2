package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One library's informer, as the measured JVM drives it. Making one builds its client. */
interface Contender {
  /** The libraries and references, by their heading in the results. */
  enum Name {
    STARTER("This starter"),
    FABRIC8("fabric8"),
    FABRIC8_TUNED("fabric8, tuned"),
    OFFICIAL("Official client"),
    FLOOR("Floor"),
    SDK("Operator SDK");

    static final List<Name> INFORMERS = List.of(STARTER, FABRIC8, FABRIC8_TUNED, OFFICIAL);

    final String heading;

    Name(String heading) {
      this.heading = heading;
    }

    /** The ratios are to fabric8 as it comes, so the other peers take only one turn. */
    static List<Name> inRound(int round) {
      return round == 0 ? INFORMERS : List.of(STARTER, FABRIC8);
    }
  }

  static Contender of(Name name, Kind kind, Path kubeconfig) throws IOException {
    return switch (name) {
      case STARTER -> new StarterContender(kind, kubeconfig);
      case FABRIC8, FABRIC8_TUNED ->
          Fabric8Contender.of(kind, kubeconfig, name == Name.FABRIC8_TUNED);
      case OFFICIAL -> OfficialContender.of(kind, kubeconfig);
      case FLOOR, SDK -> throw new IllegalArgumentException(name + " is no informer.");
    };
  }

  /** Watches all namespaces, and returns once the cache is filled. */
  void sync();

  /** Reads any one object. */
  void readOne();

  /** Builds the namespace and owner indexes, and returns how many objects a namespace has. */
  int useIndexes(String namespace);

  /** The handler gets the version of each object, bound, that is added or updated. */
  void subscribe(Consumer<String> handler);

  /** Returns each object's {@link #identity}. */
  Stream<String> identities();

  void close();

  static String identity(
      String namespace,
      String name,
      String uid,
      String version,
      @Nullable Map<String, String> labels) {
    return String.join(
        " ",
        namespace,
        name,
        uid,
        version,
        new TreeMap<>(labels == null ? Map.<String, String>of() : labels).toString());
  }

  static String identity(HasMetadata object) {
    ObjectMeta metadata = object.getMetadata();
    return identity(
        metadata.getNamespace(),
        metadata.getName(),
        metadata.getUid(),
        metadata.getResourceVersion(),
        metadata.getLabels());
  }
}
