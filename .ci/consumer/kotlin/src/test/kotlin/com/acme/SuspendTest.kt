package com.acme

import io.github.kubeinformer.InformerEvent
import io.github.kubeinformer.InformerHandler
import io.github.kubeinformer.test.EmbeddedCluster
import io.github.kubeinformer.test.InformerTest
import java.time.Duration
import java.util.concurrent.CopyOnWriteArrayList
import kotlinx.coroutines.delay
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.slf4j.MDC
import org.springframework.beans.factory.annotation.Autowired

class Suspending {
    val calls = CopyOnWriteArrayList<String>()

    @InformerHandler
    suspend fun changed(event: InformerEvent<App>) {
        delay(20)
        calls += "${MDC.get("informerKey")} ${event.attempt()}"
        check(event.attempt() > 1) { "failing on purpose" }
    }
}

@InformerTest(Suspending::class)
class SuspendTest {
    @Test
    fun handlerIsAwaitedOnItsOwnThreadAndRetried(@Autowired cluster: EmbeddedCluster, @Autowired bean: Suspending) {
        cluster.applyManifest("{apiVersion: acme.test/v1, kind: App, metadata: {name: a}, spec: {image: i}}")
        assertThat(bean.calls).containsExactly("default/a 1")

        cluster.advance(Duration.ofSeconds(1))
        assertThat(bean.calls).containsExactly("default/a 1", "default/a 2")
        cluster.assertNothingFailing()
    }
}
