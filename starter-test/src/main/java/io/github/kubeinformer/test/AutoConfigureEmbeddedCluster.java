package io.github.kubeinformer.test;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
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
public @interface AutoConfigureEmbeddedCluster {}
