package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.controlplane.ControlPlane;
import io.github.kubeinformer.controlplane.Etcd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** A real control plane, filled through its API. */
final class RealServer implements AutoCloseable {
  private static final String DEFINITION =
      """
      {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"%1$s.acme.test"},
       "spec":{"group":"acme.test","scope":"Namespaced","names":{"kind":"%2$s","plural":"%1$s"},
        "versions":[{"name":"v1","served":true,"storage":true,"subresources":{"status":{}},
         "schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}}]}}\
      """;

  private final ControlPlane plane = new ControlPlane(List.of());
  private final Map<Kind, Integer> loaded = new EnumMap<>(Kind.class);

  RealServer() throws IOException, GeneralSecurityException {
    plane.startStrictly();
    define(Kind.WIDGETS);
    define(Kind.SITES);
    for (int i = 0; i < Pods.NAMESPACES; i++) {
      addNamespace("team-" + i);
    }
  }

  /** Makes a namespace with the first so many seeded objects in it. */
  void fill(String namespace, Kind kind, int count) {
    addNamespace(namespace);
    create(
        kind,
        kind.objects(count)
            .peek(object -> object.withObjectProperty("metadata").put("namespace", namespace)));
  }

  void addNamespace(String name) {
    plane.admin.raw("/api/v1/namespaces", "POST", "{\"metadata\":{\"name\":\"" + name + "\"}}");
  }

  private void define(Kind kind) {
    define(DEFINITION.formatted(kind.plural, kind.kind));
  }

  /** Takes a CustomResourceDefinition as JSON or YAML. */
  void define(String definition) {
    String name = plane.admin.resource(definition).create().getMetadata().getName();
    plane
        .admin
        .apiextensions()
        .v1()
        .customResourceDefinitions()
        .withName(name)
        .waitUntilCondition(
            crd ->
                crd.getStatus() != null
                    && crd.getStatus().getConditions() != null
                    && crd.getStatus().getConditions().stream()
                        .anyMatch(condition -> condition.getType().equals("Established")),
            1,
            TimeUnit.MINUTES);
  }

  /** Returns the CPU time that the API server has used, without etcd's. */
  double cpuSeconds() {
    return metric("process_cpu_seconds_total");
  }

  /** Returns the sum of the API server's series whose lines begin with this text. */
  double metric(String beginning) {
    return plane
        .admin
        .raw("/metrics")
        .lines()
        .filter(line -> line.startsWith(beginning))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  KubernetesClient admin() {
    return plane.admin;
  }

  Etcd storage() {
    return plane.storage;
  }

  int port() {
    return plane.port;
  }

  Path kubeconfig() throws IOException {
    return kubeconfig(port());
  }

  /** The port may be that of a relay. */
  Path kubeconfig(int port) throws IOException {
    return Files.writeString(
        plane.folder.resolve("kubeconfig-" + port), plane.kubeconfig(port, plane.token("admin")));
  }

  /** Makes sure that the first so many seeded objects exist. */
  void load(Kind kind, int count) {
    int present = loaded.getOrDefault(kind, 0);
    loaded.merge(kind, count, Math::max);
    create(kind, kind.objects(count).skip(present));
  }

  /** A status is written apart and by another manager, as a kubelet does. */
  private void create(Kind kind, Stream<ObjectNode> objects) {
    objects.toList().parallelStream()
        .forEach(
            object -> {
              String path = kind.path(object.at("/metadata/namespace").asString());
              object.put("apiVersion", kind.apiVersion()).put("kind", kind.kind);
              plane.admin.raw(
                  path + "?fieldManager=kube-controller-manager", "POST", object.toString());
              if (object.has("status")) {
                plane.admin.raw(
                    path
                        + "/"
                        + object.at("/metadata/name").asString()
                        + "/status?fieldManager=kubelet",
                    "PUT",
                    object.toString());
              }
            });
  }

  @Override
  public void close() throws IOException {
    plane.close();
  }
}
