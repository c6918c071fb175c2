package io.github.kubeinformer.test;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.PropertyMapping;
import org.springframework.context.annotation.Import;

/**
 * Adds an {@link EmbeddedCluster} to a test's context, such as that of a {@code @SpringBootTest}.
 * To a slice such as {@code @WebMvcTest} it also adds the informers. Every {@link KubernetesClient}
 * bean is replaced by a client of the embedded cluster, so no bean can reach your real cluster. A
 * {@link java.time.Clock} bean, in place of any that the application has, shows the time that
 * {@link EmbeddedCluster#advance} moves.
 */
@Documented
@Inherited
@java.lang.annotation.Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ImportAutoConfiguration
@Import(ClusterBeans.class)
@PropertyMapping(value = ClusterFactory.SETTINGS, skip = PropertyMapping.Skip.ON_DEFAULT_VALUE)
public @interface AutoConfigureEmbeddedCluster {
  /**
   * Whether to use a real etcd and kube-apiserver, from the folder that the environment variable
   * {@code KUBEBUILDER_ASSETS} names. The test fails if they are not there. If this is false, the
   * setting {@code informer-test.real-server} decides.
   */
  boolean realServer() default false;

  /**
   * Manifests of the CRDs that each test begins with, in every cluster. Each is a Spring resource
   * pattern, such as {@code file:deploy/*.crd.yaml}, and is on the class path if it has no prefix.
   * Other objects in the files are ignored, and the test fails if a pattern finds no CRD.
   */
  String[] crds() default {};

  /**
   * Manifests of the application's Roles, ClusterRoles and bindings, as resource patterns like
   * those of {@link #crds}. If the application makes a request that the roles do not allow, the
   * request succeeds, but the test fails and shows the rule to add.
   */
  String[] roles() default {};
}
