package io.github.kubeinformer.test;

import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerIndex;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.filter.annotation.TypeExcludeFilters;
import org.springframework.context.annotation.Import;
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
@ImportAutoConfiguration
@Import(SliceBeans.class)
@AutoConfigureEmbeddedCluster
public @interface InformerTest {
  /**
   * The beans to test. By default, every scanned component that has an {@link InformerHandler} or
   * {@link InformerIndex} method.
   */
  Class<?>[] value() default {};

  /** Settings of the form {@code key=value}, which override the application's. */
  String[] properties() default {};
}
