package io.github.kubeinformer.benchmarks;

import io.github.kubeinformer.controlplane.ControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A real control plane, filled through its API. */
final class RealServer implements AutoCloseable {
  private static final String WIDGETS =
      """
      {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.acme.test"},
       "spec":{"group":"acme.test","scope":"Namespaced","names":{"kind":"Widget","plural":"widgets"},
        "versions":[{"name":"v1","served":true,"storage":true,
         "schema":{"openAPIV3Schema":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}}]}}\
      """;

  private final ControlPlane plane = new ControlPlane(List.of());
  private final Map<Kind, Integer> loaded = new EnumMap<>(Kind.class);

  RealServer() throws IOException, GeneralSecurityException {
    plane.start();
    plane.admin.resource(WIDGETS).create();
    for (int i = 0; i < Pods.NAMESPACES; i++) {
      plane.admin.raw("/api/v1/namespaces", "POST", "{\"metadata\":{\"name\":\"team-" + i + "\"}}");
    }
    plane
        .admin
        .apiextensions()
        .v1()
        .customResourceDefinitions()
        .withName("widgets.acme.test")
        .waitUntilCondition(
            crd ->
                crd.getStatus().getConditions().stream()
                    .anyMatch(condition -> condition.getType().equals("Established")),
            1,
            TimeUnit.MINUTES);
  }

  Path kubeconfig() throws IOException {
    return Files.writeString(
        plane.folder.resolve("kubeconfig"), plane.kubeconfig(plane.port, plane.token("admin")));
  }

  /** A status is written apart and by another manager, as a kubelet does. */
  void load(Kind kind, int count) {
    int present = loaded.getOrDefault(kind, 0);
    loaded.merge(kind, count, Math::max);
    kind.objects(count).skip(present).toList().parallelStream()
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
