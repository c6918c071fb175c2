package io.github.kubeinformer.testing;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** An operator's custom resource. Its CRD gives its status a default, as real ones do. */
@Group("sites.test")
@Version("v1")
@Plural("sites")
public class Site extends CustomResource<Site.Spec, Site.State> implements Namespaced {

  public record Spec(String text) {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  public record State(String seen, String phase) {}

  public static Site of(String namespace, String name, String text) {
    Site site = new Site();
    site.setMetadata(new ObjectMetaBuilder().withNamespace(namespace).withName(name).build());
    site.setSpec(new Spec(text));
    return site;
  }

  public String name() {
    return getMetadata().getName();
  }

  /** Returns once sites are served. */
  public static synchronized void install(RealCluster cluster) {
    if (cluster
            .admin
            .apiextensions()
            .v1()
            .customResourceDefinitions()
            .withName("sites.sites.test")
            .get()
        == null) {
      cluster
          .admin
          .resource(
              """
              apiVersion: apiextensions.k8s.io/v1
              kind: CustomResourceDefinition
              metadata: {name: sites.sites.test}
              spec:
                group: sites.test
                scope: Namespaced
                names: {kind: Site, plural: sites}
                versions:
                  - name: v1
                    served: true
                    storage: true
                    subresources: {status: {}}
                    schema:
                      openAPIV3Schema:
                        type: object
                        properties:
                          spec: {type: object, properties: {text: {type: string}}}
                          status:
                            type: object
                            properties:
                              seen: {type: string}
                              phase: {type: string, default: Running}
                              theirs: {type: string}
              """)
          .create();
      cluster.post(
          "/apis/sites.test/v1/namespaces/default/sites?dryRun=All",
          Wire.MAPPER.writeValueAsString(of("default", "first", "")));
    }
  }
}
