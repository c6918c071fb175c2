package com.acme

import io.fabric8.kubernetes.client.KubernetesClient
import io.fabric8.kubernetes.client.KubernetesClientBuilder
import io.github.kubeinformer.InformerReconciler
import io.github.kubeinformer.Reconciliation
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty
import org.springframework.boot.runApplication
import org.springframework.context.annotation.Bean
import org.springframework.stereotype.Component

@SpringBootApplication(proxyBeanMethods = false)
class Application {
    /** This client knows nothing of Kotlin. */
    @Bean
    @ConditionalOnProperty("own-client")
    fun ownClient(): KubernetesClient = KubernetesClientBuilder().build()
}

/** Copies what it has read into the status. */
@Component
class Reporter {
    @InformerReconciler
    fun report(app: App, run: Reconciliation) {
        app.status = App.Status(app.spec.replicas, app.spec.isPublic, app.spec.xRay)
        run.updateStatus(app)
    }
}

fun main(args: Array<String>) {
    runApplication<Application>(*args)
}
