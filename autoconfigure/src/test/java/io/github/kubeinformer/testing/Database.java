package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;

/** A custom resource with standard conditions, and their schema as controller-gen writes it. */
@Group("databases.test")
@Version("v1")
@Plural("databases")
public class Database extends CustomResource<Database.Spec, Database.State> implements Namespaced {

  public record Spec(String schema, int replicas) {}

  public record State(List<Condition> conditions, long observedGeneration, String note) {}

  public static Database of(String namespace, String name, String schema) {
    Database database = new Database();
    database.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    database.setSpec(new Spec(schema, 1));
    return database;
  }

  /** Returns once databases are served. */
  public static synchronized void install(RealCluster cluster) {
    cluster
        .admin
        .resource(
            """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: databases.databases.test}
            spec:
              group: databases.test
              scope: Namespaced
              names: {kind: Database, plural: databases}
              versions:
                - name: v1
                  served: true
                  storage: true
                  subresources: {status: {}}
                  schema:
                    openAPIV3Schema:
                      type: object
                      properties:
                        spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        status:
                          type: object
                          properties:
                            note: {type: string}
                            observedGeneration: {type: integer}
                            conditions:
                              type: array
                              items:
                                type: object
                                required: [type, status, reason, message, lastTransitionTime]
                                properties:
                                  type: {type: string}
                                  status: {type: string, enum: ["True", "False", Unknown]}
                                  reason: {type: string, not: {enum: [Banned]}, maxLength: 1024, pattern: "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"}
                                  message: {type: string, maxLength: 900}
                                  lastTransitionTime: {type: string, format: date-time}
                                  observedGeneration: {type: integer}
                                  severity: {type: string}
            """)
        .serverSideApply();
    cluster.post(
        "/apis/databases.test/v1/namespaces/default/databases?dryRun=All",
        Wire.MAPPER.writeValueAsString(of("default", "first", "")));
  }
}
