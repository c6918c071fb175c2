package com.acme;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.test.RunOnEmbeddedCluster;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** What "mvn spring-boot:test-run" finds and runs. Unlike a developer's, it then ends. */
@RunOnEmbeddedCluster(manifests = "file:../src/test/cluster/*.yaml")
public class LocalGreeter {
  public static void main(String[] arguments) throws Exception {
    try (ConfigurableApplicationContext app =
        SpringApplication.from(Greeter::main)
            .with(LocalGreeter.class)
            .run(arguments)
            .getApplicationContext()) {
      Informer<?> greetings = app.getBean("config-maps", Informer.class);
      greetings.whenSynced().toCompletableFuture().get(2, TimeUnit.MINUTES);
      assertThat(greetings.keys()).containsExactly(new ResourceKey("default", "local"));
      assertThat(Path.of("target/kubeconfig")).exists();
    }
  }
}
