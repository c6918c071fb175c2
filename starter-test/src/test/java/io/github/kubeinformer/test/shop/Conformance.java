package io.github.kubeinformer.test.shop;

import io.github.kubeinformer.test.EmbeddedCluster;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * The suite that both servers must pass. Its parts are interfaces, so that they share a context.
 */
abstract class Conformance implements WriteConformance, PatchConformance, DeletionConformance {
  @Autowired EmbeddedCluster cluster;

  static String map(String name, String metadata, String data) {
    return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, %s}, data: {%s}}"
        .formatted(name, metadata, data);
  }

  static String custom(String kind, String metadata, String rest) {
    return "{apiVersion: acme.test/v1, kind: %s, metadata: {name: a, %s}, %s}"
        .formatted(kind, metadata, rest);
  }

  static String deployment(String spec, String container) {
    return """
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {
      selector: {matchLabels: {app: a}},
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: one, %s}]}}, %s}}
    """
        .formatted(container, spec);
  }

  @Override
  public Requests server() {
    return new Requests(cluster);
  }
}
