package io.github.kubeinformer.test;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.test.context.PropertyMapping;
import org.springframework.context.annotation.Import;

/**
 * Adds an {@link EmbeddedCluster} to a test's context, such as that of a {@code @SpringBootTest}.
 * Every {@link KubernetesClient} bean is replaced by a client of it, so no bean is given a real
 * cluster.
 */
@Documented
@Inherited
@java.lang.annotation.Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Import(ClusterBeans.class)
@PropertyMapping(value = ClusterFactory.SETTINGS, skip = PropertyMapping.Skip.ON_DEFAULT_VALUE)
public @interface AutoConfigureEmbeddedCluster {
  /**
   * Whether to use a real etcd and kube-apiserver, from the folder that the environment variable
   * {@code KUBEBUILDER_ASSETS} names. The setting {@code informer-test.real-server} does the same
   * for every test.
   */
  boolean realServer() default false;

  /**
   * Manifests of CRDs that each test begins with, as Spring's resource patterns, such as {@code
   * file:deploy/*.crd.yaml}. One with no prefix is on the class path.
   */
  String[] crds() default {};
}
