package io.github.kubeinformer.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Import;

/**
 * Runs the whole application on an embedded cluster, for development. Put it on a class among the
 * test sources, whose {@code main} method {@code mvn spring-boot:test-run} calls:
 *
 * <pre>{@code
 * SpringApplication.from(Shop::main).with(LocalShop.class).run(args);
 * }</pre>
 *
 * <p>Every {@code KubernetesClient} bean is replaced by a client of that cluster, and a kubeconfig
 * for it is written beside the folder of the test classes. Unlike in a test, time passes as usual.
 * The setting {@code informer-test.real-server} chooses a real API server. Either server listens
 * only on loopback, as does the application's web server unless {@code server.address} is set.
 *
 * <p>Start-up fails if the class is not in a folder of test classes.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Import({RunBeans.class, RunRegistrar.class})
public @interface RunOnEmbeddedCluster {
  /**
   * The manifests that the application's own cluster begins with. Each is a Spring resource
   * pattern, such as {@code file:deploy/*.yaml}, and is on the class path if it has no prefix. CRDs
   * and namespaces are applied first. Start-up fails if a pattern finds no file.
   */
  String[] manifests() default {};
}
