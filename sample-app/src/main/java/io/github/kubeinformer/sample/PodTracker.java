package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.ResourceKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Counts pods by phase as they change, and looks single ones up in the cache. */
@RestController
class PodTracker {

  private static final Logger log = LoggerFactory.getLogger(PodTracker.class);

  record Summary(Map<String, Integer> phases, long changes) {}

  record PodLine(String pod, String phase, @Nullable String node) {
    static PodLine of(Pod pod) {
      return new PodLine(
          ResourceKey.of(pod).toString(),
          phaseOf(pod),
          pod.getSpec() == null ? null : pod.getSpec().getNodeName());
    }
  }

  private final Informer<Pod> pods;

  // Only the handler touches these, and its calls never overlap, so they need no lock.
  private final Map<ResourceKey, String> known = new HashMap<>();
  private final Map<String, Integer> phases = new TreeMap<>();
  private long changes;

  private volatile Summary summary = new Summary(Map.of(), 0);

  PodTracker(Informer<Pod> pods) {
    this.pods = pods;
  }

  private static String phaseOf(Pod pod) {
    return pod.getStatus() == null || pod.getStatus().getPhase() == null
        ? "Pending"
        : pod.getStatus().getPhase();
  }

  @InformerHandler
  void podChanged(InformerEvent<Pod> event) {
    String phase = event.type() == EventType.DELETED ? null : phaseOf(event.resource()).intern();
    String before = phase == null ? known.remove(event.key()) : known.put(event.key(), phase);
    if (before != null) {
      phases.computeIfPresent(before, (name, count) -> count == 1 ? null : count - 1);
    }
    if (phase != null) {
      phases.merge(phase, 1, Integer::sum);
    }
    if (event.cause() != EventCause.INITIAL) {
      changes++;
      if (!Objects.equals(before, phase)) {
        log.info("Pod {} is {}", event.key(), phase == null ? "gone" : phase);
      }
    }
    summary = new Summary(new TreeMap<>(phases), changes);
  }

  @GetMapping("/pods")
  Summary summary() {
    return summary;
  }

  @GetMapping("/pods/{namespace}/{name}")
  ResponseEntity<PodLine> pod(@PathVariable String namespace, @PathVariable String name) {
    return ResponseEntity.of(pods.get(namespace, name).map(PodLine::of));
  }

  @GetMapping("/nodes/{node}/pods")
  List<PodLine> podsOn(@PathVariable String node) {
    return pods.byIndex("node", node).stream()
        .map(PodLine::of)
        .sorted(Comparator.comparing(PodLine::pod))
        .toList();
  }
}
