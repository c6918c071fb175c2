package io.github.kubeinformer.test;

import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import io.github.kubeinformer.InformerReconciler;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.filter.annotation.TypeExcludeFilters;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.AliasFor;
import org.springframework.test.context.BootstrapWith;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * A test slice with the application's informers, some of its beans and an {@link EmbeddedCluster}.
 * Nothing else is scanned or auto-configured; add what the beans need with {@code @Import} or
 * {@code @MockitoBean}.
 */
@Documented
@Inherited
@java.lang.annotation.Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@BootstrapWith(SliceBootstrapper.class)
@ExtendWith(SpringExtension.class)
@OverrideAutoConfiguration(enabled = false)
@TypeExcludeFilters(SliceFilter.class)
@Import(SliceBeans.class)
@AutoConfigureEmbeddedCluster
public @interface InformerTest {
  /**
   * The beans to test. By default, every scanned component that has an {@link InformerHandler},
   * {@link InformerReconciler} or {@link InformerIndex} method. A component that declares a {@code
   * KubernetesSerialization} bean is always included.
   */
  Class<?>[] value() default {};

  /** Settings of the form {@code key=value}, which override the application's. */
  String[] properties() default {};

  /**
   * Whether to use a real etcd and kube-apiserver, from the folder that the environment variable
   * {@code KUBEBUILDER_ASSETS} names. The test fails if they are not there. If this is false, the
   * setting {@code informer-test.real-server} decides.
   */
  @AliasFor(annotation = AutoConfigureEmbeddedCluster.class)
  boolean realServer() default false;

  /**
   * Manifests of the CRDs that each test begins with, in every cluster. Each is a Spring resource
   * pattern, such as {@code file:deploy/*.crd.yaml}, and is on the class path if it has no prefix.
   * Other objects in the files are ignored, and the test fails if a pattern finds no CRD.
   */
  @AliasFor(annotation = AutoConfigureEmbeddedCluster.class)
  String[] crds() default {};

  /**
   * Manifests of the application's Roles, ClusterRoles and bindings, as resource patterns like
   * those of {@link #crds}. If the application makes a request that the roles do not allow, the
   * request succeeds, but the test fails and shows the rule to add.
   */
  @AliasFor(annotation = AutoConfigureEmbeddedCluster.class)
  String[] roles() default {};
}
